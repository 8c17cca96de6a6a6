"""`spinsweep serve`."""

from pathlib import Path
from typing import Annotated

import typer

from spinsweep.cli.progress import ConsoleObserver
from spinsweep.errors import InputError

ResultsOption = Annotated[Path, typer.Option(metavar="FOLDER", help="Where the archives go.")]


def serve(
    studies: Annotated[
        list[str] | None, typer.Argument(metavar="[STUDY]...", help="Study files, or examples' names.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="Default: 4200. 0 takes any free one.")
    ] = None,
    devices: Annotated[
        list[str] | None,
        typer.Option("--device", metavar="D", help="An index, part of a name, or numpy. Repeatable. Default: all."),
    ] = None,
    results: ResultsOption = Path("results"),
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Default: 127.0.0.1. Any other needs Prefect's password.")
    ] = None,
) -> None:
    """Start Prefect's server and UI, the studies' schedules, and one worker for each device."""
    from spinsweep.gpu.lock import one_for_each_worker
    from spinsweep.study import Study, make_plan
    from spinsweep.study.examples import find_study

    by_file = {str(find_study(given).absolute()): Study.from_file(given) for given in studies or ()}
    files: dict[str, str] = {}
    for file, study in by_file.items():
        make_plan(study)
        if (other := files.setdefault(study.safe_name, file)) != file:
            raise InputError(f"name: {other} and {file} are both called {study.safe_name!r}; rename one.")
    adapters = one_for_each_worker(devices or ())
    results = writable_folder(results)

    from spinsweep.flows.service import commands

    commands.serve(by_file, adapters, results, host, port, ConsoleObserver())


def writable_folder(results: Path) -> Path:
    """Refused now, not at the first run in the night."""
    import tempfile

    from spinsweep.archive.files import make_shared_folder

    try:
        results = results.expanduser()
        make_shared_folder(results)
        tempfile.TemporaryFile(dir=results).close()
    except (OSError, RuntimeError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"--results: {results} cannot be written: {reason}. Choose another folder.") from None
    return results
