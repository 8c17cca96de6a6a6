"""`spinsweep run`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from spinsweep.cli.arguments import DeviceOption, SetOption, StudyArgument
from spinsweep.cli.console import print_result, say
from spinsweep.cli.progress import ConsoleObserver
from spinsweep.cli.show import print_results
from spinsweep.signals import HANGING_UP, TERMINATING, handled

if TYPE_CHECKING:
    from spinsweep.study import Study

TABLE_ROWS = 60

OutputOption = Annotated[
    str | None, typer.Option("--output", "-o", metavar="ARCHIVE", help="Default: results/<name>-<hash>.h5.")
]
DirectOption = Annotated[bool, typer.Option("--direct", help="Run without Prefect; the results are the same.")]
ExtendOption = Annotated[
    Path | None,
    typer.Option(metavar="OLD", help="Reuse this archive's work for more sweeps, sizes, samples or rounds."),
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace whatever is at the output's path.")]
TimeLimitOption = Annotated[
    str | None, typer.Option(metavar="8h", help="Stop after this long, with exit code 3, ready to resume.")
]
CheckpointOption = Annotated[str, typer.Option(metavar="SECONDS", help="Time between checkpoints.")]
DaskOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the jobs over a Dask scheduler's workers, or `local`.")
]


def run(
    study: StudyArgument,
    output: OutputOption = None,
    device: DeviceOption = None,
    direct: DirectOption = False,
    overrides: SetOption = None,
    extend: ExtendOption = None,
    overwrite: OverwriteOption = False,
    time_limit: TimeLimitOption = None,
    checkpoint_every: CheckpointOption = "60",
    dask: DaskOption = None,
) -> None:
    """Run a study and write its archive. Repeating the command resumes it."""
    from spinsweep.study import Study

    resolved = Study.from_file(study, overrides or ())
    carry_out(resolved, output, device, direct, extend, overwrite, time_limit, checkpoint_every, dask)


def carry_out(
    study: "Study",
    output: str | None,
    device: str | None,
    direct: bool,
    extend: Path | None,
    overwrite: bool,
    time_limit: str | None,
    checkpoint_every: str,
    dask: str | None,
) -> None:
    from spinsweep.api import start
    from spinsweep.archive.reading import open_archive
    from spinsweep.running.arguments import read_arguments, seconds

    limit = None if time_limit is None else seconds("--time-limit", time_limit)
    every = seconds("--checkpoint-every", checkpoint_every)
    study, options = read_arguments(study, output, device, extend, overwrite, limit, every)
    with _stopping_cleanly(), ConsoleObserver() as observer:
        path = start(study, options, observer, direct=direct, dask=dask)
    print_results(open_archive(path), observer, most=TABLE_ROWS // (1 + bool(study.find)))
    print_result(f"\nArchive: {path}")


class _Terminated(SystemExit):
    pass


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Ctrl-C, Ctrl-Break, SIGTERM and SIGHUP unwind the run, and end with the shell's code: 128 + their number."""

    def terminate(number: int, _: object) -> NoReturn:
        raise _Terminated(128 + number)

    try:
        with handled(TERMINATING + HANGING_UP, terminate):
            yield
    except (KeyboardInterrupt, _Terminated) as stop:
        say("Interrupted. Repeat the command to resume.")
        raise SystemExit(stop.code if isinstance(stop, _Terminated) else 128 + signal.SIGINT) from None
