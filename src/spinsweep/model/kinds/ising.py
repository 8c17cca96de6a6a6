"""Ising spins: one bit each, 0 for up and 1 for down."""

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.kinds.base import SpinKind


class Ising(SpinKind):
    name = "ising"
    bits = 1
    values = np.array([-1, 1], np.int8)
    gap = 2.0
    ordered = 1

    def describe_spins(self) -> str:
        return "-1 or 1"

    def to_state(self, spins: Array) -> Array:
        return np.ascontiguousarray(np.packbits(spins < 0, axis=-1, bitorder="little"))

    def from_state(self, state: Array, sites: int) -> Array:
        spins = np.unpackbits(state, axis=-1, count=sites, bitorder="little").view(np.int8)
        spins *= -2
        spins += 1
        return spins
