"""`spinsweep init`."""

from pathlib import Path
from typing import Annotated

import typer

from spinsweep.cli.console import print_result, print_table, say
from spinsweep.errors import InputError


def init(
    example: Annotated[str | None, typer.Argument(metavar="[EXAMPLE]", help="Leave it out to list them.")] = None,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: <example>.yaml.")] = None,
) -> None:
    """Write out a commented example study, or list the examples."""
    from spinsweep.archive.files import home_expanded, replacing, write_error
    from spinsweep.study.examples import example_path, list_examples

    if example is None:
        print_table([{"example": name, "what it does": summary} for name, summary in list_examples().items()])
        return
    source = example_path(example)
    target = home_expanded(file or ".")
    try:
        if target.is_dir():
            target /= source.name
        if target.exists():
            raise InputError(f"{target} is already there, and is left as it is; give another FILE.")
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise write_error(target, error) from None
    with replacing(target) as stream:
        stream.write(source.read_bytes())
    print_result(str(target))
    say("Edit it, and then give it to `spinsweep check` or `spinsweep run`.")
