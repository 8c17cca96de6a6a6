"""Ising spins: one bit each, 0 for up and 1 for down."""

import math
from typing import TYPE_CHECKING

import numpy as np

from spinsweep.arrays import Array
from spinsweep.gpu.bernoulli import bernoulli, threshold
from spinsweep.sampling.engine import Sweeper
from spinsweep.sampling.kinds.base import Kind
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics.field_classes import find_field_classes
from spinsweep.sampling.numerics.random_streams import RandomStream
from spinsweep.sampling.updates.swendsen_wang import Flips

if TYPE_CHECKING:
    from spinsweep.sampling.device.readers import Reader
    from spinsweep.sampling.device.state import DeviceState


class Ising(Kind):
    free_entropy = math.log(2)

    @property
    def is_bit_identical(self) -> bool:
        if self.chains.update == "swendsen_wang":
            return not self.has_gaussian_terms
        return find_field_classes(self.chains) is not None

    def vectors(self, spins: Array) -> Array:
        return spins[..., None]

    def pair(self, a: Array, b: Array) -> Array:
        return np.asarray(a * b)

    def along(self, spins: Array) -> Array:
        return spins

    def invalid(self, spins: Array) -> Array:
        return np.asarray((spins != 1) & (spins != -1))

    def describe_spins(self) -> str:
        return "-1 or 1"

    def to_state(self, spins: Array) -> Array:
        return np.ascontiguousarray(np.packbits(spins < 0, axis=-1, bitorder="little"))

    def from_state(self, state: Array) -> Array:
        spins = np.unpackbits(state, axis=-1, count=self.model.sites, bitorder="little").view(np.int8)
        spins *= -2
        spins += 1
        return spins

    def start(self) -> Array:
        from spinsweep.sampling.host.lanes import Lanes

        chains = self.chains
        if chains.start == "ordered":
            return np.ones((chains.count, self.model.sites), np.int8)
        quads, words = np.arange(chains.layout.quads, dtype=np.uint32), np.arange(chains.words, dtype=np.uint32)
        drawn = bernoulli(quads[:, None], words, 0, chains.key(RandomStream.START), threshold(0.5))
        bits = np.unpackbits(drawn[..., None].view(np.uint8), axis=-1, bitorder="little")
        return np.asarray(1 - 2 * Lanes(chains, np.arange(self.model.sites)).pick(bits).T.view(np.int8))

    def start_on_device(self, device: "DeviceState") -> None:
        from spinsweep.sampling.device.packed_disorder import draw_start

        if self.chains.start == "random":
            draw_start(device)

    def host_sweeper(self, spins: Array) -> Sweeper:
        from spinsweep.sampling.host.clusters import ClusterSweeper
        from spinsweep.sampling.host.two_state import Float32Sweeper, MultiSpinSweeper

        if self.chains.update == "swendsen_wang":
            return ClusterSweeper(self.chains, Flips(), spins)
        field_classes = find_field_classes(self.chains)
        return (
            MultiSpinSweeper(self.chains, spins, field_classes) if field_classes else Float32Sweeper(self.chains, spins)
        )

    def device_sweeper(self, device: "DeviceState") -> Sweeper:
        from spinsweep.sampling.device.clusters import ClusterSweeper
        from spinsweep.sampling.device.two_state import Float32Sweeper, MultiSpinSweeper

        if self.chains.update == "swendsen_wang":
            return ClusterSweeper(device, Flips())
        return MultiSpinSweeper(device, device.neighbours) if device.neighbours else Float32Sweeper(device)

    def device_readers(self, device: "DeviceState", spec: MeasurementSpec) -> list["Reader"]:
        from spinsweep.sampling.device.tally import packed_readers

        return packed_readers(device, spec)


KIND = Ising
