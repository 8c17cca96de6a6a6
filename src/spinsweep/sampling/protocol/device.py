"""What a protocol's steps ask of the device, all of it queued. host.py is its twin, and documents the methods."""

import math
from functools import partial

import numpy as np

from spinsweep.arrays import Array, Words
from spinsweep.errors import DeviceError
from spinsweep.gpu import Buffer
from spinsweep.sampling.device.readers import SumReader
from spinsweep.sampling.numerics import int128
from spinsweep.sampling.protocol.engine import FieldTable, StagingEngine
from spinsweep.sampling.protocol.host import Later, field_parts
from spinsweep.sampling.protocol.layout import StepLayout

SUMS_BYTES = 16 << 20


class DeviceSteps:
    def __init__(self, engine: StagingEngine, layout: StepLayout) -> None:
        self.engine, self.layout, self.measurer = engine, layout, engine.measurer(spec := layout.spec)
        step_bytes = 16 * math.prod(layout.shape)
        self.capacity, self._ended = max(1, min(len(layout.protocol), SUMS_BYTES // step_bytes)), 0
        self._sums = engine.buffer(self.capacity * step_bytes)
        values = {"paired": layout.paired}
        self._pool = engine.bind("protocol/end_step", values, totals=self.measurer.buffers["totals"], sums=self._sums)

        # The reader of the magnetization has the field: last among its strengths, or as the factor of a packed count.
        reader = next(each for each, _, _ in self.measurer.readers if "magnetization" in [r.sum for r in each.rows])
        self._strengths, self._table, self._factor = None, self.measurer.table.copy(), 0
        if isinstance(reader, SumReader):
            bonds = reader.bond_columns
            self._strengths = FieldTable(engine, reader.buffers["strengths"], *field_parts(spec), bonds, whole=True)
        elif reader.rows[0].energy_factor:
            self._factor = len(spec.sums)  # the first of the energy's terms

    def set_field(self, field: float) -> None:
        quanta = round(field / self.layout.spec.sums["energy"].quantum)
        if self._strengths:
            self._strengths.set(quanta)
        elif self._factor:
            self._table[self._factor, 1] = -2 * quanta
            self.engine.write(self.measurer.table_buffer, self._table)

    def end_step(self) -> None:
        groups, moments = self.layout.shape[0], len(self.layout.spec.moments)
        params = (self._ended, groups, moments, self.layout.group_chains)
        self.engine.stream.dispatch(self._pool, groups * moments, params)
        self._ended += 1

    def take_sums(self) -> Words:
        ended, self._ended = self._ended, 0
        return self.engine.read(self._sums, np.uint32, (ended, *self.layout.shape, 4))

    def keep_state(self) -> Later:
        return partial(self.engine.export, self._copy_of(self.engine.spins), np.arange(self.engine.chains.count))

    def keep_spectra(self) -> Later:
        spectra = self.engine.spectra
        ((_, _, mean, _),) = spectra.blocks
        kept = self._copy_of(mean)
        spectra.clear()
        return partial(self.engine.read, kept, np.float32, spectra.grid.mean_shape)

    def _copy_of(self, buffer: Buffer) -> Buffer:
        copy = self.engine.buffer(buffer.nbytes)
        self.engine.stream.copy(buffer, copy)
        return copy

    def verify(self) -> None:
        """Pools some totals of either sign, as the verification of the other kernels does theirs."""
        shape = self.measurer.formats["totals"][0][:2]
        totals: Array = int128.carried(int128.limbs_of(np.random.default_rng(0).integers(-(2**50), 2**50, shape)))
        self.measurer.write("totals", totals)
        self.end_step()
        if not np.array_equal(self.take_sums()[0], self.layout.pooled(totals)) or self.measurer.read("totals").any():
            raise DeviceError(
                f"{self.engine.context.name} gives wrong sums over a protocol's replicas. Nothing of it was stored. "
                "Use --device numpy, or another device or driver, and please report this."
            )
