"""Measurements on the device. host/measurer.py is their twin."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from spinsweep.arrays import Array, Integers, ceil_div
from spinsweep.gpu.reductions import Reduction
from spinsweep.gpu.streams import Work
from spinsweep.observables.sublattices import Sublattices
from spinsweep.sampling.device.dense_readers import dense_readers
from spinsweep.sampling.device.readers import Row
from spinsweep.sampling.device.state import NONE, DeviceState, groups_for
from spinsweep.sampling.device.tally import packed_readers
from spinsweep.sampling.device.tempering import DeviceSwapper
from spinsweep.sampling.device.wave_readers import general_readers
from spinsweep.sampling.measurement.accumulators import SERIES, AccumulatorLayout
from spinsweep.sampling.measurement.spec import MeasurementSpec

QUADS_KEPT_AT_ONCE = 8
SITES_PROBED_AT_ONCE = 32
MOST_LADDERS_IN_A_LOOP = 32


class DeviceMeasurer:
    def __init__(self, device: DeviceState, spec: MeasurementSpec) -> None:
        self.device, self.spec, self.chains = device, spec, device.chains
        self.dispatch, self._dispatch_all = device.stream.dispatch, device.stream.dispatch_all
        self.accumulators = accumulators = AccumulatorLayout(spec, self.chains)
        self.formats = accumulators.formats
        measures = "order" in spec.sums
        self.buffers = {
            name: device.buffer(4 * math.prod(shape) * measures) for name, (shape, _) in self.formats.items()
        }
        self.latest = device.buffer(4 * self.chains.count)
        self.masks = device.buffer(4 * self.chains.words)

        if self.chains.is_dense and (scale := self.chains.dense.energy_scale(spec.sums["energy"].quantum)):
            readers = dense_readers(device, spec, scale)
        else:
            readers = (packed_readers if device.kind.bits == 1 else general_readers)(device, spec)
        rows = [row for reader in readers for row in reader.rows]
        sums, first, self.readers = device.buffer(8 * len(rows) * self.chains.count), 0, []
        for reader in readers:
            lanes = len(reader.rows) * self.chains.count
            reduction = Reduction(device.context, "sum", np.int32, lanes, reader.chunks, reader.partials, sums, first)
            self.readers.append((reader, reduction, any(row.energy_factor for row in reader.rows)))
            first += lanes
        self.table = table = _table(spec, rows)
        self.table_buffer = device.upload(table)
        looped = {name for family in spec.families if isinstance(family, Sublattices) for name in family.sums}
        self.accumulate = device.bind(
            "measure/accumulate",
            {
                "names": tuple(name for name in spec.sums if name not in looped),
                "moments": tuple(moment for moment in spec.moments if moment.sum not in looped),
                "sublattices": len(looped),
                "terms": len(table) - len(spec.sums),
            },
            table=self.table_buffer,
            sums=sums,
            energies=self.latest,
            masks=self.masks,
            **self.buffers,
        )
        self.chain_groups, self.series_chains = groups_for(self.chains.count), accumulators.series_chains
        self._marks_by_workgroup = device.context.is_hardware or accumulators.group_ladders > MOST_LADDERS_IN_A_LOOP
        if measures:
            self._kept = device.buffer(device.state_bytes)
            keep = device.bind("measure/keep", masks=self.masks, kept=self._kept)
            parts = ceil_div(device.state_bytes // 16 // device.bundles, QUADS_KEPT_AT_ONCE)
            self._keeping: Work = (keep, groups_for(device.bundles * parts), (parts,))
            self._mark = device.bind("measure/mark", {"by_workgroup": self._marks_by_workgroup}, **self.buffers)
            self._changes = device.bind("measure/changes", before=device.scratch, **self.buffers)

    def measure(self, index: int, trace_slot: int | None) -> None:
        params = (0, index % SERIES, self.series_chains, NONE if trace_slot is None else trace_slot)
        self._dispatch_all([*self._reading_all, (self.accumulate, self.chain_groups, params), self._keeping])

    def read_energies(self) -> None:
        self._dispatch_all(self._reading_energies)

    @cached_property
    def _reading_all(self) -> list[Work]:
        return self._reading(energy_only=False)

    @cached_property
    def _reading_energies(self) -> list[Work]:
        return [*self._reading(energy_only=True), (self.accumulate, self.chain_groups, (1,))]

    def _reading(self, energy_only: bool) -> list[Work]:
        work: list[Work] = []
        for reader, reduction, has_energy in self.readers:
            if has_energy or not energy_only:
                work += reader.work(energy_only) + reduction.work
        return [each for each in work if each[1]]

    def energies(self) -> Integers:
        return self.device.read(self.latest, np.int32, (self.chains.count,)).astype(np.int64)

    @cached_property
    def swapper(self) -> DeviceSwapper:
        return DeviceSwapper(self.device, self.latest, self.buffers["counters"])

    def mark(self, bin_index: int) -> None:
        _, groups, temperatures, moments, _ = self.formats["marks"][0]
        params = (bin_index, groups, moments, self.accumulators.group_ladders)
        count = groups * temperatures * moments
        self.dispatch(self._mark, count if self._marks_by_workgroup else groups_for(count), params)

    def remember(self) -> None:
        self.device.stream.copy(self.device.spins, self.device.scratch, self.device.state_bytes)

    def count_changes(self) -> None:
        parts = ceil_div(self.accumulators.probed_sites, SITES_PROBED_AT_ONCE)
        invocations = self.chains.words * self.chains.lanes * parts
        self.dispatch(self._changes, groups_for(invocations), (self.accumulators.probe_stride, parts))

    def read(self, accumulator: str) -> Array:
        shape, dtype = self.formats[accumulator]
        return self.device.read(self.buffers[accumulator], dtype, shape)

    def read_later(self, accumulator: str) -> Callable[[], Array]:
        (shape, dtype), fetch = self.formats[accumulator], self.device.stream.read_later(self.buffers[accumulator])
        return lambda: fetch().view(dtype)[: math.prod(shape)].reshape(shape)

    def write(self, accumulator: str, values: Array) -> None:
        self.device.write(self.buffers[accumulator], values.astype(self.formats[accumulator][1], copy=False))

    def lowest_states(self, chains: Integers) -> Array:
        return self.device.export(self._kept, chains)

    def set_lowest_states(self, chains: Integers, states: Array) -> None:
        self.device.load(self._kept, states, chains)


def _table(spec: MeasurementSpec, rows: list[Row]) -> Array:
    """`table` of accumulate.wgsl. A sum's rows lie together."""
    table = [(0, 0, spec.sums["energy"].bits - 1, 0)]
    for name, total in list(spec.sums.items())[1:]:
        mine = [k for k, row in enumerate(rows) if row.sum == name]
        table.append((mine[0], len(mine), total.bits - rows[mine[0]].bits, 0))
    table += [(k, row.energy_factor, 0, 0) for k, row in enumerate(rows) if row.energy_factor]
    return np.array(table, np.int32)
