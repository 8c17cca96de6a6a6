"""The running mean of F_a conj(F_b), as (temperature, a, b, k): real parts where a <= b, else imaginary."""

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.measurement.grid import Grid


class HostSpectra:
    def __init__(self, chains: Chains, spins: Array) -> None:
        self.chains, self.spins, self.grid = chains, spins, Grid(chains)
        self.mean = np.zeros(self.grid.mean_shape, np.float32)

    def add(self, taken: int) -> None:
        """Takes in every chain's spins, after `taken` such calls."""
        chains, grid = self.chains, self.grid
        real_part = np.triu(np.ones((grid.basis, grid.basis), bool))[..., None]
        for t in range(chains.temperatures):
            vectors = chains.kind.vectors(self.spins[:, t :: chains.temperatures]).astype(np.float64)
            if chains.has_vacancies:
                vectors *= chains.sample.occupied[chains.sample_of[t :: chains.temperatures]].T[..., None]
            cells = vectors.reshape(*grid.cells, grid.basis, -1)
            waves = np.fft.rfftn(cells, grid.shape, range(len(grid.shape))).reshape(grid.modes, grid.basis, -1)
            power = np.einsum("kai,kbi->abk", waves, waves.conj()) / chains.ladders
            self.mean[t] += (np.where(real_part, power.real, power.imag) - self.mean[t]) / (taken + 1)

    def read(self) -> Array:
        return self.mean.copy()

    def write(self, mean: Array) -> None:
        self.mean[...] = mean
