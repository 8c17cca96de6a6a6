"""Clock spins: state k points at the angle 2πk/q."""

import math

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.kinds.base import SpinKind


class Clock(SpinKind):
    name = "clock"
    components = 2
    takes_q = True
    has_whole_products = False

    def __init__(self, q: int) -> None:
        super().__init__(q)
        self.gap = max(1 - math.cos(2 * math.pi / q), 0.25)
        angles = 2 * np.pi * self.values / q
        self._directions = np.stack([np.cos(angles), np.sin(angles)], axis=-1)

    def vectors(self, spins: Array) -> Array:
        return np.asarray(self._directions[spins])

    def pair(self, a: Array, b: Array) -> Array:
        return self.along(np.abs(a - b))

    def along(self, spins: Array) -> Array:
        return np.asarray(self._directions[spins, 0])
