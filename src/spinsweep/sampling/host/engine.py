"""The NumPy engine: the readable statement of what the shaders do, and what runs where there is no adapter."""

from functools import cached_property

import numpy as np

from spinsweep.arrays import Array
from spinsweep.gpu.bernoulli import bernoulli, threshold
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.host.lanes import Lanes
from spinsweep.sampling.host.local import draw
from spinsweep.sampling.host.measurer import HostMeasurer
from spinsweep.sampling.host.spectra import HostSpectra
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics import RandomStream


class HostEngine:
    """States are in a kind's stored form: one flat row for each chain."""

    def __init__(self, chains: Chains) -> None:
        self.chains, kind = chains, chains.kind
        shape = (chains.model.sites, chains.count, *np.shape(kind.ordered))
        self.spins = np.zeros(shape, np.float32 if kind.bits == 32 else np.int8)

    def start(self) -> None:
        chains, key = self.chains, self.chains.key(RandomStream.START)
        if chains.start == "ordered":
            self.spins[...] = chains.kind.ordered
        elif chains.kind.bits > 1:
            self.spins[...] = chains.kind.random_spins(draw(chains, chains.layout.slot_of_site, 0, key))
        else:
            lanes = Lanes(chains, np.arange(chains.model.sites))
            drawn = bernoulli(lanes.quads[:, None], lanes.words, 0, key, threshold(0.5))
            bits = np.unpackbits(drawn[..., None].view(np.uint8), axis=-1, bitorder="little")
            self.spins[...] = 1 - 2 * lanes.pick(bits).view(np.int8)

    def get_state(self) -> Array:
        return self.chains.kind.to_state(self.spins.swapaxes(0, 1).copy())

    def set_state(self, state: Array) -> None:
        self.spins[...] = self.chains.spins(state).swapaxes(0, 1)

    def measurer(self, spec: MeasurementSpec) -> HostMeasurer:
        return HostMeasurer(spec, self.spins)

    @cached_property
    def spectra(self) -> HostSpectra:
        return HostSpectra(self.chains, self.spins)

    def submit(self) -> None:
        """A device starts its queued work, and returns when the work before it has ended. Here none is queued."""

    wait = close = submit
