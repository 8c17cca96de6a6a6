"""Single-ion anisotropy: +D s² for Blume-Capel spins, and +D Sz² for Heisenberg spins."""

from collections.abc import Mapping

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.terms.base import Term


class Anisotropy(Term):
    name = "anisotropy"
    keys: Mapping[str, tuple[str, ...]] = {"anisotropy": ("blume_capel", "heisenberg")}

    def energy(self, spins: Array, others: Array | None = None) -> Array:
        return np.asarray(self.kind.along(spins) ** 2)
