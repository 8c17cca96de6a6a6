"""Strategies, which choose a study's next round from those that are done. Each round is an ordinary study."""

import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from spinsweep.archive.files import rename
from spinsweep.archive.reading import Archive, open_archive
from spinsweep.running.options import Observer, Options
from spinsweep.running.pipeline import Steps, run_steps
from spinsweep.running.preflight import is_up_to_date, output_path
from spinsweep.study import Study

# From the study that was asked for and the finished rounds to the next round, or to None once there is none. It is a
# pure function, so a run that was killed finds its rounds again. The first strategy that gives a first round is taken.
Strategy = Callable[[Study, Sequence[Archive]], Study | None]


def once(study: Study, done: Sequence[Archive]) -> Study | None:
    return None if done else study


STRATEGIES: tuple[Strategy, ...] = (once,)


def run_rounds(study: Study, options: Options, steps: Steps | None = None, observer: Observer | None = None) -> Path:
    """Runs or resumes a study by its strategy, and returns the path of its archive, which is the last round's."""
    next_study = next(strategy for strategy in STRATEGIES if strategy(study, []))
    if next_study is once:
        return run_steps(study, options, steps, observer)
    output, started, done = output_path(study, options), time.monotonic(), list[Archive]()
    if not is_up_to_date(study, options, observer or Observer()):
        while planned := next_study(study, done):
            left = options.time_limit and options.time_limit - (time.monotonic() - started)
            own = replace(options, output=Path(f"{output}.rounds", f"{planned.identity[:16]}.h5"), time_limit=left)
            done.append(open_archive(run_steps(planned.as_round_of(study), own, steps, observer)))
        rename(done[-1].path, output)
        shutil.rmtree(f"{output}.rounds")
    return output
