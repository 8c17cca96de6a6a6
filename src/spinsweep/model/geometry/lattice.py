"""Lattices: a unit cell repeated along each axis."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spinsweep.arrays import Floats
from spinsweep.errors import InputError
from spinsweep.model.geometry.bonds import Bonds, Sites
from spinsweep.model.geometry.cell import Cell, CellBond, load_cell
from spinsweep.model.geometry.colouring import check_colours, signs_of
from spinsweep.model.geometry.custom_cell import custom_cell
from spinsweep.model.geometry.tiling import Tile, find_tile
from spinsweep.model.hashing import content_hash

__all__ = ["Cell", "Lattice", "custom_cell", "load_cell"]


@dataclass(frozen=True)
class Lattice:
    """Cheap to make at any size: arrays over sites and bonds are built on first use.

    Sites are in C order over (cell..., sublattice). Bonds are in the order of `cell_bonds`, and then of the cell that
    they start in, so on a hypercubic torus bond `axis * sites + site` leads from `site` one step along `axis`.
    """

    cell: Cell
    shape: tuple[int, ...]
    periodic: tuple[bool, ...]
    shells: int = 1
    fields = None  # only a graph has these
    offset = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", tuple(map(int, self.shape)))
        object.__setattr__(self, "periodic", tuple(map(bool, self.periodic)))
        needs = f"the {self.cell.kind} lattice needs {self.dimension}"
        if len(self.shape) != self.dimension or min(self.shape) < 1:
            raise InputError(f"lattice.sizes: {list(self.shape)}; {needs} side(s) of at least 1")
        if len(self.periodic) != self.dimension:
            raise InputError(f"lattice.boundary: {len(self.periodic)} values; {needs}, or one for all axes")
        self.cell.shell_bonds(self.shells)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lattice, (self.cell, self.shape, self.periodic, self.shells)  # without the cached arrays

    @property
    def dimension(self) -> int:
        return self.cell.dimension

    @property
    def basis_size(self) -> int:
        return len(self.cell.basis)

    @property
    def sites(self) -> int:
        return math.prod(self.shape) * self.basis_size

    @cached_property
    def identity(self) -> str:
        """Names, moments, tensors and heights count only where the cell has them."""
        cell, listed = self.cell, self.cell.shell_bonds(self.shells)
        bonds = [(b.first, b.second, *b.offset, b.weight, b.shell) for b in listed]
        further: list[Any] = [*(cell.embedding or ())]
        if cell.has_tensors:
            further.append([bond.tensor or np.zeros((3, 3)) for bond in listed])
        for name, moment, anisotropy in cell.sites:
            further += [list(name.encode()), () if moment is None else moment, anisotropy or ()]
        return content_hash(cell.vectors, cell.basis, bonds, self.shape, self.periodic, *further)

    @cached_property
    def vectors(self) -> Floats:
        """The cell's vectors as rows, scaled so that nearest neighbours are 1 apart."""
        return np.asarray(np.array(self.cell.vectors) / self.cell.neighbour_distance)

    @cached_property
    def reciprocal(self) -> Floats:
        """Rows b, with a_i · b_j = 2π δ_ij."""
        return np.asarray(2 * np.pi * np.linalg.inv(self.vectors).T)

    @property
    def volume(self) -> float:
        """Of the whole lattice."""
        return abs(float(np.linalg.det(self.vectors))) * math.prod(self.shape)

    @cached_property
    def fractional(self) -> Floats:
        cells = np.indices(self.shape).reshape(self.dimension, -1).T
        return np.asarray(cells[:, None, :] + np.array(self.cell.basis)).reshape(-1, self.dimension)

    @cached_property
    def positions(self) -> Floats:
        return self.fractional @ self.vectors

    @property
    def positions_in_space(self) -> Floats:
        """As `positions`, but with three columns for a layer or a chain that has heights."""
        if not self.cell.embedding:
            return self.positions
        vectors, basis = self.cell.cartesian
        cells = np.indices(self.shape).reshape(self.dimension, -1).T
        return np.asarray((cells @ vectors)[:, None] + basis).reshape(-1, 3) / self.cell.neighbour_distance

    @cached_property
    def copies(self) -> tuple[int, ...]:
        """Of each of the cell's bonds: 0 if it does not fit this shape, or wraps around onto its own site."""
        return tuple(0 if self._is_loop(bond) else self._copies(bond) for bond in self.cell.shell_bonds(self.shells))

    @cached_property
    def cell_bonds(self) -> tuple[CellBond, ...]:
        """Those that have copies."""
        return tuple(compress(self.cell.shell_bonds(self.shells), self.copies))

    @cached_property
    def bond_count(self) -> int:
        return sum(self.copies)

    @cached_property
    def loops(self) -> tuple[int, ...]:
        """Which of the cell's bonds wrap around onto their own site."""
        return tuple(k for k, bond in enumerate(self.cell.shell_bonds(self.shells)) if self._is_loop(bond))

    @cached_property
    def loop_weights(self) -> tuple[float, ...]:
        """For each shell, the total weight of the bonds that wrap around onto their own site."""
        loops = list(filter(self._is_loop, self.cell.shell_bonds(self.shells)))
        return tuple(
            math.fsum(bond.weight * self._copies(bond) for bond in loops if bond.shell == shell)
            for shell in range(self.shells)
        )

    @cached_property
    def bonds(self) -> Bonds:
        if self.sites >= 2**31:
            raise InputError(f"lattice.sizes: {list(self.shape)} has {self.sites:,} sites; use fewer than 2^31")
        first, second = np.empty((2, self.bond_count), np.int32)
        copies = list(filter(None, self.copies))
        for bond, count, end in zip(self.cell_bonds, copies, np.cumsum(copies), strict=True):
            first[end - count : end], second[end - count : end] = self._ends(bond)
        weight = np.repeat(np.array([bond.weight for bond in self.cell_bonds], np.float64), copies)
        return Bonds(first, second, weight, np.repeat(np.array([b.shell for b in self.cell_bonds], np.int8), copies))

    @cached_property
    def bond_vectors(self) -> Floats:
        """From each bond's first site to its second, Cartesian, not wrapped."""
        copies = list(filter(None, self.copies))
        return np.repeat(self.cell.steps(self.cell_bonds) @ self.vectors, copies, axis=0)

    @cached_property
    def max_degree(self) -> int:
        # Only the distance to an open face matters, and only up to the longest bond.
        reach = np.abs([(0,) * self.dimension, *(bond.offset for bond in self.cell_bonds)]).max(axis=0).tolist()
        places = [
            np.zeros(1, int) if wraps else np.array([steps]) if side > 2 * steps else np.arange(side)
            for side, wraps, steps in zip(self.shape, self.periodic, reach, strict=True)
        ]
        degrees = np.zeros((self.basis_size, *map(len, places)), int)
        links = Counter((bond.first, bond.offset, 1) for bond in self.cell_bonds)
        links += Counter((bond.second, bond.offset, -1) for bond in self.cell_bonds)
        for (sublattice, offset, sign), count in links.items():
            axes = zip(places, offset, self.shape, self.periodic, strict=True)
            inside = [wraps | ((x + sign * step >= 0) & (x + sign * step < side)) for x, step, side, wraps in axes]
            degrees[sublattice][np.ix_(*inside)] += count
        return int(degrees.max())

    @property
    def is_checkerboard(self) -> bool:
        """Whether the colours are (sum of coordinates) mod 2, and the neighbours one step along each axis."""
        even_torus = all(self.periodic) and not any(side % 2 for side in self.shape)
        return self.cell.is_hypercubic and self.dimension >= 2 and self.shells == 1 and even_torus

    @cached_property
    def colours(self) -> Sites:
        return check_colours(find_tile(self.cell, self.cell_bonds, self.shape, self.periodic).spread(), self.bonds)

    @property
    def is_bipartite(self) -> bool:
        """By the bonds of the first shell."""
        return self._first_shell_tile.colour_count <= 2

    @cached_property
    def sublattice_signs(self) -> NDArray[np.int8] | None:
        if not self.is_bipartite:
            return None
        colours = self._first_shell_tile.spread()
        return signs_of(colours != colours[0])

    @cached_property
    def _first_shell_tile(self) -> Tile:
        return find_tile(self.cell, [bond for bond in self.cell_bonds if bond.shell == 0], self.shape, self.periodic)

    def _axes(self, bond: CellBond) -> "zip[tuple[int, bool, int]]":
        return zip(self.shape, self.periodic, bond.offset, strict=True)

    def _copies(self, bond: CellBond) -> int:
        return math.prod(side if wraps else max(0, side - abs(step)) for side, wraps, step in self._axes(bond))

    def _is_loop(self, bond: CellBond) -> bool:
        returns = all(step % side == 0 if wraps else step == 0 for side, wraps, step in self._axes(bond))
        return returns and bond.first == bond.second

    def _ends(self, bond: CellBond) -> tuple[Sites, Sites]:
        first, second = np.array([[bond.first], [bond.second]], np.int32)
        stride = self.sites
        for side, wraps, step in self._axes(bond):
            stride //= side
            start, stop = (0, side) if wraps else (max(0, -step), side - max(0, step))
            cells = np.arange(start, stop, dtype=np.int32)
            first = np.add.outer(first, cells * stride).ravel()
            second = np.add.outer(second, (cells + step) % side * stride).ravel()
        return first, second
