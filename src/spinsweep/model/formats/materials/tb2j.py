"""TB2J's exchange.out: H = -Σ over i ≠ j of Sᵢ·(J_iso + J_ani + dm(D))·Sⱼ - Σ K (S·e)², in meV."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from spinsweep.arrays import Floats, Integers
from spinsweep.model.formats.materials.listing import (
    MAX_OFFSET,
    MAX_SITES,
    Listing,
    Rows,
    checked_cell,
    dm,
    isotropic,
    some,
    uniaxial,
)
from spinsweep.model.formats.materials.tb2j_pairs import Pairs, read_pairs, without_brackets
from spinsweep.model.formats.materials.text_file import Line, TextFile

MAX_HEAD_LINES = 100_000
ROUNDING = 0.005  # meV: twice the last digit of J_ani, and the other terms' too
_RULE = re.compile(r"---+|===+")
_HEADING = re.compile(
    r"(cell)\s*\(angstrom\)\s*:|(atoms|exchange)\s*:$|(orbitals)\s+used|(single)\s+ion\s+anisotropy.*:$", re.IGNORECASE
)
_COLUMN_NAMES = re.compile(r"\(|atom[\s_]+number|a_[xyz]{2}\b|total\b", re.IGNORECASE)
_COLLINEAR = re.compile(r"\bfrom\s+coll?inear\b", re.IGNORECASE)
_MERGED = re.compile(r"^merged\b|\btb2j_merge", re.IGNORECASE | re.MULTILINE)
_NOT_MERGED = (
    "The header does not say that the file was merged from runs with three spin directions. One non-collinear run "
    "gives only part of J_ani and of the DMI: use TB2J_merge.py, or set lattice.terms: [isotropic]."
)


def read_tb2j(file: TextFile) -> Listing:
    lines = file.lines(_RULE)
    sections = _sections(file, lines)
    vectors = _cell(file, sections["cell"])
    atoms, positions, moments = _atoms(file, sections["atoms"])
    anisotropy = _single_ion(file, sections.get("single", []), atoms)
    pairs = read_pairs(file, lines, atoms)
    offsets = file.whole(pairs.offsets, pairs.lines, "an entry of R", -MAX_OFFSET, MAX_OFFSET)
    _check_vectors(file, pairs, offsets, vectors, positions)

    magnetic = np.unique(pairs.atoms)
    if len(magnetic) > MAX_SITES:
        message = f"{len(magnetic):,} atoms have bonds, and the limit is {MAX_SITES:,}; use a smaller cell"
        raise file.error(message, pairs.lines[(pairs.atoms >= magnetic[MAX_SITES]).any(axis=1).argmax()])
    first, second = np.searchsorted(magnetic, pairs.atoms).T
    names = np.array(list(atoms))
    terms = {"isotropic": 2 * isotropic(pairs.exchange)}
    listing = Listing(
        "TB2J",
        "M = 2 (J_iso + J_ani + DMI) in meV, since TB2J sums over both directions of a bond",
        vectors,
        positions[magnetic],
        [Rows(file, pairs.lines, first, second, offsets, terms, ROUNDING)],
        anisotropy[magnetic],
        tuple(names[magnetic].tolist()),
        moments[magnetic],
    )
    if len(magnetic) < len(atoms):
        listing.notes.append(f"Atoms without bonds are left out: {some(np.delete(names, magnetic))}.")
    if pairs.skipped:
        listing.notes.append(f"TB2J's extra entries are skipped: {some(sorted(pairs.skipped))}.")

    header = "\n".join(line.text for line in sections["information"])
    if _COLLINEAR.search(header):
        listing.invalid = dict.fromkeys(("anisotropic", "dmi"), f"{file.path} is from a collinear run")
        if len(pairs.dmi) or len(pairs.anisotropic):
            listing.notes.append("The run was collinear, so its J_ani and DMI mean nothing and are skipped.")
        return listing
    if len(pairs.anisotropic):
        terms["anisotropic"] = 2 * pairs.anisotropic
    if len(pairs.dmi):
        terms["dmi"] = 2 * dm(pairs.dmi)
    if not _MERGED.search(header):
        listing.doubts = dict.fromkeys(("anisotropic", "dmi"), _NOT_MERGED)
    return listing


def _sections(file: TextFile, lines: Iterator[Line]) -> dict[str, list[Line]]:
    """The lines before `Exchange:`, under their headings. A section's first line is its heading."""
    sections: dict[str, list[Line]] = {"information": []}
    name = "information"
    for line in islice(lines, MAX_HEAD_LINES):
        if heading := _HEADING.match(line.text):
            name = heading[heading.lastindex or 0].lower()
            if name in ("cell", "atoms") and name in sections:
                raise file.error(f"{line} comes a second time; give one result of TB2J", line.number)
            if name == "exchange":
                if not {"cell", "atoms"} <= sections.keys():
                    message = "`Cell (Angstrom):` and `Atoms:` must come first; give the whole of exchange.out"
                    raise file.error(message, line.number)
                return sections
        sections.setdefault(name, []).append(line)
    if line_beyond := next(lines, None):
        raise file.error("the heading `Exchange:` has not come yet; give TB2J's exchange.out", line_beyond.number)
    raise file.cut_off("the heading `Exchange:` of TB2J's exchange.out")


def _cell(file: TextFile, section: list[Line]) -> Floats:
    heading, *rows = section
    if len(rows) != 3:
        raise file.error(f"the cell has {len(rows)} lines; give three vectors, one a line", heading.number)
    return checked_cell(file, heading.number, file.table(rows, 3, "x y z", exact=True)[0])


def _atoms(file: TextFile, section: list[Line]) -> tuple[dict[str, int], Floats, Floats]:
    atoms: dict[str, int] = {}
    positions, moments = [], []
    for line in section[1:]:
        if _COLUMN_NAMES.match(line.text):
            continue
        name, *words = line.words or [""]
        if len(words) not in (5, 7):
            raise file.error(f"{line} is no atom; write `name x y z charge` and 1 or 3 moments", line.number)
        if name.capitalize() in atoms:
            raise file.error(f"the atom {name[:40]} comes a second time; give each its own name", line.number)
        atoms[name.capitalize()] = len(atoms)
        values = file.numbers(words, line.number)
        positions.append(values[:3])
        moments.append(sum(value * value for value in values[4:]))
    return atoms, np.array(positions), np.sqrt(moments).round(10)


def _single_ion(file: TextFile, section: list[Line], atoms: dict[str, int]) -> Floats:
    """An atom has `K (e)` on one line, or the tensor K e eᵀ on three. TB2J's energy is minus that."""
    anisotropy = np.zeros((len(atoms), 3, 3))
    lines = (line for line in section if not (_COLUMN_NAMES.match(line.text) or _HEADING.match(line.text)))
    seen = set()
    for line in lines:
        name, *words = without_brackets(line.text).split() or [""]
        atom, values = atoms.get(name.capitalize()), file.numbers(words, line.number)
        if atom is None or len(values) not in (3, 4):
            message = f"{line} is no single-ion anisotropy; write an atom's name and `k1 (x, y, z)`, or its tensor"
            raise file.error(message, line.number)
        if atom in seen:
            raise file.error(f"{name} has a second single-ion anisotropy; keep one of them", line.number)
        seen.add(atom)
        if len(values) == 4:
            anisotropy[atom] = uniaxial(file, line.number, -values[0], values[1:])
            continue
        tensor = np.array([values, *file.table(islice(lines, 2), 3, "A_yx A_yy A_yz", exact=True)[0]])
        if len(tensor) < 3:
            raise file.error(f"the tensor of {name} has {len(tensor)} rows; give three", line.number)
        anisotropy[atom] = -(tensor + tensor.T) / 2
    return anisotropy


def _check_vectors(file: TextFile, pairs: Pairs, offsets: Integers, vectors: Floats, positions: Floats) -> None:
    expected = offsets @ vectors + positions[pairs.atoms[:, 1]] - positions[pairs.atoms[:, 0]]
    slack = 0.01 + 0.001 * np.abs(offsets).sum(axis=1)  # old cells have three decimals
    if (wrong := np.abs(expected - pairs.vectors).max(axis=1) > slack).any():
        x, y, z = expected[wrong.argmax()]
        message = f"the cell, the atoms and R give the vector ({x:.3f}, {y:.3f}, {z:.3f}), but the row has another"
        raise file.error(f"{message}; restore what was edited", pairs.lines[wrong.argmax()])
