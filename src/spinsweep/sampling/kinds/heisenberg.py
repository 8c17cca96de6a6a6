"""Heisenberg spins: unit vectors in space, with the field and the anisotropy along z."""

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.kinds.vector import Vector
from spinsweep.sampling.neighbourhood import around, fraction


class Heisenberg(Vector):
    field_axis = 2

    def anisotropy(self, spins: Array) -> Array:
        return np.asarray(spins[..., 2] ** 2)

    def proposal(self, spins: Array, widths: Array, random: Array) -> Array:
        """Uniform over a cap that has width² of the sphere's area."""
        return around(spins, 2 * widths**2 * fraction(random[..., 0]), random[..., 1])


KIND = Heisenberg
