"""Where each site lies in memory: colour by colour, each colour padded to whole quads of four slots."""

import math
from functools import cached_property

import numpy as np

from spinsweep.arrays import Integers, ceil_div
from spinsweep.model import Geometry, Lattice


class Layout:
    """A folded layout holds 1/32 of the rows: strip k of the lattice lies in lane k."""

    def __init__(self, geometry: Geometry, folded: bool) -> None:
        self.geometry = geometry
        self.folded = folded
        self.torus: tuple[int, ...] | None = None  # the shape, where a formula gives neighbours and slots
        if isinstance(geometry, Lattice) and geometry.is_checkerboard and geometry.shape[-1] % 8 == 0:
            self.torus = (geometry.shape[0] // (32 if folded else 1), *geometry.shape[1:])
            quads = [int(np.prod(self.torus)) // 8] * 2
        else:
            quads = (ceil_div(np.bincount(geometry.colours), 4)).tolist()
        self.colour_quads = [0, *np.cumsum(quads).tolist()]  # where each colour starts, and the last ends
        self.quads: int = self.colour_quads[-1]
        self.slots = 4 * self.quads

    @property
    def colours(self) -> int:
        return len(self.colour_quads) - 1

    @property
    def quad_strides(self) -> tuple[int, ...]:
        """From a quad to the next along each axis of a torus but the last."""
        torus = self.torus or ()
        return tuple(math.prod(torus[axis + 1 :]) // 8 for axis in range(len(torus) - 1))

    @cached_property
    def slot_of_site(self) -> Integers:
        """When folded, lane * slots + slot."""
        colours = self.geometry.colours.astype(np.int64)
        if self.torus:
            return self.slots_on_torus(np.arange(len(colours)), colours)
        order = np.argsort(colours, kind="stable")
        sizes = np.bincount(colours)
        padding = 4 * np.array(self.colour_quads[:-1]) - (np.cumsum(sizes) - sizes)
        slots = np.empty_like(order)
        slots[order] = np.arange(len(order)) + padding[colours[order]]
        return slots

    def slots_on_torus(self, sites: Integers, colours: Integers) -> Integers:
        lane, site = np.divmod(sites, self.slots)
        return np.asarray(lane * self.slots + colours * (self.slots // 2) + site // 2)

    @cached_property
    def site_of_slot(self) -> Integers:
        """-1 in the padding."""
        sites = np.full(self.slots * (32 if self.folded else 1), -1)
        sites[self.slot_of_site] = np.arange(self.geometry.sites)
        return sites

    @cached_property
    def links(self) -> tuple[Integers, Integers, Integers]:
        """Each bond from both ends, sorted by slot: the site, its neighbour and the bond's index."""
        bonds = self.geometry.bonds
        site = np.concatenate([bonds.first, bonds.second]).astype(np.int64)
        neighbour = np.concatenate([bonds.second, bonds.first]).astype(np.int64)
        order = np.argsort(self.slot_of_site[site], kind="stable")
        return site[order], neighbour[order], order % max(1, len(bonds.first))
