"""Unit cells: the built-in ones, and their neighbour shells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import yaml

from spinsweep.arrays import Floats
from spinsweep.errors import InputError
from spinsweep.model.material import Material

MAX_DIMENSION = 8
MAX_BASIS = 256
MAX_SHELLS = 16
MAX_CELL_BONDS = 1 << 16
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
    tensor: Rows | None = None  # 3 × 3, unless it is a multiple of 1. The weight is then a third of its trace


class CellSite(NamedTuple):
    name: str = ""
    moment: float | None = None  # in Bohr magnetons
    anisotropy: Rows | None = None  # A, in +S·A·S


class Embedding(NamedTuple):
    """Where a layer or a chain lies in space: both are Cartesian, with three columns."""

    vectors: Rows
    positions: Rows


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
    sites: tuple[CellSite, ...] = ()  # one for each basis site, or none
    embedding: Embedding | None = None  # `vectors` and `basis` are then its projection
    material: Material | None = field(default=None, compare=False)  # what was read, if the cell is from a file
    warnings: tuple[str, ...] = field(default=(), compare=False)

    @property
    def dimension(self) -> int:
        return len(self.vectors)

    @property
    def is_hypercubic(self) -> bool:
        return self.kind in ("chain", "square", "cubic", "hypercubic")

    @cached_property
    def has_tensors(self) -> bool:
        return any(bond.tensor for bond in self.bonds or ())

    @property
    def cartesian(self) -> tuple[Floats, Floats]:
        """The vectors, and the positions of the basis sites."""
        if self.embedding:
            return np.array(self.embedding.vectors), np.array(self.embedding.positions)
        return np.array(self.vectors), np.array(self.basis) @ self.vectors

    @cached_property
    def neighbour_distance(self) -> float:
        """In a file, the shortest bond."""
        return float(self.lengths(self.bonds if self.material and self.bonds else _search_shells(self, 1)).min())

    @property
    def listed_shells(self) -> int:
        """How many different lengths the listed bonds have."""
        return int(_rank_lengths(self.lengths(self.bonds or ())).max(initial=-1)) + 1

    def steps(self, bonds: Sequence[CellBond]) -> Floats:
        """Each bond's displacement, in fractions of the vectors."""
        basis, offsets = np.array(self.basis), np.reshape([bond.offset for bond in bonds], (-1, self.dimension))
        return np.asarray(basis[[bond.second for bond in bonds]] + offsets - basis[[bond.first for bond in bonds]])

    def displacements(self, bonds: Sequence[CellBond]) -> Floats:
        """Cartesian, from each bond's first site to its second."""
        if not self.embedding:
            return np.asarray(self.steps(bonds) @ np.array(self.vectors))
        (vectors, positions), offsets = self.cartesian, np.reshape([b.offset for b in bonds], (-1, self.dimension))
        return np.asarray(
            offsets @ vectors + positions[[b.second for b in bonds]] - positions[[b.first for b in bonds]]
        )

    def lengths(self, bonds: Sequence[CellBond]) -> Floats:
        return np.asarray(np.linalg.norm(self.displacements(bonds), axis=1))

    def shell_bonds(self, shells: int) -> tuple[CellBond, ...]:
        """One cell's bonds, by shell. Listed bonds share one coupling, or take one for each of their lengths."""
        if not 1 <= shells <= MAX_SHELLS:
            raise InputError(f"model.coupling: {shells} neighbour shells; give from 1 to {MAX_SHELLS} couplings")
        if self.bonds is None:
            return _search_shells(self, shells)
        return self.bonds if shells == 1 else self._ranked_bonds(shells)

    def _ranked_bonds(self, shells: int) -> tuple[CellBond, ...]:
        assert self.bonds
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
        return Cell(kind, as_rows(np.eye(dimension)), as_rows(np.zeros((1, dimension))), colours=formula)
    data = yaml.safe_load(resources.files("spinsweep.data").joinpath(f"cells/{kind}.yaml").read_text("utf-8"))
    if dimension not in (None, len(data["vectors"])):
        raise InputError(f"lattice.dimension: {dimension}, but {kind} has {len(data['vectors'])}; remove the key")
    colours = data["colours"]
    formula = ColourFormula(colours["count"], tuple(colours["cell"]), tuple(colours["basis"]))
    return Cell(kind, as_rows(data["vectors"]), as_rows(data["basis"]), colours=formula)


def as_rows(values: Any) -> Rows:
    return tuple(tuple(float(value) for value in row) for row in values)


def _rank_lengths(lengths: Floats) -> Any:
    """0 for the shortest length, 1 for the next, and so on."""
    distinct, inverse = np.unique(lengths, return_inverse=True)
    return np.cumsum(np.diff(distinct, prepend=distinct[:1]) > TOLERANCE * distinct)[inverse]


@lru_cache(maxsize=64)
def _search_shells(cell: Cell, shells: int) -> tuple[CellBond, ...]:
    vectors, basis, (axes, positions) = np.array(cell.vectors), np.array(cell.basis), cell.cartesian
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
        for first, site in enumerate(positions):
            near = np.linalg.norm(offsets @ axes + (positions[first:, None] - site), axis=-1) <= radius
            near[0, len(offsets) // 2 :] = False  # within a sublattice, each bond in one direction
            found += [CellBond(first, first + i, tuple(offsets[j].tolist())) for i, j in np.argwhere(near).tolist()]
        lengths = cell.lengths(found)
        ranks = _rank_lengths(lengths)
        if shells - 1 in ranks and lengths[ranks < shells].max() * (1 + 2 * TOLERANCE) < radius:
            order = np.argsort(ranks, kind="stable")
            return tuple(found[i]._replace(shell=int(ranks[i])) for i in order if ranks[i] < shells)
        radius *= 1.2 if found else 1.5
