"""Single-ion anisotropy: +D s² for Blume-Capel spins, and +D (S·n)² for Heisenberg spins, where n defaults to z."""

from collections.abc import Mapping

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.cell_hamiltonian import Z
from spinsweep.model.hamiltonian import Model
from spinsweep.model.terms.base import Term


class Anisotropy(Term):
    name = "anisotropy"
    keys: Mapping[str, tuple[str, ...]] = {
        "anisotropy": ("blume_capel", "heisenberg"),
        "anisotropy_axis": ("heisenberg",),
    }

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if axis := model.value("anisotropy_axis") or (self.kind.direction and Z):
            self.table = np.array(axis) / np.linalg.norm(axis)

    def energy(self, spins: Array, others: Array | None = None) -> Array:
        return np.asarray((self.kind.along(spins) if self.table is None else spins @ self.table) ** 2)
