"""Colourings of lattices, as a small tile that repeats; their cost does not grow with the lattice."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Integers
from spinsweep.model.geometry.bonds import Bonds, Sites
from spinsweep.model.geometry.cell import Cell, CellBond
from spinsweep.model.geometry.colouring import greedy_colours

MAX_TILE_SITES = 1024  # larger tiles are tried only while no smaller one works


class Axis(NamedTuple):
    """Along an axis the first `period` layers of the tile repeat, and then `seam` more layers close the ring."""

    side: int
    periodic: bool
    period: int
    seam: int

    def layers(self) -> Integers:
        """The tile's layer for each cell."""
        repeated = np.arange(self.side - self.seam) % self.period
        return np.concatenate([repeated, self.period + np.arange(self.seam)])

    def shortened(self, reach: int) -> "Axis":
        """An axis with fewer repeats, on which the same layers meet."""
        spare = max(0, (self.side - self.seam - 2 * reach) // self.period - 2)
        return self._replace(side=self.side - spare * self.period)

    def meetings(self, step: int) -> Integers:
        """The distinct pairs of layers that lie `step` cells apart, shape (2, pairs)."""
        axis = self.shortened(abs(step))
        layers, source = axis.layers(), np.arange(axis.side)
        if not self.periodic:
            source = source[(source + step >= 0) & (source + step < axis.side)]
        return np.unique([layers[source], layers[(source + step) % axis.side]], axis=1)


class Tile(NamedTuple):
    axes: tuple[Axis, ...]
    colours: Sites  # (layer..., sublattice)

    @property
    def colour_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.colours.ravel())))

    def spread(self) -> Sites:
        """The colour of every site."""
        return self.colours[np.ix_(*(axis.layers() for axis in self.axes))].ravel()


def find_tile(cell: Cell, bonds: Sequence[CellBond], shape: Sequence[int], periodic: Sequence[bool]) -> Tile:
    """The tile with the fewest colours found. `bonds` are those that the lattice really has, without self loops."""
    best = None if any(bond.shell for bond in bonds) else _formula_tile(cell, shape, periodic)
    # A formula has the fewest colours, unless a side of 1 takes bonds away.
    if best is not None and (best.colour_count <= 2 or min(shape) > 1):
        return best
    for axes in _candidates(bonds, shape, periodic):
        layout = (*(axis.period + axis.seam for axis in axes), len(cell.basis))
        if best is not None and math.prod(layout) > MAX_TILE_SITES:
            continue
        folded = _fold(bonds, axes, layout)
        if not (folded.first == folded.second).any():
            tile = Tile(axes, greedy_colours(math.prod(layout), folded).reshape(layout))
            if best is None or tile.colour_count < best.colour_count:
                best = tile
            if best.colour_count <= 2:
                break
    assert best is not None  # a period longer than every bond always works
    return best


def _axis(side: int, periodic: bool, period: int, seam_periods: int = 0) -> Axis:
    seam = side % period + seam_periods * period if periodic and side % period else 0
    return Axis(side, periodic, side, 0) if period + seam >= side else Axis(side, periodic, period, seam)


def _formula_tile(cell: Cell, shape: Sequence[int], periodic: Sequence[bool]) -> Tile | None:
    if cell.colours is None:
        return None
    count, slopes, basis = cell.colours
    sides = list(zip(shape, periodic, slopes, strict=True))
    axes = tuple(_axis(side, wraps, count if slope else 1) for side, wraps, slope in sides)
    if cell.is_hypercubic:
        # An odd ring is coloured 0, 1, 0, 1, ..., 2, and a product of rings by the sum of their colours mod 3.
        count += any(wraps and side % 2 and side > 1 for side, wraps, _ in sides)
    elif any(wraps and side * slope % count for side, wraps, slope in sides):
        return None
    layers = np.indices([axis.period + axis.seam for axis in axes])
    return Tile(axes, ((np.tensordot(slopes, layers, 1)[..., None] + basis) % count).astype(np.int32))


def _candidates(bonds: Sequence[CellBond], shape: Sequence[int], periodic: Sequence[bool]) -> list[tuple[Axis, ...]]:
    reaches = [max((abs(bond.offset[i]) for bond in bonds), default=0) for i in range(len(shape))]
    sides = list(zip(shape, periodic, reaches, strict=True))
    options = [tuple(_axis(side, wraps, reach + 1) for side, wraps, reach in sides)]
    for seam_periods in range(3):
        for period in range(1, 2 * max(reaches) + 5):
            options.append(tuple(_axis(side, wraps, period, seam_periods) for side, wraps, _ in sides))
    options.append(tuple(_axis(side, wraps, side) for side, wraps, _ in sides))
    return list(dict.fromkeys(options))


def _fold(bonds: Sequence[CellBond], axes: Sequence[Axis], layout: Sequence[int]) -> Bonds:
    """The bonds between the tile's sites: any colouring of these colours the lattice."""
    meetings = [{step: axis.meetings(step) for step in {b.offset[i] for b in bonds}} for i, axis in enumerate(axes)]
    pairs: list[Integers] = [np.zeros((2, 0), np.int64)]
    for bond in bonds:
        ends = np.zeros((2, 1), np.int64)
        for size, by_step, step in zip(layout, meetings, bond.offset, strict=False):
            ends = (ends[:, :, None] * size + by_step[step][:, None, :]).reshape(2, -1)
        pairs.append(ends * layout[-1] + np.array([[bond.first], [bond.second]]))
    first, second = np.concatenate(pairs, axis=1)
    return Bonds.in_one_shell(first, second, np.ones(len(first)))
