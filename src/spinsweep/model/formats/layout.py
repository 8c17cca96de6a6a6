"""Where the edges of a plain table begin: after any titles, a line of counts, and the columns' names."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from spinsweep.model.formats.numbers import real_number, whole_number
from spinsweep.model.formats.source import Line, Source

_NODE = r"(?:node|vertex|site|spin|qubit|var|variable|id|name|index|end)"
_FIRST = re.compile(rf"(?:source|src|from|start|head|first|row|{_NODE}(?:1|a|i|u)|[vn]1|i|u){_NODE}*").fullmatch
_SECOND = re.compile(
    rf"(?:target|dst|dest|destination|to|end|tail|second|col|column|{_NODE}(?:2|b|j|v)|[vn]2|j|v){_NODE}*"
).fullmatch
_WEIGHT = re.compile(r"(?:edge)?(?:weights?|wt|[wjq](?:ij)?|coupling|value|val|bias|strength|cost)").fullmatch


@dataclass(frozen=True)
class Layout:
    source: Source
    counts: Line | None  # `n` or `n m`, where it cannot be an edge
    start: int  # the last line before the edges
    names: Line | None  # of the columns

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
                raise self.source.error(f"{line} does not fit the columns {names}; mend the line", line.number)
            yield Line(line.number, [line.cells[index] for index in columns])


def find_layout(source: Source) -> Layout:
    head = source.head
    if not head:
        raise source.error("holds no edges; give one on each line, as `i j weight`")
    names, start = _find_start(source)
    counts = next((line for line in head[:start] if _is_counts(line)), None)
    if counts is None and start < len(head) and _is_counts(head[start]):
        widths = {len(line.cells) for line in head[start + 1 : start + 2]}
        if len(head[start].cells) == 1 or widths == {3} or (not widths and head[start].cells[1] == "0"):
            counts, start = head[start], start + 1
    titles = [line for line in head[:start] if line is not counts]
    if stray := next((line for line in titles if _is_numeric(line) and line is not names), None):
        raise source.error(f"{stray} is not an edge like the lines below; mend it, or start it with #", stray.number)
    source.skip_titles(titles)
    return Layout(source, counts, head[start - 1].number if start else 0, names)


def _is_numeric(line: Line) -> bool:
    return all(whole_number(cell) is not None for cell in line.cells[:2])


def _is_counts(line: Line) -> bool:
    return len(line.cells) <= 2 and _is_numeric(line)


def _is_edge(line: Line) -> bool:
    return len(line.cells) == 2 or (len(line.cells) == 3 and real_number(line.cells[2]) is not None)


def _find_columns(line: Line) -> list[int] | None:
    """The columns of the two nodes and of any weight, if the line names them."""
    words = [re.sub(r"\(.*\)|[\W_]", "", cell.lower()) for cell in line.cells]
    if any(word.isdigit() for word in words):
        return None
    columns: list[int] = []
    for pattern in (_FIRST, _SECOND, _WEIGHT):
        found = [index for index, word in enumerate(words) if pattern(word) and index not in columns]
        columns += found[:1]
        if not found and pattern is not _WEIGHT:
            return None
    rest = [index for index, word in enumerate(words) if word and index not in columns]
    if len(columns) == 2 and rest:  # one more column is the weight, by whatever name
        return columns + rest if len(rest) == 1 else None
    return columns


def _find_start(source: Source) -> tuple[Line | None, int]:
    """The columns' names, and the index in the head of the first line that is not a heading."""
    head = source.head
    tail = [line for line in head[len(head) // 2 :] if len(line.cells) > 1] or head[-1:]
    numbered = all(map(_is_numeric, tail))
    width = Counter(len(line.cells) for line in tail).most_common(1)[0][0]
    for index, line in enumerate(head[:20]):
        # One-letter names such as `i j` may as well be two nodes.
        if _find_columns(line) and (numbered or len(line.cells) > 2 or len("".join(line.cells)) > 4):
            return line, index + 1
        if _is_numeric(line) and len(line.cells) > 2:
            break
    uses = Counter(cell for line in head for cell in line.cells[:2])
    for index, line in enumerate(head):
        if _is_numeric(line):
            following = head[index + 1 : index + 2]
            if not (_is_counts(line) and following and len(following[0].cells) == 3 and not _is_edge(following[0])):
                return None, index
        elif any(uses[cell] > 1 and whole_number(cell) is None for cell in line.cells[:2]) and _is_edge(line):
            return None, index
        elif _is_edge(line) and len(line.cells) == width and line.separator == tail[0].separator:
            if not numbered:
                return None, index
            if any(whole_number(cell) is not None for cell in line.cells[:2]):
                raise source.error(f"{line} may be a title or an edge; start it with #, or move it down", line.number)
        elif not numbered and any(uses[cell] > 1 for cell in line.cells[:2]) and line.separator == tail[0].separator:
            return None, index  # a damaged edge, which the reader will point out
    return None, 0
