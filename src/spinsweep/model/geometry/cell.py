"""Unit cells: the built-in ones, users' own, and their neighbour shells."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import yaml

from spinsweep.arrays import Floats
from spinsweep.errors import InputError

MAX_DIMENSION = 8
MAX_BASIS = 256
MAX_SHELLS = 16
MAX_CELL_BONDS = 4096
MAX_REACH = 16  # cells that a listed bond may span along an axis
MAX_CANDIDATES = 2**23  # pairs of sites compared in the search for shells
TOLERANCE = 4e-3  # between lengths of one shell, relative: users type 1/3 as 0.333

Rows = tuple[tuple[float, ...], ...]


class CellBond(NamedTuple):
    """From sublattice `first` of a cell to sublattice `second` of the cell `offset` away."""

    first: int
    second: int
    offset: tuple[int, ...]
    weight: float = 1.0
    shell: int = 0


class ColourFormula(NamedTuple):
    """With nearest neighbours only, colour = (cell index · cell + basis[sublattice]) mod count."""

    modulus: int
    cell: tuple[int, ...]
    basis: tuple[int, ...]


@dataclass(frozen=True)
class Cell:
    kind: str
    vectors: Rows  # Cartesian, in any unit
    basis: Rows  # in fractions of the vectors
    bonds: tuple[CellBond, ...] | None = None  # None: found by distance
    colours: ColourFormula | None = None

    @property
    def dimension(self) -> int:
        return len(self.vectors)

    @property
    def is_hypercubic(self) -> bool:
        return self.kind in ("chain", "square", "cubic", "hypercubic")

    @property
    def neighbour_distance(self) -> float:
        return float(self.lengths(_search_shells(self, 1)).min())

    def steps(self, bonds: Sequence[CellBond]) -> Floats:
        """Each bond's displacement, in fractions of the vectors."""
        basis = np.array(self.basis)
        steps = [basis[bond.second] + bond.offset - basis[bond.first] for bond in bonds]
        return np.array(steps).reshape(-1, self.dimension)

    def lengths(self, bonds: Sequence[CellBond]) -> Floats:
        return np.asarray(np.linalg.norm(self.steps(bonds) @ np.array(self.vectors), axis=1))

    def shell_bonds(self, shells: int) -> tuple[CellBond, ...]:
        """One cell's bonds, by shell. Listed bonds share one coupling, or take one for each of their lengths."""
        if not 1 <= shells <= MAX_SHELLS:
            raise InputError(f"model.coupling: {shells} neighbour shells; give from 1 to {MAX_SHELLS} couplings")
        if self.bonds is None:
            return _search_shells(self, shells)
        if shells == 1:
            return self.bonds
        ranks = _rank_lengths(self.lengths(self.bonds))
        if ranks.max() + 1 != shells:
            raise InputError(
                f"model.coupling: {shells} couplings, but the bonds in lattice.cell have {ranks.max() + 1} different "
                "length(s); give one number, or one for each length"
            )
        ranked = (bond._replace(shell=int(rank)) for bond, rank in zip(self.bonds, ranks, strict=True))
        return tuple(sorted(ranked, key=lambda bond: bond.shell))


def cell_kinds() -> tuple[str, ...]:
    files = resources.files("spinsweep.data").joinpath("cells").iterdir()
    return (*sorted(file.name.removesuffix(".yaml") for file in files if file.name.endswith(".yaml")), "hypercubic")


@cache
def load_cell(kind: str, dimension: int | None = None) -> Cell:
    """A built-in cell. Only `hypercubic` needs a dimension."""
    if kind not in cell_kinds():
        raise InputError(f"lattice.kind: {kind!r} is not built in; choose from {', '.join(cell_kinds())}")
    if kind == "hypercubic":
        if dimension is None or not 1 <= dimension <= MAX_DIMENSION:
            raise InputError(f"lattice.dimension: {dimension}; hypercubic needs one from 1 to {MAX_DIMENSION}")
        formula = ColourFormula(2, (1,) * dimension, (0,))
        return Cell(kind, _rows(np.eye(dimension)), _rows(np.zeros((1, dimension))), colours=formula)
    data = yaml.safe_load(resources.files("spinsweep.data").joinpath(f"cells/{kind}.yaml").read_text("utf-8"))
    if dimension not in (None, len(data["vectors"])):
        raise InputError(f"lattice.dimension: {dimension}, but {kind} has {len(data['vectors'])}; remove the key")
    colours = data["colours"]
    formula = ColourFormula(colours["count"], tuple(colours["cell"]), tuple(colours["basis"]))
    return Cell(kind, _rows(data["vectors"]), _rows(data["basis"]), colours=formula)


def custom_cell(
    vectors: Sequence[Sequence[float]],
    basis: Sequence[Sequence[float]] | None = None,
    bonds: Sequence[Sequence[Any]] | None = None,
) -> Cell:
    """A user's cell. Each bond is (from, to, offset) or (from, to, offset, coupling); None finds them by distance."""
    dimension = len(vectors)
    if not 1 <= dimension <= MAX_DIMENSION:
        raise InputError(f"lattice.cell.vectors: {dimension} vectors; give from 1 to {MAX_DIMENSION}")
    matrix = _checked_rows("vectors", vectors, dimension, 1e100)
    if np.abs(matrix).max() < 1e-100 or np.linalg.cond(matrix) > 1e6:
        raise InputError(f"lattice.cell.vectors: {matrix.tolist()} span no volume; make them independent")
    sites = np.zeros((1, dimension)) if basis is None else _checked_rows("basis", basis, dimension, MAX_REACH)
    if len(sites) > MAX_BASIS:
        raise InputError(f"lattice.cell.basis: {len(sites)} sites; give at most {MAX_BASIS}, or use a graph file")
    apart = sites[:, None] - sites
    same = np.argwhere(np.triu(np.abs(apart - np.round(apart)).max(axis=-1) < 1e-6, 1))
    if len(same):
        raise InputError(f"lattice.cell.basis: sites {same[0, 0]} and {same[0, 1]} lie on each other; move one")
    listed = None if bonds is None else _checked_bonds(bonds, dimension, len(sites))
    return Cell("custom", _rows(matrix), _rows(sites), listed)


def _rows(values: Any) -> Rows:
    return tuple(tuple(float(value) for value in row) for row in values)


def _checked_rows(key: str, values: Any, dimension: int, bound: float) -> Floats:
    try:
        rows = np.array(values, np.float64)
    except (TypeError, ValueError):
        rows = np.empty(0)
    if rows.ndim != 2 or rows.shape[1] != dimension or not rows.size or not (np.abs(rows) <= bound).all():
        raise InputError(
            f"lattice.cell.{key}: {values!r:.80}; give rows of {dimension} numbers, none beyond ±{bound:g}"
        )
    return rows


def _checked_bonds(bonds: Sequence[Sequence[Any]], dimension: int, sites: int) -> tuple[CellBond, ...]:
    if not 1 <= len(bonds) <= MAX_CELL_BONDS:
        raise InputError(
            f"lattice.cell.bonds: {len(bonds)} bonds; list 1 to {MAX_CELL_BONDS}, or omit the key for the nearest ones"
        )
    found: dict[tuple[int, int, tuple[int, ...]], CellBond] = {}
    for index, entry in enumerate(bonds):
        where = f"lattice.cell.bonds[{index}]"
        try:
            values: Sequence[Any] = [*entry, 1.0] if len(entry) == 3 else entry
            first, second, offset, weight = values
            bond = CellBond(
                operator.index(first), operator.index(second), tuple(map(operator.index, offset)), float(weight)
            )
        except (TypeError, ValueError):
            raise InputError(f"{where}: {entry!r:.80}; give two sites, a cell offset and perhaps a coupling") from None
        if not (0 <= bond.first < sites and 0 <= bond.second < sites):
            raise InputError(f"{where}: joins sites {first} and {second}; the basis numbers them from 0 to {sites - 1}")
        if len(bond.offset) != dimension or max(map(abs, bond.offset)) > MAX_REACH:
            raise InputError(f"{where}: offset {list(bond.offset)}; give {dimension} whole numbers within ±{MAX_REACH}")
        if not np.isfinite(bond.weight):
            raise InputError(f"{where}: coupling {weight}; give a finite number")
        if bond.first == bond.second and not any(bond.offset):
            raise InputError(f"{where}: joins site {first} to itself; give the offset of the other cell")
        reverse = (bond.second, bond.first, tuple(-step for step in bond.offset))
        earlier = found.setdefault(min(bond[:3], reverse), bond)
        if earlier.weight != bond.weight:
            raise InputError(f"{where}: has coupling {bond.weight:g} here and {earlier.weight:g} earlier; list it once")
    return tuple(found.values())


def _rank_lengths(lengths: Floats) -> Any:
    """0 for the shortest length, 1 for the next, and so on."""
    distinct, inverse = np.unique(lengths, return_inverse=True)
    return np.cumsum(np.diff(distinct, prepend=distinct[:1]) > TOLERANCE * distinct)[inverse]


@lru_cache(maxsize=64)
def _search_shells(cell: Cell, shells: int) -> tuple[CellBond, ...]:
    vectors, basis = np.array(cell.vectors), np.array(cell.basis)
    # A bond of length r spans at most r·|column of the inverse| cells along an axis, plus the basis' own extent.
    cells_per_length = np.linalg.norm(np.linalg.inv(vectors), axis=0)
    radius = 1.01 / cells_per_length.max() / len(basis)
    while True:
        reach = np.floor(radius * cells_per_length + np.ptp(basis, axis=0)).astype(int)
        if np.prod(2.0 * reach + 1) * len(basis) ** 2 > MAX_CANDIDATES:
            raise InputError(
                f"model.coupling: the search for {shells} shell(s) of this cell is too wide; "
                "use fewer shells, or a cell with shorter vectors and fewer sites"
            )
        offsets = reach - np.indices(tuple(2 * reach + 1)).reshape(cell.dimension, -1).T  # descending, 0 in the middle
        found = []
        for first, site in enumerate(basis):
            near = np.linalg.norm((offsets + (basis[first:, None] - site)) @ vectors, axis=-1) <= radius
            near[0, len(offsets) // 2 :] = False  # within a sublattice, each bond in one direction
            found += [CellBond(first, first + i, tuple(offsets[j].tolist())) for i, j in np.argwhere(near).tolist()]
        lengths = cell.lengths(found)
        ranks = _rank_lengths(lengths)
        if shells - 1 in ranks and lengths[ranks < shells].max() * (1 + 2 * TOLERANCE) < radius:
            order = np.argsort(ranks, kind="stable")
            return tuple(found[i]._replace(shell=int(ranks[i])) for i in order if ranks[i] < shells)
        radius *= 1.2 if found else 1.5
