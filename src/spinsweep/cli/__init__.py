"""The command line. Each command's module imports its heavy parts only when it runs."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from spinsweep.cli.console import prepare_streams, say
from spinsweep.errors import InputError, SpinsweepError, TimeLimitReached
from spinsweep.tasks.isolation import prefect_defaults

COMMANDS = "run find solve show report check init devices selftest verify reproduce serve worker bench"
OBJECTS_BETWEEN_COLLECTIONS = 20_000  # with Python's own few, the collector takes a tenth of the imports' time

app = typer.Typer(
    help="Monte Carlo studies of lattice spin models on any GPU. To begin: spinsweep run quickstart",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _name in COMMANDS.split():
    app.command(_name)(getattr(import_module(f"spinsweep.cli.{_name}"), _name))


def _print_version(asked: bool) -> None:
    if asked:
        from spinsweep.archive.provenance import version

        print(f"spinsweep {version('spinsweep')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit codes: 0 done, 1 failed, 2 bad input, 3 stopped at the time limit."""
    atexit.register(gc.freeze)  # searching Prefect's objects for garbage would only delay the exit
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    prepare_streams()
    try:
        with prefect_defaults():
            app(args=arguments, prog_name="spinsweep")
    except TimeLimitReached as stop:
        _end(str(stop), 3)
    except SpinsweepError as error:
        _end(f"Error: {error}", 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        _end(f"Error: {error}", 1)
    except MemoryError as error:
        _end(f"Error: the host ran out of memory. {error}", 1)
    sys.exit(0)


def _end(message: str, code: int) -> NoReturn:
    say(message)
    sys.exit(code)
