"""Users' own unit cells: written in a study, or read from a material's file."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from spinsweep.arrays import Floats
from spinsweep.errors import InputError
from spinsweep.model.geometry.cell import (
    MAX_BASIS,
    MAX_CELL_BONDS,
    MAX_DIMENSION,
    MAX_REACH,
    Cell,
    CellBond,
    CellSite,
    Embedding,
    as_rows,
)
from spinsweep.model.material import Material


def custom_cell(
    vectors: Sequence[Sequence[float]],
    basis: Sequence[Sequence[float]] | None = None,
    bonds: Sequence[Sequence[Any]] | None = None,
    sites: Sequence[CellSite] = (),
) -> Cell:
    """A user's cell. Each of `bonds` is (from, to, offset), and perhaps a coupling; None finds them by distance.

    A coupling is a number or a 3 × 3 matrix. In a layer or a chain, the rows of `vectors` and `basis` may have three
    numbers; those of `basis` beyond the dimension are then heights, in the unit of the vectors.
    """
    dimension = len(vectors)
    if not 1 <= dimension <= MAX_DIMENSION:
        raise InputError(f"lattice.cell.vectors: {dimension} vectors; give from 1 to {MAX_DIMENSION}")
    matrix = _checked_rows("vectors", vectors, dimension, 1e100)
    if np.abs(matrix).max() < 1e-100 or np.linalg.cond(matrix) > 1e6:
        raise InputError(f"lattice.cell.vectors: {matrix.tolist()} span no volume; make them independent")
    places = np.zeros((1, dimension)) if basis is None else _checked_rows("basis", basis, dimension, MAX_REACH)
    if len(places) > MAX_BASIS:
        raise InputError(f"lattice.cell.basis: {len(places)} sites; give at most {MAX_BASIS}, or use a graph file")
    if sites and len(sites) != len(places):
        raise InputError(f"lattice.cell.sites: {len(sites)} given for a basis of {len(places)}; give one for each site")
    apart = places[:, None] - places
    apart[..., :dimension] -= np.round(apart[..., :dimension])
    if len(same := np.argwhere(np.triu(np.abs(apart).max(axis=-1) < 1e-6, 1))):
        raise InputError(f"lattice.cell.basis: sites {same[0, 0]} and {same[0, 1]} lie on each other; move one")

    embedding = None
    if max(matrix.shape[1], places.shape[1]) > dimension:
        axes = in_space(matrix)
        embedding = Embedding(as_rows(axes), as_rows(in_space(places) @ _with_normals(axes)))
        matrix, places = _flattened(axes), places[:, :dimension]
    listed, warnings = (None, ()) if bonds is None else _checked_bonds(bonds, dimension, len(places))
    return Cell("custom", as_rows(matrix), as_rows(places), listed, None, tuple(sites), embedding, None, warnings)


def material_cell(material: Material, scale: float) -> Cell:
    """With its energies multiplied by `scale`."""
    vectors, positions = material.vectors, material.positions
    ends = zip(material.first.tolist(), material.second.tolist(), material.offsets.tolist(), strict=True)
    bonds = tuple(_bond(*end, tensor) for end, tensor in zip(ends, scale * material.tensors, strict=True))
    sites = tuple(
        CellSite(
            material.names[site] if material.names else "",
            None if material.moments is None else float(material.moments[site]),
            as_rows(scale * anisotropy) if anisotropy.any() else None,
        )
        for site, anisotropy in enumerate(material.anisotropy)
    )
    embedding = Embedding(as_rows(vectors), as_rows(positions)) if len(vectors) < 3 else None
    basis = np.round(positions @ np.linalg.pinv(vectors), 12)  # its last bits differ between processors
    return Cell("custom", as_rows(_flattened(vectors)), as_rows(basis), bonds, None, sites, embedding, material)


def in_space(rows: Floats) -> Floats:
    """With three columns."""
    return np.pad(rows, ((0, 0), (0, 3 - rows.shape[1])))


def _flattened(axes: Floats) -> Floats:
    """A square matrix with the same lengths and angles."""
    if not axes[:, len(axes) :].any():
        return axes[:, : len(axes)]
    size = np.abs(axes).max()
    return np.asarray(size * np.round(np.linalg.cholesky((axes / size) @ (axes / size).T), 12))


def _with_normals(axes: Floats) -> Floats:
    """Three rows. The added ones are unit normals, as near as can be to y and z."""
    rows = axes
    while len(rows) < 3:
        rest = np.eye(3) - np.linalg.pinv(rows) @ rows
        normal = rest[np.round(np.diag(rest), 9).argmax()]
        rows = np.vstack([rows, np.round(normal / np.linalg.norm(normal), 12)])
    return rows


def _checked_rows(key: str, values: Any, dimension: int, bound: float) -> Floats:
    try:
        rows = np.array(values, np.float64)
    except (TypeError, ValueError):
        rows = np.empty(0)
    fits = rows.ndim == 2 and rows.size and rows.shape[1] in (dimension, max(3, dimension))
    if not (fits and (np.abs(rows[:, :dimension]) <= bound).all() and (np.abs(rows) <= 1e100).all()):
        raise InputError(
            f"lattice.cell.{key}: {values!r:.80}; give rows of {dimension} numbers, none beyond ±{bound:g}"
        )
    return rows


def _bond(first: int, second: int, offset: Sequence[int], coupling: Any) -> CellBond:
    ends = operator.index(first), operator.index(second), tuple(map(operator.index, offset))
    if np.ndim(coupling) == 0:
        return CellBond(*ends, float(coupling))
    (a, b, c), (d, e, f), (g, h, i) = tensor = as_rows(coupling)
    if a == e == i and not (b or c or d or f or g or h):
        return CellBond(*ends, a)
    return CellBond(*ends, (a + e + i) / 3, tensor=tensor)


def _checked_bonds(
    bonds: Sequence[Sequence[Any]], dimension: int, sites: int
) -> tuple[tuple[CellBond, ...], tuple[str, ...]]:
    """Each bond once, and any warning."""
    if not 1 <= len(bonds) <= MAX_CELL_BONDS:
        raise InputError(
            f"lattice.cell.bonds: {len(bonds)} bonds; list 1 to {MAX_CELL_BONDS}, or omit the key for the nearest ones"
        )
    found: dict[tuple[int, int, tuple[int, ...]], CellBond] = {}
    both_ways = set()
    for index, entry in enumerate(bonds):
        where = f"lattice.cell.bonds[{index}]"
        bond = _checked_bond(entry, where, dimension, sites)
        key = min(bond[:3], (bond.second, bond.first, tuple(-step for step in bond.offset)))
        earlier = found.setdefault(key, bond)
        is_reversed = earlier[:3] != bond[:3]
        if earlier.weight != bond.weight:
            raise InputError(f"{where}: has coupling {bond.weight:g} here and {earlier.weight:g} earlier; list it once")
        if earlier.tensor != (tuple(zip(*bond.tensor, strict=True)) if bond.tensor and is_reversed else bond.tensor):
            raise InputError(
                f"{where}: has another matrix or dmi here than earlier; list it once. Walked backwards, a bond has "
                "the transposed matrix and the opposite dmi"
            )
        if is_reversed:
            both_ways.add(key)
    warning = (
        f"lattice.cell.bonds lists {len(both_ways)} bond(s) in both directions, and each counts once; if the constants "
        "are for a sum over all i ≠ j, as TB2J's and UppASD's are, that halves Tc: set `model.pairs: twice`"
    )
    return tuple(found.values()), (warning,) * bool(both_ways)


def _checked_bond(entry: Sequence[Any], where: str, dimension: int, sites: int) -> CellBond:
    try:
        values: Sequence[Any] = [*entry, 1.0] if len(entry) == 3 else entry
        bond = _bond(*values)
    except (TypeError, ValueError):
        raise InputError(f"{where}: {entry!r:.80}; give two sites, a cell offset and perhaps a coupling") from None
    first, second = bond[:2]
    if not (0 <= first < sites and 0 <= second < sites):
        raise InputError(f"{where}: joins sites {first} and {second}; the basis numbers them from 0 to {sites - 1}")
    if len(bond.offset) != dimension or max(map(abs, bond.offset)) > MAX_REACH:
        raise InputError(f"{where}: offset {list(bond.offset)}; give {dimension} whole numbers within ±{MAX_REACH}")
    if not np.isfinite(bond.tensor or bond.weight).all():
        raise InputError(f"{where}: coupling {values[3]}; give a finite number")
    if first == second and not any(bond.offset):
        raise InputError(f"{where}: joins site {first} to itself; give the offset of the other cell")
    return bond
