"""A problem file's text: unpacked within the limits, and decoded."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from spinsweep.errors import InputError
from spinsweep.model.formats.lines import Line, split_block
from spinsweep.model.geometry.graph import MAX_EDGES

MAX_BYTES = 2**28
MAX_LINES = MAX_EDGES
MAX_LINE_LENGTH = 10_000
HEAD_LINES = 1000  # how far to look for a header
NO_EDGES = "holds no edges; give one on each line, as `i j weight`"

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


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []  # whatever was skipped or merged, for the graph's description
        self.data = self._read()
        self.encoding = self._find_encoding()
        if any(end in self.data and self.data.count(end) > MAX_LINES for end in (b"\n", b"\r")):
            raise self.error(f"has more than {MAX_LINES:,} lines, which is the limit")

    def error(self, message: str, line: int | None = None) -> InputError:
        where = f"{self.path}" if line is None else f"{self.path}, line {line}"
        return InputError(f"graph.file: {where}: {message}")

    def text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, errors="replace")

    def lines(self, after: int = 0) -> Iterator[Line]:
        """The lines that are neither blank nor comments."""
        for start, block in self._blocks():
            skipped = max(0, after + 1 - start)
            yield from split_block(start + skipped, block[skipped:])

    @cached_property
    def head(self) -> list[Line]:
        return list(islice(self.lines(), HEAD_LINES))

    def find(self, pattern: str) -> tuple[int, re.Match[str]] | None:
        """The first of the leading lines, comments included, that matches."""
        texts = chain.from_iterable(block for _, block in self._blocks())
        for number, text in enumerate(islice(texts, HEAD_LINES), 1):
            if match := re.match(pattern, text.strip().strip('"'), re.IGNORECASE):
                return number, match
        return None

    def skip_titles(self, lines: list[Line]) -> None:
        if lines:
            more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
            self.notes.append(f"skipped the heading on line {lines[0].number} ({lines[0]}){more}")

    def _blocks(self) -> Iterator[tuple[int, list[str]]]:
        """Runs of whole lines, each with the number of its first."""
        stream, start = self.text(), 1
        while text := stream.read(2**15) + stream.readline(MAX_LINE_LENGTH + 1):
            block = text.removesuffix("\n").split("\n")
            if len(longest := max(block, key=len)) > MAX_LINE_LENGTH:
                message = f"has over {MAX_LINE_LENGTH:,} characters; put each edge on its own line"
                raise self.error(message, start + block.index(longest))
            yield start, block
            start += len(block)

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
