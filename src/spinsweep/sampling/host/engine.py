"""The NumPy engine: the readable statement of what the shaders do, and what runs where there is no adapter."""

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.host.measurer import HostMeasurer
from spinsweep.sampling.host.spectra import HostSpectra
from spinsweep.sampling.kinds import kind_of
from spinsweep.sampling.measurement.spec import MeasurementSpec


class HostEngine:
    def __init__(self, chains: Chains) -> None:
        self.kind = kind_of(chains)
        continuous = self.kind.format.bits == 32
        shape = (chains.model.sites, chains.count, *([self.kind.format.planes] if continuous else []))
        self.spins = np.zeros(shape, np.float32 if continuous else np.int8)
        self.sweeper = self.kind.host_sweeper(self.spins)

    def start(self) -> None:
        self.spins[...] = self.kind.start().swapaxes(0, 1)

    def get_state(self) -> Array:
        return self.kind.to_state(self.spins.swapaxes(0, 1).copy())

    def set_state(self, state: Array) -> None:
        self.spins[...] = self.kind.from_state(state).swapaxes(0, 1)

    def measurer(self, spec: MeasurementSpec) -> HostMeasurer:
        return HostMeasurer(self.kind, spec, self.spins)

    def spectra(self) -> HostSpectra:
        return HostSpectra(self.kind, self.spins)

    def submit(self) -> None:
        """Nothing is ever queued, nor held."""

    wait = close = submit
