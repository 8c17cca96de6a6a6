"""Measurements and replica exchange on the device. host/meter.py is their twin."""

import math
from functools import cached_property

import numpy as np

from spinsweep.gpu.buffers import Buffer, ceil_div
from spinsweep.gpu.kernels import Bound
from spinsweep.gpu.reductions import Reduction
from spinsweep.sampling import tempering
from spinsweep.sampling.arrays import Array, Integers
from spinsweep.sampling.chains import Conditions
from spinsweep.sampling.device.readers import Row
from spinsweep.sampling.device.store import NONE, Store, groups_for
from spinsweep.sampling.gauge import Gauge
from spinsweep.sampling.registers import SERIES, Registers
from spinsweep.sampling.streams import Stream

QUADS_KEPT_AT_ONCE = 8
SITES_PROBED_AT_ONCE = 32


class DeviceMeter:
    def __init__(self, store: Store, gauge: Gauge) -> None:
        self.store, self.gauge, self.chains = store, gauge, store.chains
        self.dispatch = store.stream.dispatch
        self.registers = registers = Registers(gauge, self.chains)
        self.formats = registers.formats
        measures = "order" in gauge.groups
        self.buffers = {
            name: store.buffer(4 * math.prod(shape) * measures) for name, (shape, _) in self.formats.items()
        }
        self.latest = store.buffer(4 * self.chains.count)
        self.rates = store.buffer(8 * self.chains.temperatures)
        self.masks = store.buffer(4 * self.chains.words)

        readers = store.kind.device_readers(store, gauge)
        rows = [row for reader in readers for row in reader.rows]
        sums, first, self.readers = store.buffer(8 * len(rows) * self.chains.count), 0, []
        for reader in readers:
            lanes = len(reader.rows) * self.chains.count
            reduction = Reduction(store.context, "sum", np.int32, lanes, reader.chunks, reader.partials, sums, first)
            self.readers.append((reader, reduction, any(row.energy_factor for row in reader.rows)))
            first += lanes
        table = _table(gauge, rows)
        self.accumulate = store.bind(
            "measure/accumulate",
            {"groups": tuple(gauge.groups), "moments": gauge.moments, "terms": len(table) - len(gauge.groups)},
            table=store.upload(table),
            sums=sums,
            energies=self.latest,
            masks=self.masks,
            **self.buffers,
        )
        self.chain_groups, self.series_chains = groups_for(self.chains.count), registers.series_chains
        self.keep_parts = ceil_div(store.kind.format.planes * store.layout.quads, QUADS_KEPT_AT_ONCE)

    def configure(self, conditions: Conditions) -> None:
        self.store.write(self.rates, tempering.exchange_rates(conditions.betas, self.gauge.energy_unit))

    def measure(self, index: int, trace_slot: int | None) -> None:
        self._read(energy_only=False)
        slots = (index % SERIES, self.series_chains, NONE if trace_slot is None else trace_slot)
        self.dispatch(self.accumulate, self.chain_groups, (0, *slots))
        self.dispatch(self._keep, groups_for(self.chains.words * self.keep_parts), (self.keep_parts,))

    def read_energies(self) -> None:
        self._read(energy_only=True)
        self.dispatch(self.accumulate, self.chain_groups, (1,))

    def _read(self, energy_only: bool) -> None:
        for reader, reduction, has_energy in self.readers:
            if has_energy or not energy_only:
                reader.encode(energy_only)
                reduction.encode(self.store.stream)

    def energies(self) -> Integers:
        return self.store.read(self.latest, np.int32, (self.chains.count,)).astype(np.int64)

    def exchange(self, sweep: int, parity: int, counted: bool) -> None:
        decide, swap = self._exchange
        self.dispatch(decide, self.chain_groups, (*self.chains.key(Stream.SWAP, sweep), sweep & NONE, parity, counted))
        self.dispatch(swap, groups_for(self.store.state_bytes // 16))

    def mark(self, bin_index: int) -> None:
        _, groups, temperatures, moments, _ = self.formats["marks"][0]
        params = (bin_index, groups, moments, self.registers.group_ladders)
        self.dispatch(self._mark, groups * temperatures * moments, params)

    def remember(self) -> None:
        self.store.stream.copy(self.store.spins, self.store.scratch, self.store.state_bytes)

    def count_changes(self) -> None:
        parts = ceil_div(self.registers.probed_sites, SITES_PROBED_AT_ONCE)
        invocations = self.chains.words * self.chains.lanes * parts
        self.dispatch(self._changes, groups_for(invocations), (self.registers.probe_stride, parts))

    def read(self, register: str) -> Array:
        shape, dtype = self.formats[register]
        return self.store.read(self.buffers[register], dtype, shape)

    def write(self, register: str, values: Array) -> None:
        self.store.write(self.buffers[register], values.astype(self.formats[register][1], copy=False))

    def lowest_states(self, chains: Integers) -> Array:
        return self.store.export(self._kept, chains)

    def set_lowest_states(self, chains: Integers, states: Array) -> None:
        self.store.load(self._kept, states, chains)

    @cached_property
    def _kept(self) -> Buffer:
        return self.store.buffer(self.store.state_bytes)

    @cached_property
    def _keep(self) -> Bound:
        return self.store.bind("measure/keep", masks=self.masks, kept=self._kept)

    @cached_property
    def _mark(self) -> Bound:
        return self.store.bind("measure/mark", **self.buffers)

    @cached_property
    def _changes(self) -> Bound:
        return self.store.bind("measure/changes", before=self.store.scratch, **self.buffers)

    @cached_property
    def _exchange(self) -> tuple[Bound, Bound]:
        buffers = {"energies": self.latest, "rates": self.rates, "masks": self.masks, **self.buffers}
        decide = self.store.bind("exchange", {"log_bits": tempering.LOG_BITS}, **buffers)
        return decide, self.store.bind("swap", masks=self.masks)


def _table(gauge: Gauge, rows: list[Row]) -> Array:
    """`table` of accumulate.wgsl. A group's rows lie together."""
    table = [(0, 0, gauge.groups["energy"].bits - 1, 0)]
    for name, group in list(gauge.groups.items())[1:]:
        mine = [k for k, row in enumerate(rows) if row.group == name]
        table.append((mine[0], len(mine), group.bits - rows[mine[0]].bits, 0))
    table += [(k, row.energy_factor, 0, 0) for k, row in enumerate(rows) if row.energy_factor]
    return np.array(table, np.int32)
