"""Multicanonical walkers on the device. host/multicanonical.py is their twin, and documents the methods."""

import numpy as np

from spinsweep.arrays import Array, Integers, Words, ceil_div
from spinsweep.errors import InputError
from spinsweep.gpu import Context
from spinsweep.gpu.buffers import round_up
from spinsweep.gpu.philox import round_keys
from spinsweep.sampling.device.dispatchers import LOOP_LIMIT
from spinsweep.sampling.device.measurer import DeviceMeasurer
from spinsweep.sampling.device.state import NONE, DeviceState, groups_for
from spinsweep.sampling.numerics import Conditions, Key, RandomStream
from spinsweep.sampling.numerics.boltzmann import powers
from spinsweep.sampling.numerics.walk_tables import WalkTables
from spinsweep.sampling.numerics.walk_weights import WalkWeights

MOST_TABULATED_GAPS = 64
MOST_PICKED_GAPS = 16
MOST_UNROLLED_LINKS = 8
LONE_WALKERS = 8  # in a workgroup, where each has one invocation
MOST_STEPS = 1 << 14  # of a dispatch
SPARE_BYTES = 64  # of workgroup memory, beside the spins


def walks_together(context: Context) -> bool:
    """Whether a workgroup shares a walker's steps. Barriers are slow on llvmpipe, so there an invocation has one."""
    return context.is_hardware


class DeviceWalkers:
    def __init__(self, device: DeviceState, tables: WalkTables) -> None:
        self.device, self.tables, self.walkers = device, tables, device.chains.count
        context, blocks, quads = device.context, tables.blocks, device.layout.quads
        self.held, self.energies = device.buffer(4 * self.walkers * quads), device.buffer(4 * self.walkers)
        self.counters, self.drifts = device.buffer(16 * self.walkers), device.buffer(32 * tables.cells)
        self.weights, self.round_keys = device.buffer(16 * tables.cells), device.buffer(80)
        self.key: Key | None = None

        degrees = {len(block.neighbours) for block in blocks}
        degree = max(degrees) if len(degrees) == 1 and max(degrees) <= MOST_UNROLLED_LINKS else 0
        couplings = np.unique(np.concatenate([block.couplings.ravel() for block in blocks]))
        is_tabulated = tables.largest_gap < MOST_TABULATED_GAPS
        together = walks_together(context)
        values = {
            "one_key": True,
            "together": together,
            "width": round_up(tables.block_quads, 32) if together else LONE_WALKERS,
            "block_quads": tables.block_quads,
            "resident": round_up(quads, 256)
            * (together and 4 * round_up(quads, 256) + SPARE_BYTES <= context.max_workgroup_bytes),
            "degree": degree,
            "coupling": int(couplings[0]) if len(couplings) == 1 else None,
            "has_site_terms": bool(tables.on_site.any()),
            "gaps": tables.largest_gap + 1 if is_tabulated else 0,
            "picks_chances": not together and tables.largest_gap < MOST_PICKED_GAPS,
            "headroom": tables.headroom,
            "spin_values": tuple(map(int, tables.kind.values)),
        }
        links, self.site_terms = _links(tables, with_couplings=len(couplings) > 1)
        self.kernel = device.bind(
            "multicanonical/walk",
            values,
            held=self.held,
            energies=self.energies,
            counters=self.counters,
            drifts=self.drifts,
            weights=self.weights,
            round_keys=self.round_keys,
            links=device.upload(links),
            numbers=device.upload(_numbers(tables, is_tabulated)),
        )
        self.pack = device.bind("multicanonical/pack", values, held=self.held)
        self.groups = self.walkers if together else ceil_div(self.walkers, LONE_WALKERS)
        loops = 8 + (1 if together else tables.block_quads) * (3 + (0 if degree else max(degrees)))
        if loops > LOOP_LIMIT and not context.is_hardware:
            raise InputError(
                f"a site has {max(degrees):,} neighbours, more than {context.name} can loop over; "
                "use a GPU, or --device numpy"
            )
        self.most_steps = max(1, MOST_STEPS * 8 // (8 + max(degrees)) if context.is_hardware else LOOP_LIMIT // loops)

    def configure(self, conditions: Conditions) -> None:
        """Walkers have weights instead."""

    def place(self, held: Array, counters: Integers) -> None:
        self.device.write(self.held, held)
        self.device.write(self.energies, self.tables.energies(held).astype(np.uint32))
        self.write_counters(counters)

    def weigh(self, weights: WalkWeights, *, learns: bool) -> None:
        tables, costs = self.tables, weights.costs
        self.device.write(
            self.weights, np.stack([costs & NONE, costs >> 32, weights.slopes, weights.rungs], axis=1).astype(np.uint32)
        )
        sizes = (len(tables.blocks), self.site_terms, tables.cells, tables.shift, tables.tile, tables.rung)
        self.params = (*sizes, tables.extra_bits, tables.drift_shift, *weights.ends.tolist(), learns)

    def sweep(self, first: int, count: int) -> None:
        device, blocks = self.device, len(self.tables.blocks)
        if (key := device.chains.key(RandomStream.SWEEP, first)) != self.key:
            self.key = key
            device.write(self.round_keys, round_keys(key))
        for step in range(0, count * blocks, self.most_steps):
            start = ((first + step // blocks) & NONE, step % blocks, min(self.most_steps, count * blocks - step))
            device.stream.dispatch(self.kernel, self.groups, (*start, *self.params))
        device.stream.dispatch(self.pack, groups_for(device.chains.words * device.layout.quads))

    def read_counters(self) -> Integers:
        return self.device.read(self.counters, np.uint32, (self.walkers, 4)).astype(np.int64)

    def write_counters(self, counters: Integers) -> None:
        self.device.write(self.counters, counters.astype(np.uint32))

    def take_drifts(self) -> Integers:
        drifts = self.device.read(self.drifts, np.int64, (self.tables.cells, 4))
        self.device.stream.clear(self.drifts)
        return drifts

    def open_sums(self, measurer: DeviceMeasurer, groups: int) -> None:
        self.shape = (groups, self.tables.cells, 1 + len(measurer.spec.moments), 4)
        self.sums = self.device.buffer(4 * int(np.prod(self.shape)))
        buffers = {"totals": measurer.buffers["totals"], "energies": self.energies, "sums": self.sums}
        self.add = self.device.bind("multicanonical/add", **buffers)

    def add_measurement(self) -> None:
        groups, cells, columns, _ = self.shape
        params = (groups, cells, columns, self.tables.shift)
        self.device.stream.dispatch(self.add, groups_for(self.walkers * columns), params)

    def take_sums(self) -> tuple[Integers, Words]:
        sums = self.device.read(self.sums, np.uint32, self.shape)
        self.device.stream.clear(self.sums)
        cells = np.flatnonzero(sums[:, :, 0].any(axis=(0, 2)))
        return cells, sums[:, cells]


def _links(tables: WalkTables, with_couplings: bool) -> tuple[Array, int]:
    """`links` of walk.wgsl, and where the sites' own terms start in it."""
    headers, parts, start = [], [], len(tables.blocks)
    for slots, neighbours, couplings in tables.blocks:
        headers.append((slots.start // 4, (slots.stop - slots.start) // 4, len(neighbours), start))
        parts.append(np.stack([neighbours, couplings], axis=1) if with_couplings else neighbours)
        start += parts[-1].size // 4
    if tables.on_site.any():
        parts.append(tables.on_site.T)
    return np.concatenate([np.ravel(each) for each in (np.array(headers), *parts)]).astype(np.int32), start


def _numbers(tables: WalkTables, is_tabulated: bool) -> Array:
    """`numbers` of walk.wgsl."""
    pairs = np.resize(tables.pairs[0], 128).astype(np.float32).view(np.uint32)
    slopes = tables.rung * np.arange(tables.steepest // tables.rung + 3 if is_tabulated else 1)
    gaps = np.arange(tables.largest_gap + 1 if is_tabulated else 1)
    chances = tables.chance(slopes[:, None] * gaps) >> tables.headroom
    return np.concatenate([powers(), pairs, chances.ravel()]).astype(np.uint32)
