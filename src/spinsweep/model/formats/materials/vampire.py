"""Vampire's unit cell file: H = -½ Σ over i ≠ j of Sᵢ·J·Sⱼ, in joules. So M is the listed value."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from spinsweep.arrays import Floats, Integers
from spinsweep.model.formats.materials.listing import (
    MAX_OFFSET,
    MAX_ROWS,
    MAX_SITES,
    MEV_PER_JOULE,
    TOO_MANY_BONDS,
    Listing,
    Rows,
    is_flat,
    split_tensors,
    unread_settings,
)
from spinsweep.model.formats.materials.text_file import Line, TextFile
from spinsweep.model.formats.materials.vampire_settings import MAX_JOULES, Materials, read_input

_OLD_TYPES = {"0": "isotropic", "1": "vectorial", "2": "tensorial", "tensor": "tensorial"}
_VALUES = {"isotropic": "J", "vectorial": "Jxx Jyy Jzz", "tensorial": "Jxx Jxy Jxz Jyx Jyy Jyz Jzx Jzy Jzz"}
_SKIPPED = "a line that holds # is skipped whole"


def read_vampire_input(file: TextFile) -> Listing:
    cell_file, materials, unread = read_input(file)
    listing = read_unit_cell(cell_file, materials)
    listing.notes += unread_settings([*unread, *materials.unread()])
    return listing


def read_unit_cell(file: TextFile, materials: Materials | None = None) -> Listing:
    lines = (line for line in file.lines() if "#" not in line.text)
    warnings: list[str] = []
    vectors = _cell(file, lines, warnings)
    fractions, categories = _atoms(file, lines)
    heading = _next(file, lines, "the number of interactions")
    kind, is_normalised = _exchange_type(file, heading, warnings)

    count = _count_rows(file, heading)
    layout = f"id i j dx dy dz {_VALUES[kind]}"
    table, numbers = file.table(islice(lines, count), len(layout.split()), layout, exact=True)
    if len(table) < count:
        raise file.cut_off(f"interaction {len(table) + 1:,} of the {count:,} of line {heading.number} ({_SKIPPED})")
    _refuse_more(file, lines, heading)
    first, second = file.whole(table[:, 1:3], numbers, "an atom's number", 0, len(fractions) - 1).T
    offsets = file.whole(table[:, 3:6], numbers, "a cell offset", -MAX_OFFSET, MAX_OFFSET)
    values = table[:, 6:]
    tensors = values.reshape(-1, 3, 3) if kind == "tensorial" else values[:, :, None] * np.eye(3)

    convention = "M = the listed value, from joules, and a bond's two rows count once"
    if is_normalised:
        if materials is None:
            message = "normalised values multiply constants of the .mat file; give Vampire's `input`, which names both"
            raise file.error(message, heading.number)
        if (off_diagonal := (tensors * (1 - np.eye(3))).any(axis=(1, 2))).any():
            message = "a .mat file has no constant for off-diagonal exchange; use the type tensorial, in joules"
            raise file.error(message, numbers[off_diagonal.argmax()])
        tensors = tensors * materials.exchange(categories[first], categories[second])[:, :, None]
        convention = convention.replace("value,", "value times the .mat's exchange-matrix,")
    if (large := np.abs(tensors).max(axis=(1, 2)) > MAX_JOULES).any():
        message = f"the exchange is over {MAX_JOULES:g} J; give it in joules, or copy the file again if it was cut off"
        raise file.error(message, numbers[large.argmax()])

    rows = Rows(file, numbers, first, second, offsets, split_tensors(tensors * MEV_PER_JOULE))
    listing = Listing("Vampire", convention, vectors, fractions @ vectors, [rows], warnings=warnings)
    if materials is None:
        listing.notes.append("A .ucf has no moments and no single-ion anisotropy. For those, give Vampire's `input`.")
    else:
        listing.names, listing.moments, listing.anisotropy = materials.sites(categories, listing.notes)
    return listing


def _next(file: TextFile, lines: Iterator[Line], what: str) -> Line:
    if (line := next(lines, None)) is None:
        raise file.cut_off(f"{what} ({_SKIPPED})")
    return line


def _cell(file: TextFile, lines: Iterator[Line], warnings: list[str]) -> Floats:
    head = [_next(file, lines, "the cell's size and its three vectors") for _ in range(4)]
    table, _ = file.table(head, 3, "x y z", exact=True)
    size, shape = table[0], table[1:]
    if (size <= 0).any():
        raise file.error(f"the cell's size is {head[0]}; give three positive lengths", head[0].number)
    if is_flat(shape):
        warnings.append("The cell's vectors span no volume, so a box stands in. The bonds hold; distances may not.")
        return np.diag(size)
    # Vampire itself does not use the vectors. People write unit vectors, and TB2J divides each column by a size.
    has_unit_rows = np.allclose(np.linalg.norm(shape, axis=1), 1, atol=1e-3)
    return np.asarray(shape * (size[:, None] if has_unit_rows else size))


def _atoms(file: TextFile, lines: Iterator[Line]) -> tuple[Floats, Integers]:
    heading = _next(file, lines, "the number of atoms")
    if len(heading.words) > 2:
        raise file.error(f"{heading} is not the number of atoms; give it here ({_SKIPPED})", heading.number)
    count = file.count(file.row(heading, 1, "atoms")[0], heading.number, "the number of atoms", 1, MAX_SITES)
    rows = [_next(file, lines, f"the last of the {count} atoms of line {heading.number}") for _ in range(count)]
    table, numbers = file.table(rows, 4, "id x y z material")
    if (disordered := np.diff(table[:, 0]) <= 0).any():
        message = "the atoms' ids do not rise, and bonds count atoms by their lines; list them in order, from 0"
        raise file.error(message, numbers[disordered.argmax() + 1])
    categories = np.array([file.numbers(line.words[4:5] or ["0"], line.number)[0] for line in rows])
    return table[:, 1:], file.whole(categories, numbers, "the material", 0, MAX_SITES - 1)


def _exchange_type(file: TextFile, heading: Line, warnings: list[str]) -> tuple[str, bool]:
    written = heading.words[1].lower() if len(heading.words) == 2 else ""
    kind = _OLD_TYPES.get(written, written.removeprefix("normalised-"))
    if kind not in _VALUES:
        message = (
            f"{heading} is not the number of interactions and their type; write `count isotropic`, `vectorial` or "
            f"`tensorial`, or these with `normalised-`, and check the number of atoms ({_SKIPPED})"
        )
        raise file.error(message, heading.number)
    if written in ("2", "tensor"):
        warnings.append(
            f"The exchange type is `{written}`, as TB2J wrote it before version 0.7.1. Those files lack a factor 2, "
            "which halves Tc. The values are taken as listed: if TB2J wrote them, read its exchange.out instead."
        )
    return kind, written.startswith("normalised-")


def _count_rows(file: TextFile, heading: Line) -> int:
    (count,) = file.row(heading, 1, "count type")
    if count > MAX_ROWS:
        raise file.error(TOO_MANY_BONDS, heading.number)
    return file.count(count, heading.number, "the number of interactions", 1, MAX_ROWS)


def _refuse_more(file: TextFile, lines: Iterator[Line], heading: Line) -> None:
    for line in lines:
        if len(line.words) > 2:
            message = f"{line} is beyond the interactions that line {heading.number} counts; correct that count"
            raise file.error(message, line.number)
        if file.row(line, 1, "count type") != [0]:
            message = "a second block of interactions is biquadratic exchange, which spinsweep does not simulate"
            raise file.error(f"{message}; remove it to go without", line.number)
