"""Sweeps of two-state spins on the device, 32 chains to a word. host/two_state.py is their twin."""

import math
from types import ModuleType

import numpy as np

from spinsweep.sampling.device.bit_logic import class_logic
from spinsweep.sampling.device.counted_neighbours import CountedNeighbours, is_worth_counting
from spinsweep.sampling.device.dispatcher import SweepDispatcher
from spinsweep.sampling.device.packed_neighbours import packed_neighbours
from spinsweep.sampling.device.sparse_neighbours import SparseNeighbours
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics import Conditions
from spinsweep.sampling.numerics.few_weights import MOST_SIZES
from spinsweep.updates import metropolis

MOST_UNIFORM_ROWS = 128  # of 128 bytes each: the 16 KiB that every adapter binds as a uniform buffer
MOST_UNROLLED_CLASSES = 50  # with more, a loop compiles in far less time
TIE_LOOPS = 8  # generous: half a lane of a quad's 128 is tied on average, and an adapter runs several quads in step


class MultiSpinSweeper:
    def __init__(self, rules: ModuleType, device: DeviceState) -> None:
        self.rules, neighbours = rules, packed_neighbours(device)
        assert neighbours
        self.device, self.neighbours, self.field_classes = device, neighbours, neighbours.field_classes
        self.with_own_spin = device.chains.update == "metropolis"
        self.classes = self.field_classes.count * (2 if self.with_own_spin else 1)
        self.top_planes = device.buffer(4 * 8 * device.patterns * self.classes)
        self.low_bits = device.buffer(4 * 32 * device.patterns * self.classes)
        self.dispatchers: dict[bool, SweepDispatcher] = {}

    def configure(self, conditions: Conditions) -> None:
        device, symmetric = self.device, self.field_classes.is_symmetric(conditions)
        table = self.field_classes.thresholds(conditions, self.rules.chance_down)
        table = table[:, : self.classes // 2] if symmetric else table
        by_lane = table[device.pattern_temperatures].transpose(0, 2, 1)  # (pattern, class, lane)
        bits = (by_lane[:, None] >> np.arange(32, 40)[:, None, None]) & 1
        device.write(self.top_planes, np.packbits(bits.astype(bool), axis=-1, bitorder="little"))
        device.write(self.low_bits, by_lane.astype(np.uint32))
        if symmetric not in self.dispatchers:
            self.dispatchers[symmetric] = self._dispatcher(symmetric)
        self.dispatcher = self.dispatchers[symmetric]
        self.dispatcher.configure(conditions)

    def _dispatcher(self, symmetric: bool) -> SweepDispatcher:
        rows = self.device.patterns * self.classes
        values = self.neighbours.values | {
            "logic": class_logic(self.field_classes, self.with_own_spin, symmetric),
            "most_unrolled": MOST_UNROLLED_CLASSES,
            "with_own_spin": self.with_own_spin,
            "uniform_rows": rows if rows <= MOST_UNIFORM_ROWS and not self.device.context.is_hardware else 0,
            "one_pattern": self.device.patterns == 1,
        }
        buffers = self.neighbours.buffers | {"top_planes": self.top_planes, "low_bits": self.low_bits}
        loops = self.classes + TIE_LOOPS
        return SweepDispatcher(self.device, "multi_spin", values, buffers, by_quads=True, loops=loops, in_blocks=True)

    def sweep(self, first: int, count: int) -> None:
        self.dispatcher.sweep(first, count)


class Float32Sweeper:
    def __init__(self, device: DeviceState) -> None:
        self.device, chains = device, device.chains
        self.neighbours = (
            CountedNeighbours(device) if is_worth_counting(chains) else SparseNeighbours(device, with_couplings=True)
        )
        self.rates = device.buffer(4 * 32 * device.patterns)
        samples_in_word = min(len(chains.samples), 2 + 30 // (chains.replicas * chains.temperatures))
        self.dispatcher = SweepDispatcher(
            device,
            "two_state",
            {"damping": metropolis.DAMPING, **self.neighbours.values},
            self.neighbours.buffers | {"rates": self.rates},
            by_quads=False,
            loops=samples_in_word * (chains.model.geometry.max_degree + 2) + 3 * MOST_SIZES,
            in_blocks=True,
        )
        self.sweep = self.dispatcher.sweep
        self._betas = np.zeros(0)

    def reweigh(self, couplings_too: bool) -> None:
        """Takes the chains' new sample. `configure` must follow."""
        assert isinstance(self.neighbours, SparseNeighbours)
        self.neighbours.reweigh(couplings_too)

    def configure(self, conditions: Conditions) -> None:
        self.dispatcher.configure(conditions)
        self.neighbours.set_field(conditions.field)
        if not np.array_equal(conditions.betas, self._betas):
            self._betas = conditions.betas.copy()
            rates = np.minimum(2 * conditions.betas / math.log(2), 1e30)
            self.device.write(self.rates, rates[self.device.pattern_temperatures].astype(np.float32))
