"""Swendsen-Wang on the device: label each tile, join them, pin in a field, renew. host/clusters.py is its twin."""

from functools import cached_property

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.gpu import Bound, Buffer
from spinsweep.gpu.buffers import round_up
from spinsweep.sampling.device.boltzmann import DeviceWeights
from spinsweep.sampling.device.state import GROUP, NONE, DeviceState, groups_for
from spinsweep.sampling.device.tiles import Tiles
from spinsweep.sampling.numerics import Conditions, RandomStream
from spinsweep.updates.swendsen_wang import style_of

ITEMS_AT_ONCE = 30 << 20  # sites or outer bonds, over the chains that are labelled together
REFLECTING, LABELLING = 1, 2  # as in tiles.wgsl


class ClusterSweeper:
    def __init__(self, device: DeviceState) -> None:
        self.device, self.style, chains = device, style_of(device.kind), device.chains
        self.rates, tiles = DeviceWeights(device), Tiles(device.layout, device.context, device.kind.bits == 32)
        self.tiles, self.outer_bonds = tiles.count, len(tiles.outer_bonds)
        fours = ITEMS_AT_ONCE // max(chains.model.sites, round_up(self.outer_bonds, GROUP)) // 4
        self.at_once = min(chains.count, 4 * fours or 1)
        self._joined = 1 + GROUP * min(4, self.at_once)
        sizes = np.abs(chains.sample.couplings)
        self._alike = bool(((sizes == abs(device.exchange.strength)) | (sizes == 0)).all())
        self.prepared = device.buffer(16 * self.at_once)
        self.projected = device.buffer(16 * ceil_div(self.at_once, 4) * chains.model.sites * (device.kind.bits == 32))
        self.labels = device.buffer(4 * self.at_once * chains.model.sites)
        couplings = device.upload(chains.sample.couplings.astype(np.float32))
        self.label_tiles = self._bind(
            "tiles",
            {"tile": tiles.size, "queue": tiles.queue},
            members=device.upload(tiles.members),
            inner_bonds=device.upload(tiles.inner_bonds),
            couplings=couplings,
        )
        self.borders: Bound | None = None
        self.flatten: Bound | None = None
        if self.outer_bonds:
            joined = device.buffer(4 * self._joined * ceil_div(self.at_once, 4) * groups_for(self.outer_bonds))
            tables = {"outer_bonds": device.upload(tiles.outer_bonds), "couplings": couplings, "joined": joined}
            self.borders, self.flatten = (self._bind(name, {}, **tables) for name in ("borders", "flatten"))
        self.renew = None if device.kind.bits == 32 else self._bind("renew", {})
        self.field: float | None = None

    def _bind(self, name: str, values: dict[str, int], **buffers: Buffer) -> Bound:
        shared = {
            "boltzmann": self.rates.buffer,
            "labels": self.labels,
            "prepared": self.prepared,
            "projected": self.projected,
        }
        common = {
            "style": self.style.shader,
            "writes_spins": name == ("tiles" if self.device.kind.bits == 32 else "renew"),
            "writes_labels": name != "renew",
            "joined": self._joined,
            "one_sample": self.device.have_one_sample(4),
            "alike": self._alike,
        }
        return self.device.bind(f"updates/swendsen_wang/{name}", common | values, **shared, **buffers)

    @cached_property
    def _fields(self) -> Buffer:
        return self.device.buffer(4 * self.device.chains.sample.fields.size)

    @cached_property
    def _pin(self) -> Bound:
        return self._bind("pins", {"alike": False}, fields=self._fields)

    def configure(self, conditions: Conditions) -> None:
        self.rates.configure(conditions)
        if conditions.field != self.field:
            own = self.device.chains.sample.fields
            self.field, self.pins = conditions.field, bool(conditions.field or own.any())
            if self.pins:
                self.device.write_fields(self._fields, own, conditions.field, by_slot=False)

    def sweep(self, first: int, count: int) -> None:
        chains, dispatch = self.device.chains, self.device.stream.dispatch
        key, sites = chains.key(RandomStream.CLUSTER, first), chains.model.sites
        for start in range(0, chains.count, self.at_once):
            held = min(self.at_once, chains.count - start)
            fours, words = (ceil_div(start + held, size) - start // size for size in (4, chains.lanes))
            outer_groups, reflecting = fours * groups_for(self.outer_bonds), 0
            for step in range(first, first + count):
                params = (*key, step & NONE, start, held, fours)
                dispatch(self.label_tiles, fours * self.tiles, (*params, self.tiles, reflecting | LABELLING))
                if self.borders:
                    dispatch(self.borders, outer_groups, (*params, self.outer_bonds))
                if self.pins:
                    dispatch(self._pin, groups_for(fours * sites), params)
                if self.flatten:
                    dispatch(self.flatten, outer_groups, (*params, self.outer_bonds))
                if self.renew:
                    dispatch(self.renew, groups_for(words * sites), (*params, words))
                else:
                    reflecting = REFLECTING
            if reflecting:
                params = (*key, (first + count) & NONE, start, held, fours)
                dispatch(self.label_tiles, fours * self.tiles, (*params, self.tiles, REFLECTING))
