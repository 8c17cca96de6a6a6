"""Clock spins: state k points at the angle 2πk/q."""

from functools import cached_property

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.sampling.kinds.discrete import Discrete


class Clock(Discrete):
    gains = "by_field"

    @cached_property
    def _directions(self) -> Floats:
        angles = 2 * np.pi * self.values / len(self.values)
        return np.stack([np.cos(angles), np.sin(angles)], axis=-1)

    def vectors(self, spins: Array) -> Array:
        return np.asarray(self._directions[spins])

    def pair(self, a: Array, b: Array) -> Array:
        return self.along(np.abs(a - b))

    def along(self, spins: Array) -> Array:
        return np.asarray(self._directions[spins, 0])


KIND = Clock
