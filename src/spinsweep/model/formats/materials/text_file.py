"""A material file's lines and numbers, and errors that name the file and the line."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Floats, Integers
from spinsweep.errors import InputError
from spinsweep.model.formats.numbers import real_number
from spinsweep.text import decode

MAX_BYTES = 320 * 2**20  # TB2J takes 600 bytes a bond
MAX_LINES = 10_000_000
MAX_LINE_LENGTH = 10_000
MAX_NUMBER = 1e12

_HAS_DECIMAL_COMMA = re.compile(r"[-+]?\d++,\d++([de][-+]?\d++)?", re.IGNORECASE).fullmatch


class Line(NamedTuple):
    number: int
    text: str

    def __str__(self) -> str:
        text = " ".join(self.text.split())
        return repr(text if len(text) <= 60 else text[:57] + "...")

    @property
    def words(self) -> list[str]:
        """Commas part words too, as in Fortran, but not where they may be decimal marks."""
        words = self.text.split()
        if "," not in self.text:
            return words
        parts = ([word] if _HAS_DECIMAL_COMMA(word) else word.split(",") for word in words)
        return list(filter(None, chain.from_iterable(parts)))


class TextFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = decode(self._read()).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
        if "\0" in self.text:
            raise self.error("is not text; unpack it, or give the text file that the program wrote")
        if self.text.count("\n") > MAX_LINES:
            raise self.error(f"has more than {MAX_LINES:,} lines, which is the limit")

    def error(self, message: str, line: int | None = None) -> InputError:
        where = f"{self.path}" if line is None else f"{self.path}, line {line}"
        return InputError(f"lattice.file: {where}: {message}")

    def cut_off(self, missing: str) -> InputError:
        last = self.text.rstrip().count("\n") + 1
        return self.error(f"the file ends before {missing}; if it was cut off, copy it again", last)

    def lines(self, ignored: re.Pattern[str] | None = None) -> Iterator[Line]:
        """The lines that are not blank once `ignored`, which must leave their ends alone, is taken out."""
        return chain.from_iterable(self._blocks(ignored))

    def _blocks(self, ignored: re.Pattern[str] | None) -> Iterator[Iterator[Line]]:
        """A block at a time bounds the memory, and leaves the loop over its lines to C."""
        start, number = 0, 1
        while start < len(self.text):
            end = self.text.find("\n", start + 2**20)
            block = self.text[start : len(self.text) if end < 0 else end]
            texts = (ignored.sub("", block) if ignored else block).split("\n")
            if len(longest := max(texts, key=len)) > MAX_LINE_LENGTH:
                message = f"has over {MAX_LINE_LENGTH:,} characters; put each row on its own line"
                raise self.error(message, number + texts.index(longest))
            yield map(partial(tuple.__new__, Line), filter(itemgetter(1), enumerate(map(str.strip, texts), number)))
            start, number = start + len(block) + 1, number + len(texts)

    def numbers(self, words: Sequence[str], line: int) -> list[float]:
        try:
            values = list(map(float, words))
            if math.hypot(*values) < MAX_NUMBER:
                return values
        except ValueError:
            pass  # the slower way knows more spellings, and names the word
        return [self._number(word, line) for word in words]

    def row(self, line: Line, count: int, layout: str, *, exact: bool = False) -> list[float]:
        """A line's first `count` numbers. `layout` names them for the user."""
        words = line.words
        if len(words) < count or (exact and len(words) > count):
            raise self.error(f"{line} has {len(words)} columns, not {count}; write `{layout}`", line.number)
        return self.numbers(words[:count], line.number)

    def table(self, lines: Iterable[Line], count: int, layout: str, *, exact: bool = False) -> tuple[Floats, Integers]:
        """The first `count` numbers of each line, and the lines' numbers."""
        values, numbers = array("d"), array("q")
        for line in lines:
            values.extend(self.row(line, count, layout, exact=exact))
            numbers.append(line.number)
        return np.array(values).reshape(-1, count), np.array(numbers, np.int64)

    def whole(self, values: Floats, lines: Integers, what: str, low: int, high: int) -> Integers:
        """Columns of a table that must hold whole numbers from `low` to `high`."""
        wrong = (values != np.rint(values)) | (values < low) | (values > high)
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0])
            raise self.error(f"{what} is {values[at]:g}; give a whole number from {low:,} to {high:,}", lines[at[0]])
        return values.astype(np.int64)

    def count(self, value: float, line: int, what: str, low: int, high: int) -> int:
        return int(self.whole(np.array([value]), np.array([line]), what, low, high)[0])

    def named(self, name: str, line: int) -> "TextFile":
        """A file that this one names. Letter case counts only where two files differ in it, as on Windows."""
        path = self.path.parent / name.strip("\"'").replace("\\", "/")
        try:
            found = [path] if path.is_file() else [p for p in path.parent.iterdir() if _same_name(p, path)]
        except OSError:
            found = []
        if len(found) != 1:
            raise self.error(f"names the file {name[:200]!r}, which is not there; put it beside this one", line)
        return TextFile(found[0])

    def _number(self, word: str, line: int) -> float:
        value = None if "," in word else real_number(word)
        if value is None or not abs(value) < MAX_NUMBER:
            fix = "write a decimal point" if "," in word else f"give a finite number within ±{MAX_NUMBER:g}"
            raise self.error(f"found {word[:40]!r} where a number belongs; {fix}", line)
        return value

    def _read(self) -> bytes:
        try:
            if not self.path.is_file():
                problem = "is not a file" if self.path.exists() else "does not exist"
                raise self.error(f"{problem}; give a file's path, relative to the study file")
            if self.path.stat().st_size > MAX_BYTES:
                raise self.error(f"holds more than {MAX_BYTES >> 20} MiB, which is the limit; write fewer neighbours")
            return self.path.read_bytes()
        except OSError as error:
            raise self.error(f"cannot be read ({error.strerror}); check its path and permissions") from None


def _same_name(one: Path, other: Path) -> bool:
    return one.name.lower() == other.name.lower() and one.is_file()
