"""Sweeps of two-state spins on the device, 32 chains to a word. host/two_state.py is their twin."""

import math

import numpy as np

from spinsweep.sampling.chains import Conditions
from spinsweep.sampling.device.driver import Driver
from spinsweep.sampling.device.packed_neighbours import PackedNeighbours
from spinsweep.sampling.device.sparse_neighbours import SparseNeighbours
from spinsweep.sampling.device.store import Store
from spinsweep.sampling.updates import LOCAL_UPDATES, metropolis

MOST_UNIFORM_ROWS = 128  # of 128 bytes each: the 16 KiB that every adapter binds as a uniform buffer
TIE_LOOPS = 8  # generous: half a lane of a quad's 128 is tied on average, and an adapter runs several quads in step


class IntegerSweeper:
    def __init__(self, store: Store, neighbours: PackedNeighbours) -> None:
        self.store, self.neighbours, self.levels = store, neighbours, neighbours.levels
        self.with_own_spin = store.chains.update == "metropolis"
        self.classes = self.levels.count * (2 if self.with_own_spin else 1)
        self.top_planes = store.buffer(4 * 8 * store.patterns * self.classes)
        self.low_bits = store.buffer(4 * 32 * store.patterns * self.classes)
        self.drivers: dict[bool, Driver] = {}

    def configure(self, conditions: Conditions) -> None:
        store = self.store
        table = self.levels.thresholds(conditions, LOCAL_UPDATES[store.chains.update].chance_down)
        by_lane = table[store.pattern_temperatures].transpose(0, 2, 1)  # (pattern, class, lane)
        bits = (by_lane[:, :, None, :] >> np.arange(32, 40)[:, None]) & 1
        store.write(self.top_planes, np.packbits(bits.astype(bool), axis=-1, bitorder="little"))
        store.write(self.low_bits, by_lane.astype(np.uint32))
        symmetric = self.levels.is_symmetric(conditions)
        if symmetric not in self.drivers:
            self.drivers[symmetric] = self._driver(symmetric)
        self.driver = self.drivers[symmetric]

    def _driver(self, symmetric: bool) -> Driver:
        digits = [(place, shell.digits) for place, shell in zip(self.levels.places, self.levels.shells, strict=True)]
        digits += [(self.levels.count, 2)] * self.with_own_spin
        rows = self.store.patterns * self.classes
        values = self.neighbours.values | {
            "classes": self.classes,
            "class_bits": tuple((place, base, bit) for place, base in digits for bit in range((base - 1).bit_length())),
            "with_own_spin": self.with_own_spin,
            "symmetric": symmetric,
            "uniform_rows": rows if rows <= MOST_UNIFORM_ROWS and not self.store.context.is_hardware else 0,
            "one_pattern": self.store.patterns == 1,
        }
        buffers = self.neighbours.buffers | {"top_planes": self.top_planes, "low_bits": self.low_bits}
        return Driver(self.store, "thresholds", values, buffers, by_quads=True, loops=self.classes + TIE_LOOPS)

    def sweep(self, first: int, count: int) -> None:
        self.driver.sweep(first, count)


class RealSweeper:
    def __init__(self, store: Store) -> None:
        self.store, chains = store, store.chains
        self.neighbours = SparseNeighbours(store, with_couplings=True)
        self.rates = store.buffer(4 * 32 * store.patterns)
        samples_in_word = min(len(chains.samples), 2 + 30 // (chains.replicas * chains.temperatures))
        self.sweep = Driver(
            store,
            "two_state",
            {"damping": metropolis.DAMPING},
            self.neighbours.buffers | {"rates": self.rates},
            by_quads=False,
            loops=samples_in_word * (chains.model.geometry.max_degree + 2),
        ).sweep

    def configure(self, conditions: Conditions) -> None:
        self.neighbours.set_field(conditions.field)
        rates = np.minimum(2 * conditions.betas / math.log(2), 1e30)
        self.store.write(self.rates, rates[self.store.pattern_temperatures].astype(np.float32))
