"""Potts spins: one of q states. The vector of a state is its one-hot vector less the mean, scaled to length 1."""

import math

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.kinds.base import SpinKind


class Potts(SpinKind):
    name = "potts"
    takes_q = True

    def __init__(self, q: int) -> None:
        super().__init__(q)
        self.components = q

    def vectors(self, spins: Array) -> Array:
        return np.asarray(((self.q * np.eye(self.q) - 1) / math.sqrt(self.q * (self.q - 1)))[spins])

    def pair(self, a: Array, b: Array) -> Array:
        return np.asarray(a == b).view(np.int8)

    def along(self, spins: Array) -> Array:
        return np.asarray(spins == 0).view(np.int8)

    def magnetization(self, spins: Array) -> Array:
        return np.where(spins == 0, 1.0, -1 / (self.q - 1))
