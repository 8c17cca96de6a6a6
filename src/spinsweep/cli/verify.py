"""`spinsweep verify`."""

from pathlib import Path
from typing import TYPE_CHECKING

from spinsweep.cli.arguments import ArchiveArgument
from spinsweep.cli.console import print_result
from spinsweep.errors import SpinsweepError

if TYPE_CHECKING:
    from spinsweep.archive.reading import Archive


def verify(archive: ArchiveArgument) -> None:
    """Check that an archive's content is intact."""
    print_result(f"{archive} is intact: digest {open_intact(archive).digest}")


def open_intact(path: Path) -> "Archive":
    """Damage is a check that failed (exit code 1), where a file that never was an archive is bad input."""
    from spinsweep.archive.hdf import DamagedError
    from spinsweep.archive.reading import open_archive

    try:
        archive = open_archive(path)
        archive.verify()
    except DamagedError as error:
        raise SpinsweepError(str(error)) from None
    return archive
