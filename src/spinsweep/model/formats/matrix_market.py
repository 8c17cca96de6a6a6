"""Matrix Market files, sparse or dense: entry (i, j) is a bond's weight, and the diagonal holds fields."""

from collections.abc import Iterator
from itertools import zip_longest

from spinsweep.model.formats.entries import Problem
from spinsweep.model.formats.lines import Line
from spinsweep.model.formats.numbers import real_number, whole_number
from spinsweep.model.formats.parsing import read_counts, read_entries
from spinsweep.model.formats.source import Source
from spinsweep.model.geometry.graph import MAX_EDGES

BANNER = r"%+\s*MatrixMarket\b(.*)"


def read_matrix_market(source: Source, repeats: str | None) -> Problem:
    number, banner = source.find(BANNER) or (0, None)
    words = set("".join(c if c.isalpha() else " " for c in banner[1].lower()).split()) if banner else set()
    if unfit := words & {"complex", "hermitian", "skew", "vector"}:
        raise source.error(f"a {min(unfit)} matrix is no set of couplings; give a real symmetric one", number)
    header = next((line for line in source.head if whole_number(line.cells[0]) is not None), None)
    if header is None:
        raise source.error("has no line `rows columns entries`: it is cut short; copy it again")
    source.skip_titles([line for line in source.head if line.number < header.number])
    lines = source.lines(after=header.number)
    if "array" in words:
        rows, columns = read_counts(source, header, header.cells, "rows columns", 2)
    else:
        rows, columns, count = read_counts(source, header, header.cells, "rows columns entries", 3)
    if rows != columns:
        raise source.error(f"the matrix is {rows} by {columns}; give a square one", header.number)
    if "array" in words:
        entries = read_entries(source, _dense_entries(source, header, rows, "symmetric" in words), 3)
    else:
        entries = read_entries(source, lines, 2 if "pattern" in words else 3 if words & {"real", "integer"} else None)
        entries.check_count(count, header, what="entries")
    return entries.problem("matrix_market", entries.number_sites(rows), None, repeats)


def _dense_entries(source: Source, header: Line, size: int, symmetric: bool) -> Iterator[Line]:
    """The entries that are not zero. The file goes down each column, from the diagonal if it is symmetric."""
    count = size * (size + 1) // 2 if symmetric else size * size
    if count > MAX_EDGES:
        raise source.error(f"{header} means more than {MAX_EDGES:,} entries, which is the limit", header.number)
    places = ((row, column) for column in range(size) for row in range(column if symmetric else 0, size))
    for place, line in zip_longest(places, source.lines(after=header.number)):
        if line is None:
            raise source.error(f"{header} promises {count} entries, but the file is cut short", header.number)
        if place is None or len(line.cells) != 1:
            raise source.error(f"{line} is not one of the {count} entries; give one on each line", line.number)
        if real_number(line.cells[0]) != 0:
            yield Line(line.number, [str(place[0] + 1), str(place[1] + 1), line.cells[0]])
