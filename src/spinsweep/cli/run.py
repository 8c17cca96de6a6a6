"""`spinsweep run`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from spinsweep.cli.arguments import DeviceOption, SetOption, StudyArgument
from spinsweep.cli.console import print_result, say
from spinsweep.cli.progress import ConsoleObserver
from spinsweep.cli.show import print_results
from spinsweep.signals import TERMINATING, handled

TABLE_ROWS = 60


def run(
    study: StudyArgument,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="ARCHIVE", help="Default: results/<name>-<hash>.h5.")
    ] = None,
    device: DeviceOption = None,
    direct: Annotated[bool, typer.Option("--direct", help="Run without Prefect; the results are the same.")] = False,
    overrides: SetOption = None,
    extend: Annotated[
        Path | None, typer.Option(metavar="OLD", help="Reuse this archive's work for more sweeps, sizes or samples.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace whatever is at the output's path.")] = False,
    time_limit: Annotated[
        str | None, typer.Option(metavar="8h", help="Stop after this long, with exit code 3, ready to resume.")
    ] = None,
    checkpoint_every: Annotated[str, typer.Option(metavar="SECONDS", help="Time between checkpoints.")] = "60",
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Spread the jobs over a Dask scheduler's workers, or `local`.")
    ] = None,
) -> None:
    """Run a study and write its archive. Repeating the command resumes it."""
    from spinsweep.api import start
    from spinsweep.archive.reading import open_archive
    from spinsweep.running.arguments import read_arguments, seconds
    from spinsweep.study import Study

    limit = None if time_limit is None else seconds("--time-limit", time_limit)
    every = seconds("--checkpoint-every", checkpoint_every)
    resolved = Study.from_file(study, overrides or ())
    resolved, options = read_arguments(resolved, output, device, extend, overwrite, limit, every)
    with _stopping_cleanly(), ConsoleObserver() as observer:
        path = start(resolved, options, observer, direct=direct, dask=dask)
    print_results(open_archive(path), observer, most=TABLE_ROWS)
    print_result(f"\nArchive: {path}")


class _Terminated(SystemExit):
    pass


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Ctrl-C, Ctrl-Break and SIGTERM unwind the run, and end with the shell's code for the signal, 128 + its number."""

    def terminate(number: int, _: object) -> NoReturn:
        raise _Terminated(128 + number)

    try:
        with handled(TERMINATING, terminate):
            yield
    except (KeyboardInterrupt, _Terminated) as stop:
        say("Interrupted. Repeat the command to resume.")
        raise SystemExit(stop.code if isinstance(stop, _Terminated) else 128 + signal.SIGINT) from None
