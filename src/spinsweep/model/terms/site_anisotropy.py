"""Single-ion anisotropy with a matrix for each basis site: +S·A·S."""

from functools import cached_property

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.model.cell_hamiltonian import bond_tensors, has_tensors, site_tensors
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.hamiltonian import Model
from spinsweep.model.kinds.vector import dot
from spinsweep.model.terms.anisotropy import Anisotropy


def has_site_tensors(model: Model) -> bool:
    lattice = model.geometry
    if not isinstance(lattice, Lattice):
        return False
    return any(site.anisotropy for site in lattice.cell.sites) or (has_tensors(model) and bool(lattice.loops))


class SiteAnisotropy(Anisotropy):
    """Its strength is the largest norm of any A, and its table has each A over that."""

    table: Array

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        lattice = model.geometry
        assert isinstance(lattice, Lattice)
        tensors, bonds = site_tensors(model), lattice.cell.shell_bonds(lattice.shells)
        # A bond that wraps around onto its own site acts as an anisotropy. Its scalar part is in the model's offset.
        for loop in lattice.loops:
            rest = bond_tensors(model)[loop] - model.coupling[bonds[loop].shell] * bonds[loop].weight * np.eye(3)
            tensors[bonds[loop].first] -= (rest + rest.T) / 2
        self.norm = float(np.abs(tensors).sum(axis=-1).max())
        self.table = tensors / (self.norm or 1)

    def __str__(self) -> str:
        return "the anisotropy of the cell's sites"

    @property
    def strength(self) -> float:
        return self.norm

    @cached_property
    def rows(self) -> Integers:
        return np.arange(self.model.sites) % len(self.table)

    def energy(self, spins: Array, others: Array | None = None) -> Array:
        return dot(spins, spins @ self.table[self.rows])
