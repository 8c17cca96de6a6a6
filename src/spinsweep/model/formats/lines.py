"""Lines of text as cells, whichever separator, quotes and comments they use."""

import csv
import re
from itertools import count, repeat
from typing import NamedTuple

_SEPARATORS = ";|\t,"
_COMMENT = re.compile(r"""^[\s"]*(?:[#%]|//|```)|\s(?:[#%]|//)(?!\S)|(?<=\d)(?:\s*#|\s+%|\s*//)""")
_NUMERIC = re.compile(r"[-+−.,\deE\s]+").fullmatch
_SPACED_DECIMAL_COMMA = re.compile(r"(?:[^\s,]++\s++){2,}+[-+−]?\d+,\d+(?:[eE][-+]?\d+)?").fullmatch
_ATTRIBUTES = re.compile(r"\{(?:'weight': (?:np\.\w+\()?([^,(){}]+)\)?)?\}$")  # as networkx.write_edgelist puts them
_PLAIN = {
    separator: re.compile(rf"(?:(?:{cell})(?:{separator}(?:{cell}))++\n)*+").fullmatch
    for separator, cell in {
        ",": r'[-+.\w]++|"[-+.\w]++"',
        ";": r'[-+.\w]++(?:,\d++(?:[eE][-+]?\d++)?)?|"[-+.\w]++"',
        "\t": r"[-+.\w]++",
        " ": r"[-+.\w]*+",
    }.items()
}


class Line(NamedTuple):
    number: int
    cells: list[str]
    separator: str = " "

    def __str__(self) -> str:
        text = " ".join(self.cells)
        return repr(text if len(text) <= 60 else text[:57] + "...")


def split_block(start: int, texts: list[str]) -> list[Line]:
    """The lines that are neither blank nor comments. A block without quirks is split at once, for speed alone."""
    whole = "\n".join(texts) + "\n"
    for separator, is_plain in _PLAIN.items():
        if is_plain(whole):
            cells = map(str.split, whole.replace('"', "").replace(separator, " ").splitlines())
            return [line for line in map(Line._make, zip(count(start), cells, repeat(separator))) if line.cells]
    return [line for line in map(split_line, count(start), texts) if line.cells]


def split_line(number: int, text: str) -> Line:
    text = _without_comment(text.replace("\ufeff", "").replace("\x1a", "")).strip(" ")  # joined files; DOS's last byte
    if text.endswith("}"):
        text = _ATTRIBUTES.sub(lambda match: match[1] or "", text)
    separator = _find_separator(re.sub(r'"[^"]*"', "0", text) if '"' in text else text)
    if '"' in text:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    else:
        cells = text.split(None if separator == " " else separator)
    cells = list(map(str.strip, cells))
    if separator != " " and " " in text:  # spaces also part numbers, but not the words of a name
        cells = [part for cell in cells for part in (cell.split() if " " in cell and _NUMERIC(cell) else [cell])]
    if separator in " \t":  # runs of white space only align the columns
        cells = list(filter(None, cells))
    while cells and not cells[-1]:
        cells.pop()
    return Line(number, cells, separator)


def _without_comment(text: str) -> str:
    if "#" in text or "%" in text or "/" in text or "`" in text:
        for comment in _COMMENT.finditer(text):
            if text.count('"', 0, comment.start()) % 2 == 0:
                return text[: comment.start()]
    return text


def _find_separator(text: str) -> str:
    present = [separator for separator in _SEPARATORS if separator in text]
    if len(present) > 1:  # the other may be part of a name, a decimal mark, or padding
        if present == ["\t", ","] and re.search(r",\t|\t,", text):
            return ","
        return next((s for s in present if text.count(s) == 2 and _NUMERIC(text.rpartition(s)[2])), present[0])
    if not present or (present == [","] and " " in text and _SPACED_DECIMAL_COMMA(text)):
        return " "
    return present[0]
