"""Replica exchange in NumPy."""

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.gpu.philox import philox
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.measurement.accumulators import DOWN, HEADING, SWAPS, TRIPS, UP
from spinsweep.sampling.numerics import RandomStream
from spinsweep.sampling.numerics.tempering import accepts


class HostSwapper:
    def __init__(self, chains: Chains, spins: Array, energies: Integers, counters: Array) -> None:
        self.chains, self.spins, self.energies, self.counters = chains, spins, energies, counters

    def configure(self, rates: Array) -> None:
        self.rates = rates

    def swap(self, sweep: int, parity: int, counted: bool) -> None:
        """Offers a swap to temperatures t and t + 1, for each t of this parity, by the latest energies."""
        chains, counters = self.chains, self.counters
        t, last = chains.temperature_of, chains.temperatures - 1
        offered = np.flatnonzero((t % 2 == parity) & (t < last))
        random = philox(offered, 0, sweep & 0xFFFFFFFF, 0, chains.key(RandomStream.SWAP, sweep))[:, 0]
        cold = offered[accepts(self.energies[offered], self.energies[offered + 1], self.rates[t[offered]], random)]
        pairs, swapped = np.concatenate([cold, cold + 1]), np.concatenate([cold + 1, cold])
        self.spins[:, pairs] = self.spins[:, swapped]
        heading = counters[HEADING]
        heading[pairs] = heading[swapped]
        coldest, hottest = offered[t[offered] == 0], offered[t[offered] + 1 == last] + 1
        if counted:
            counters[SWAPS, cold] += 1
            counters[TRIPS, coldest] += heading[coldest] == DOWN
        heading[coldest] = UP
        heading[hottest[heading[hottest] == UP]] = DOWN
