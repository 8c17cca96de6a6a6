"""Readers of the weighted sums over sites that make an order parameter or an overlap, for any kind of spin."""

from collections.abc import Sequence

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.gpu import Buffer
from spinsweep.gpu.streams import Work
from spinsweep.observables.order import OrderParameter, order_among
from spinsweep.observables.sums import Wave
from spinsweep.sampling.device.readers import MOST_ITEMS, Reader, Row, SumReader, energy_reader, family_readers
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.measurement.spec import MeasurementSpec

WAVES_AT_ONCE = 7  # their bins for 128 states fit the baseline's workgroup memory
MOST_SUMS = 64  # in an invocation's registers
MOST_STATES_UNBINNED = 8


class StateCounter:
    """For Potts spins of many states."""

    def __init__(self, device: DeviceState, rows: Sequence[Row], weights: Buffer) -> None:
        self.device, self.rows, self.chunks = device, rows, ceil_div(device.layout.slots, MOST_ITEMS)
        self.partials = device.buffer(4 * len(rows) * device.chains.count * self.chunks)
        values = {"waves": len(rows) // device.kind.components, "wide_loads": True}
        self.kernel = device.bind("measure/count_states", values, weights=weights, partials=self.partials)

    def work(self, energy_only: bool) -> list[Work]:
        return [(self.kernel, self.device.chains.words * self.chunks, (self.chunks,))]


def wave_readers(device: DeviceState, spec: MeasurementSpec, waves: list[Wave], overlap: bool) -> list[Reader]:
    components = device.kind.components ** (2 if overlap else 1)

    def reader(part: list[Wave]) -> Reader:
        rows = [Row(wave.sum) for wave in part for _ in range(components)]
        weights = device.upload(device.by_slot(spec.site_weights(part)))
        if not overlap and components > MOST_STATES_UNBINNED:
            return StateCounter(device, rows, weights)
        block = max(count for count in range(1, MOST_SUMS // len(part) + 1) if components % count == 0)
        return SumReader(
            device,
            "order",
            rows,
            device.layout.quads,
            items_are="quads",
            variants=components // block,
            values={"overlap": overlap, "block": block},
            weights=weights,
        )

    return [reader(waves[k : k + WAVES_AT_ONCE]) for k in range(0, len(waves), WAVES_AT_ONCE)]


def projection_readers(device: DeviceState, family: OrderParameter) -> list[Reader]:
    waves, slots = family.projections, device.layout.slots
    fitting = device.context.max_binding_bytes // (4 * slots * device.kind.components)
    at_once = max(1, min(WAVES_AT_ONCE, fitting))
    return [
        SumReader(
            device,
            "projection",
            [Row(wave.sum) for wave in part],
            slots,
            weights=device.upload(device.by_slot(np.concatenate(family.projection_weights(part)))),
        )
        for part in (waves[k : k + at_once] for k in range(0, len(waves), at_once))
    ]


def general_readers(device: DeviceState, spec: MeasurementSpec) -> list[Reader]:
    waves = wave_readers(device, spec, spec.waves[1:], False) + wave_readers(device, spec, spec.overlap_waves, True)
    order = order_among(spec.families)
    waves += projection_readers(device, order)
    return [energy_reader(device, spec), *waves, *family_readers(device, spec, leave_out=order.name)]
