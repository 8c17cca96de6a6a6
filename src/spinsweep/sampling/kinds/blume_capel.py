"""Blume-Capel spins: -1, 0 or 1."""

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.kinds.discrete import Discrete


class BlumeCapel(Discrete):
    ordered_value = 1

    def value_range(self) -> range:
        return range(-1, 2)

    def vectors(self, spins: Array) -> Array:
        return spins[..., None]

    def pair(self, a: Array, b: Array) -> Array:
        return np.asarray(a * b)

    def along(self, spins: Array) -> Array:
        return spins

    def anisotropy(self, spins: Array) -> Array:
        return np.asarray(spins * spins)


KIND = BlumeCapel
