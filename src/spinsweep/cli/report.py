"""`spinsweep report`."""

from pathlib import Path
from typing import Annotated

import typer

from spinsweep.cli.arguments import ArchiveArgument
from spinsweep.cli.console import print_result
from spinsweep.errors import InputError


def report(
    archive: ArchiveArgument,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE.html", help="Default: beside the archive.")
    ] = None,
) -> None:
    """Write one self-contained HTML page of findings and plots."""
    import h5py

    from spinsweep.archive.files import replacing, write_error
    from spinsweep.archive.reading import open_archive
    from spinsweep.report import html_report

    opened = open_archive(archive)
    path = (output or archive.with_suffix(".html")).expanduser()
    try:
        if path.is_dir():
            path /= archive.with_suffix(".html").name
        if path.exists() and (not path.is_file() or h5py.is_hdf5(path)):
            what = "an archive" if path.is_file() else "not a plain file"
            raise InputError(f"-o: {path} is {what}, which the report would replace; name an .html file.")
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise write_error(path, error) from None
    page = html_report(opened).encode(errors="replace")
    with replacing(path) as stream:
        stream.write(page)
    print_result(str(path))
