"""A problem file's text: unpacked, decoded, and split into lines of cells."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spinsweep.errors import InputError
from spinsweep.model.graph import MAX_EDGES

MAX_BYTES = 2**28
MAX_LINES = MAX_EDGES
MAX_LINE_LENGTH = 10_000
HEAD_LINES = 1000  # how far to look for a header

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a zip file or a spreadsheet; unpack it, or save it as CSV",
    b"BZh9": "a bzip2 file; unpack it",
    b"\xfd7zXZ": "an xz file; unpack it",
    b"DIMODBQM": "dimod's binary format; save json.dumps(bqm.to_serializable()) instead",
}
_UNUSUAL = re.compile(r"""[^-+.\w \r\n]""").search
_COMMENT = re.compile(r"""^[\s"]*(?:[#%]|//)|\s(?:[#%]|//)|(?<=\d)#""")
_NUMERIC = re.compile(r"[-+−.,\deE\s]+").fullmatch
_SPACED_DECIMAL_COMMA = re.compile(r"(?:[^\s,]+\s+){2,}[-+−]?\d+,\d+(?:[eE][-+]?\d+)?").fullmatch
_ATTRIBUTES = re.compile(r"\{(?:'weight': (?:np\.\w+\()?([^,(){}]+)\)?)?\}$")  # as networkx.write_edgelist puts them


class Line(NamedTuple):
    number: int
    cells: list[str]
    separator: str = " "

    def __str__(self) -> str:
        text = " ".join(self.cells)
        return repr(text if len(text) <= 60 else text[:57] + "...")


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []  # whatever was skipped or merged, for the graph's description
        self.data = self._read()
        self.encoding = self._find_encoding()
        if max(self.data.count(b"\n"), self.data.count(b"\r")) > MAX_LINES:
            raise self.error(f"has more than {MAX_LINES:,} lines, which is the limit")

    def error(self, message: str, line: int | None = None) -> InputError:
        where = f"{self.path}" if line is None else f"{self.path}, line {line}"
        return InputError(f"graph.file: {where}: {message}")

    def text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, errors="replace")

    def lines(self, after: int = 0) -> Iterator[Line]:
        """The lines that are neither blank nor comments."""
        for number, text in islice(self._numbered_text(), after, None):
            line = _split(number, text) if _UNUSUAL(text) else Line(number, text.split())
            if line.cells:
                yield line

    @cached_property
    def head(self) -> list[Line]:
        return list(islice(self.lines(), HEAD_LINES))

    def find(self, pattern: str) -> tuple[int, re.Match[str]] | None:
        """The first of the leading lines, comments included, that matches."""
        for number, text in islice(self._numbered_text(), HEAD_LINES):
            if match := re.match(pattern, text.strip().strip('"'), re.IGNORECASE):
                return number, match
        return None

    def skip_titles(self, lines: list[Line]) -> None:
        if lines:
            more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
            self.notes.append(f"skipped the heading on line {lines[0].number} ({lines[0]}){more}")

    def _numbered_text(self) -> Iterator[tuple[int, str]]:
        stream, number = self.text(), 0
        while text := stream.readline(MAX_LINE_LENGTH + 1):
            number += 1
            if len(text) > MAX_LINE_LENGTH:
                raise self.error(f"has over {MAX_LINE_LENGTH:,} characters; put each edge on its own line", number)
            yield number, text

    def _read(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                packed = file.peek(2)[:2] == b"\x1f\x8b"
                stream = gzip.GzipFile(fileobj=file) if packed else file
                data = io.BytesIO()
                while data.tell() <= MAX_BYTES and (block := stream.read(2**20)):
                    data.write(block)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error(f"the gzip file is cut short or damaged ({error}); copy it again") from None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise self.error(f"cannot be read ({reason}); give a file's path, relative to the study file") from None
        if data.tell() > MAX_BYTES:
            raise self.error(f"holds more than {MAX_BYTES >> 20} MiB{' unpacked' * packed}, which is the limit")
        return data.getvalue()

    def _find_encoding(self) -> str:
        for start, what in _NOT_TEXT.items():
            if self.data.startswith(start):
                raise self.error(f"is {what}")
        for mark, encoding in _BYTE_ORDER_MARKS.items():
            if self.data.startswith(mark):
                return encoding
        start = self.data[:64]
        for encoding, zeros, letters in (
            ("utf-16-le", start[1::2], start[::2]),
            ("utf-16-be", start[::2], start[1::2]),
        ):
            if len(start) >= 4 and not any(zeros) and all(letters):
                return encoding
        if b"\0" in self.data:
            raise self.error("is not text; save it as plain text or CSV, and unpack any tar file")
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            for at in range(0, len(self.data), 2**20):
                decoder.decode(self.data[at : at + 2**20])
        except UnicodeDecodeError:
            return "cp1252"
        return "utf-8-sig"


def _split(number: int, text: str) -> Line:
    text = text.replace("\ufeff", "").replace("\x1a", "")  # a mark left by joining files, and DOS's end of file
    for comment in _COMMENT.finditer(text):
        if text.count('"', 0, comment.start()) % 2 == 0:
            text = text[: comment.start()]
            break
    text = text.strip(" \r\n")
    if text.endswith("}"):
        text = _ATTRIBUTES.sub(lambda match: match[1] or "", text)
    bare = re.sub(r'"[^"]*"', "", text) if '"' in text else text
    separator = ";" if ";" in bare else "|" if "|" in bare else "\t" if "\t" in bare else "," if "," in bare else " "
    if separator == "\t" and re.search(r",\t|\t,", bare):
        separator = ","
    if separator == "," and " " in text and _SPACED_DECIMAL_COMMA(text):
        separator = " "
    if '"' in text:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    else:
        cells = text.split(None if separator == " " else separator)
    if separator in " \t":
        # Runs of white space only align the columns, and a tab may stand beside spaces.
        spaced = separator == "\t" and " " in text
        cells = [part for cell in cells for part in (cell.split() if spaced and _NUMERIC(cell) else [cell])]
        return Line(number, [cell for cell in map(str.strip, cells) if cell], separator)
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    if " " in text:
        cells = [part for cell in cells for part in (cell.split() if _NUMERIC(cell) else [cell])]
    return Line(number, cells, separator)
