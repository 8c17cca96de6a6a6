"""Where the edges of a plain table begin: after any titles, a line of counts, and the columns' names."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from spinsweep.model.formats.lines import Line
from spinsweep.model.formats.numbers import real_number, whole_number
from spinsweep.model.formats.source import NO_EDGES, Source

_NODE = r"(?:node|vertex|site|spin|qubit|var|variable|id|name|index)"
_FIRST = re.compile(rf"(?:source|src|from|start|head|first|row|[a-z]+1|{_NODE}[aiu]|i|u){_NODE}?").fullmatch
_SECOND = re.compile(rf"(?:target|de?st|to|end|tail|second|col(?:umn)?|[a-z]+2|{_NODE}[bjv]|j|v){_NODE}?").fullmatch
_WEIGHT = re.compile(r"(?:edge)?(?:weights?|wt|[wjq](?:ij)?|coupling|value|val|bias|strength|cost)").fullmatch


@dataclass(frozen=True)
class Layout:
    source: Source
    counts: Line | None  # `n` or `n m`, where it cannot be an edge
    start: int  # the last line before the edges
    names: Line | None  # of the columns

    @property
    def width(self) -> int | None:
        """Of the edges, where the columns' names tell."""
        columns = self.names and _find_columns(self.names)
        return len(columns) if columns else None

    def lines(self) -> Iterator[Line]:
        lines = self.source.lines(after=self.start)
        columns = self.names and _find_columns(self.names)
        if not self.names or not columns or columns == list(range(len(self.names.cells))):
            return lines
        unused = [name for index, name in enumerate(self.names.cells) if index not in columns and name]
        if unused:
            self.source.notes.append(f"ignored the column(s) {', '.join(unused)!r:.80}")
        return self._select(lines, self.names, columns)

    def _select(self, lines: Iterator[Line], names: Line, columns: list[int]) -> Iterator[Line]:
        for line in lines:
            if not max(columns) < len(line.cells) <= len(names.cells):
                raise self.source.error(f"{line} does not fit the columns {names}; fix the line", line.number)
            yield Line(line.number, [line.cells[index] for index in columns])


def find_layout(source: Source) -> Layout:
    head = source.head
    if not head:
        raise source.error(NO_EDGES)
    if len(head) > 1 and _lacks_a_node(*head[:2]):
        raise source.error(f"the columns {head[0]} give one node of each edge; add the other", head[0].number)
    names = _find_names(head)
    start = head.index(names) + 1 if names else _count_titles(source)
    counts = next((line for line in head[:start] if _is_counts(line)), None)
    if not names and start + 1 < len(head) and _is_counts(head[start]) and _is_heading(*head[start + 1 : start + 3]):
        counts, start = head[start], start + 2
    elif not names and _is_counts(line := head[start]):
        widths = [len(below.cells) for below in head[start + 1 : start + 2]]
        if len(line.cells) == 1 or widths == [3]:
            counts, start = line, start + 1
    titles = [line for line in head[:start] if line is not counts]
    if stray := next(filter(_is_numeric, titles), None):
        raise source.error(f"{stray} is not an edge like the lines below; fix it, or start it with #", stray.number)
    source.skip_titles(titles)
    return Layout(source, counts, head[start - 1].number if start else 0, names)


def _is_numeric(line: Line) -> bool:
    return all(whole_number(cell) is not None for cell in line.cells[:2])


def _is_counts(line: Line) -> bool:
    return len(line.cells) <= 2 and _is_numeric(line)


def _is_edge(line: Line) -> bool:
    return len(line.cells) == 2 or (len(line.cells) == 3 and real_number(line.cells[2]) is not None)


def _is_heading(line: Line, below: Line | None = None) -> bool:
    """Words alone, above an edge with a weight."""
    words = all(real_number(cell) is None for cell in line.cells)
    return words and below is not None and len(below.cells) == 3 and _is_edge(below)


def _lacks_a_node(names: Line, below: Line) -> bool:
    first, *rest = (cell.lower() for cell in names.cells)
    is_weight = len(rest) == 1 and _WEIGHT(rest[0]) and not _SECOND(rest[0])
    return bool(is_weight and (_FIRST(first) or _SECOND(first))) and real_number(below.cells[-1]) is not None


def _find_columns(line: Line) -> list[int] | None:
    """The columns of the two nodes and of any weight, if the line names them."""
    if any(real_number(cell) is not None for cell in line.cells):
        return None
    words = [re.sub(r"\(.*\)|[\W_]", "", cell.lower()) for cell in line.cells]
    columns: list[int] = []
    for pattern in (_FIRST, _SECOND, _WEIGHT):
        columns += [index for index, word in enumerate(words) if pattern(word) and index not in columns][:1]
        if len(columns) < (1 if pattern is _FIRST else 2):
            return None
    rest = [index for index, word in enumerate(words) if word and index not in columns]
    if len(columns) == 2 and rest:  # one more column is the weight, by whatever name
        return columns + rest if len(rest) == 1 else None
    return columns


def _find_names(head: list[Line]) -> Line | None:
    """The line that names the columns. `i j` and `node1 node2` are an edge if other nodes are named like that."""
    for index, line in enumerate(head[:20]):
        if _is_numeric(line) and not _is_counts(line):
            break
        if columns := _find_columns(line):
            first, second = (line.cells[column] for column in columns[:2])
            if len(line.cells) == 2 and first[-1:] == "1" and (first[:-1] != second[:-1] or first.isupper()):
                continue  # names such as BRCA1 CDK2
            others = (cell for other in head if other is not line and _is_edge(other) for cell in other.cells[:2])
            if len(line.cells) > 2 or not set(map(_pattern, others)) & set(map(_pattern, line.cells)):
                return line
        if sum(_is_edge(above) and len(above.cells) == len(head[-1].cells) for above in head[: index + 1]) > 1:
            break
    return None


def _pattern(name: str) -> str:
    """The same for node1 and node23, and for a and b."""
    return "0" if whole_number(name) is not None else re.sub(r"(?:\d+|(?<![^\W_])[a-zA-Z]|[A-Z])$", "*", name)


def _count_titles(source: Source) -> int:
    """How many leading lines are unlike the edges further down."""
    head = source.head
    tail = [line for line in head[len(head) // 2 :] if len(line.cells) > 1] or head[-1:]
    numbered = _is_numeric(tail[-1]) and all(_is_numeric(line) or not _is_edge(line) for line in tail)
    uses = Counter(cell for line in head for cell in line.cells[:2])
    for index, line in enumerate(head):
        numbers = sum(whole_number(cell) is not None for cell in line.cells[:2])
        shares_a_name = any(uses[cell] > 1 and whole_number(cell) is None for cell in line.cells[:2])
        same_separator = line.separator == tail[-1].separator
        if _is_numeric(line) or (shares_a_name and _is_edge(line) and (len(line.cells) > 2 or not numbered)):
            return index
        if _is_edge(line) and len(line.cells) == len(tail[-1].cells) and same_separator:
            if not numbered or shares_a_name:
                return index
            if numbers:
                raise source.error(f"{line} may be a title or an edge; start it with #, or move it down", line.number)
        elif same_separator and len(line.cells) > 1 and all(uses[cell] > 1 for cell in line.cells[:2]):
            return index  # a damaged edge, which the reader will point out
    return 0
