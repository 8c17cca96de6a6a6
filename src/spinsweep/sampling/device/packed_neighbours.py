"""The links of two-state spins in multi-spin coding, as shaders/sampling/neighbours/packed.wgsl reads them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Integers
from spinsweep.gpu import Buffer
from spinsweep.sampling.device.link_table import MISSING, REVERSED, links_by_slot, upload_links
from spinsweep.sampling.device.packed_disorder import draw_lanes
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics import RandomStream
from spinsweep.sampling.numerics.field_classes import LocalFieldClasses


class ShellLinks(NamedTuple):
    degree: int
    gaps: bool
    first_link: int


class PackedNeighbours:
    """Every slot has the same number of links, which multi-spin coding keeps small."""

    def __init__(self, device: DeviceState, field_classes: LocalFieldClasses) -> None:
        self.device, self.field_classes, disorder, torus = (
            device,
            field_classes,
            device.chains.disorder,
            device.layout.torus,
        )
        self.shells: list[ShellLinks] = []
        self.degree = 0
        for shell in field_classes.shells:
            self.shells.append(ShellLinks(shell.degree, shell.gaps, self.degree))
            self.degree += shell.degree
        values, links = ({}, None) if torus else upload_links(device, self._table())
        self.buffers: dict[str, Buffer | None] = {"links": links}
        if disorder and disorder.bonds == "bimodal":
            self.buffers["signs"] = draw_lanes(device, RandomStream.BOND_SIGNS, disorder.p, self._links[1])
        if disorder and disorder.vacancies:
            ends = np.broadcast_arrays(device.layout.site_of_slot, self._links[0])
            self.buffers["cut"] = draw_lanes(device, RandomStream.VACANCIES, disorder.vacancies, *ends)
        self.values: dict[str, object] = {
            **values,
            "shells": tuple(self.shells),
            "degree": self.degree,
            "signed": field_classes.signed,
            "bimodal": "signs" in self.buffers,
        }

    @cached_property
    def _links(self) -> tuple[Integers, Integers]:
        """The neighbouring site and the bond, each (link, slot), or -1."""
        layout = self.device.layout
        if layout.torus:
            return _torus_links(layout.torus, layout.site_of_slot)
        shell_of_link = layout.geometry.bonds.shell[layout.links[2]]
        shells = [
            links_by_slot(layout, np.flatnonzero(shell_of_link == s.index), s.degree) for s in self.field_classes.shells
        ]
        neighbours, bonds = np.concatenate(shells, axis=1)
        return neighbours, bonds

    def _table(self) -> Integers:
        neighbours, bonds = self._links
        table = np.where(bonds < 0, MISSING, self.device.layout.slot_of_site[neighbours])
        if self.field_classes.signed:
            couplings = np.repeat(
                [s.coupling for s in self.field_classes.shells], [s.degree for s in self.field_classes.shells]
            )
            table[self.device.chains.model.couplings[bonds] != couplings[:, None]] |= REVERSED
        return np.asarray(table, np.uint32)


def packed_neighbours(device: DeviceState) -> PackedNeighbours | None:
    """The one set of a device's chains, if they are multi-spin coded."""
    if device.chains.field_classes and "neighbours" not in device.shared:
        device.shared["neighbours"] = PackedNeighbours(device, device.chains.field_classes)
    return device.shared.get("neighbours")


def _torus_links(shape: tuple[int, ...], sites: Integers) -> tuple[Integers, Integers]:
    """In the order of torus.wgsl. Bond `axis × N + site` leads from a site one step up that axis."""
    grid = np.arange(len(sites)).reshape(shape)
    links = np.empty((2, len(shape), 2, len(sites)), np.int64)
    for axis in range(len(shape)):
        up, down = (np.roll(grid, step, axis).ravel()[sites] for step in (-1, 1))
        links[:, axis] = (up, down), (axis * len(sites) + sites, axis * len(sites) + down)
    odd = sites % 2 == 1
    links[:, -1, :, odd] = links[:, -1, ::-1, odd]
    neighbours, bonds = links.reshape(2, -1, len(sites))
    return neighbours, bonds
