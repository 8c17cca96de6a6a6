"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

StudyArgument = Annotated[str, typer.Argument(metavar="STUDY", help="A study file, or an example's name.")]
ArchiveArgument = Annotated[Path, typer.Argument(metavar="ARCHIVE", help="An archive that `run` wrote.")]
DeviceOption = Annotated[
    str | None,
    typer.Option("--device", metavar="D", help="An index, part of a name, or numpy. Default: the best free one."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the study, as in seed=2. Repeatable."),
]
