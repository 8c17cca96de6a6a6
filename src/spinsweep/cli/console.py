"""Results go to standard output, and all else to standard error."""

import io
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def prepare_streams() -> None:
    """Files and pipes get UTF-8. Windows would give them its ANSI code page, which has no τ."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")


def plain(text: str) -> str:
    """Text from a study or a graph cannot steer the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def say(text: str) -> None:
    with suppress(OSError):  # a closed terminal or a full log disk is no reason to stop a run
        print(plain(text), file=sys.stderr, flush=True)


def print_result(text: str = "") -> None:
    print(plain(text), flush=True)


def print_table(rows: Sequence[Mapping[str, str]]) -> None:
    """Never wrapped or cut, whatever the terminal's width. Columns of numbers are set to the right."""
    if not rows:
        return
    columns = []
    for name in rows[0]:
        cells = [plain(str(row[name])) for row in rows]
        width = max(map(len, [name, *cells]))
        align = str.rjust if all(re.match(r"[-\d]|inf$|$", cell) for cell in cells) else str.ljust
        columns.append([align(cell, width) for cell in [name, *cells]])
    print_result("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def byte_size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"
