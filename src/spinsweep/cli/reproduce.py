"""`spinsweep reproduce`."""

import typer

from spinsweep.cli.arguments import ArchiveArgument, DeviceOption
from spinsweep.cli.console import print_result
from spinsweep.cli.progress import ConsoleObserver
from spinsweep.cli.verify import open_intact


def reproduce(archive: ArchiveArgument, device: DeviceOption = None) -> None:
    """Run a study again from its archive alone, and compare."""
    from spinsweep.running.reproduce import Outcome, run_again

    with ConsoleObserver() as observer:
        outcome, explanation = run_again(open_intact(archive), device, observer)
    print_result(f"{outcome}: {explanation}")
    if outcome is Outcome.DIFFERENT:
        raise typer.Exit(1)
