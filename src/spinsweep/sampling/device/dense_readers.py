"""Readers for dense Ising graphs, which cost as much as the sites rather than the bonds."""

from collections.abc import Sequence

import numpy as np

from spinsweep.gpu.streams import Work
from spinsweep.model.geometry.complete import Complete
from spinsweep.model.terms.field import Field
from spinsweep.sampling.device.local_fields import local_fields
from spinsweep.sampling.device.readers import Reader, Row, SumReader, family_readers
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.device.wave_readers import wave_readers
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics.dense import EnergyScale


class LocalFieldReader:
    """The bonds' energy, -Σ s F/2."""

    def __init__(self, device: DeviceState, scale: EnergyScale) -> None:
        self.fields, self.shift = local_fields(device), scale.shift
        high = 0 if self.fields.is_narrow else -scale.factor << 12
        self.rows: Sequence[Row] = [Row(None, 0, high), Row(None, 0, -scale.factor)]
        self.chunks = self.fields.tiles
        self.partials = device.buffer(4 * len(self.rows) * device.chains.count * self.chunks)
        self.kernels = self.fields.bind("energy", {}, partials=self.partials)

    def work(self, energy_only: bool) -> list[Work]:
        return self.fields.work(self.kernels, (0, 0, 0, 0, self.shift))


def dense_readers(device: DeviceState, spec: MeasurementSpec, scale: EnergyScale) -> list[Reader]:
    sample = device.chains.sample
    strengths = spec.quantised(Field(spec.model).strengths(sample, sample.occupied)).astype(np.float32)
    rows = [Row(None, 0, -2 << 12), Row(None, 0, -2), Row("magnetization", 0)]
    readers: list[Reader] = [
        LocalFieldReader(device, scale),
        SumReader(device, "field", rows, spec.model.sites, strengths=device.upload(strengths)),
        *wave_readers(device, spec, spec.waves[1:], False),
        *wave_readers(device, spec, spec.overlap_waves, True),
    ]
    if "link" in spec.sums and isinstance(spec.model.geometry, Complete):
        readers.append(SumReader(device, "complete_overlap", [Row("link", 0)], 1))
        return readers + family_readers(device, spec, leave_out="overlap")
    return readers + family_readers(device, spec)
