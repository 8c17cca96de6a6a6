"""The flows behind `serve`'s deployments. They take no output path: archives go to the worker's results folder."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from prefect import State, flow, get_run_logger
from prefect.states import Cancelled, Completed, Failed

from spinsweep.archive.files import write_error
from spinsweep.errors import SpinsweepError, TimeLimitReached
from spinsweep.flows.form import StudyForm
from spinsweep.flows.series import Series
from spinsweep.flows.study import run_tasks
from spinsweep.running.options import Options
from spinsweep.running.preflight import RESULTS
from spinsweep.study import Study
from spinsweep.tasks.logs import tidy_until_exit

RESULTS_VARIABLE = "SPINSWEEP_WORKER_RESULTS"  # how a worker tells its runs where archives go


@flow(name="served-study", persist_result=False, retries=0)
def served_study(file: str) -> State[Any]:
    """Runs a study file as it is now.

    Args:
        file: The study's path on the worker's host, or an example's name.
    """
    return _outcome(lambda: Study.from_file(file))


@flow(name="new-study", persist_result=False, retries=0)
def new_study(study: StudyForm = StudyForm()) -> State[Any]:  # noqa: B008 (the UI fills the form from this default)
    """Runs a study that is filled in by hand."""
    return _outcome(study.study)


def _outcome(read: Callable[[], Study]) -> State[Any]:
    """A failure that has a message ends as Failed, which is never retried unasked; only a crash is."""
    tidy_until_exit()
    try:
        study, results = read(), _results_folder()
        if study.schedule is None:
            return Completed(message=f"Archive: {run_tasks(study, Options(output=results))}")
        return _next_in_series(study, Options(output=results, time_limit=study.schedule.time_limit), results)
    except TimeLimitReached:
        message = "Stopped at the time limit. The next run of its schedule, or Retry, carries it on."
        get_run_logger().warning(message)
        return Cancelled(name="TimeLimit", message=message)
    except SpinsweepError as error:
        get_run_logger().error("%s", error)
        return Failed(message=str(error))


def _next_in_series(study: Study, options: Options, results: Path) -> State[Any]:
    series = Series(study, results)
    try:
        held = FileLock(series.file.with_suffix(".lock")).acquire(timeout=0)
    except Timeout:
        return Cancelled(name="Skipped", message="The run before it is still going.")
    except OSError as error:
        raise write_error(series.file, error) from None
    with held:
        study, options = series.next_run(options, get_run_logger().warning)
        title = f"{study.safe_name}, seed {study.seed}, {study.sampling.sweeps:,} sweeps"
        archive = run_tasks(study, options, title=title)
        series.finish(study, archive)
    return Completed(message=f"Archive: {archive}")


def _results_folder() -> Path:
    results = Path(os.environ.get(RESULTS_VARIABLE) or RESULTS).absolute()
    try:
        results.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise write_error(results, error) from None
    return results
