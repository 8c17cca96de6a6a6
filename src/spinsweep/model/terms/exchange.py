"""Exchange: -J pair(s, s') on each bond."""

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model.disorder import GAUSSIAN_LIMIT, Disorder
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.terms.base import Draws, Sample, Term


class Exchange(Term):
    name = "exchange"
    on_bonds = is_linear = is_plain = True

    @property
    def strength(self) -> float:
        """The first bond's, for the kernels that take all bonds to be alike."""
        geometry = self.model.geometry
        if not geometry.bond_count or (isinstance(geometry, Lattice) and geometry.is_checkerboard):
            return self.model.coupling[0]
        return float(self.model.coupling[geometry.bonds.shell[0]] * geometry.bonds.weight[0])

    @property
    def sizes(self) -> Floats:
        """Each bond's |strength|, without disorder."""
        return np.abs(self.model.couplings)

    def energy(self, spins: Array, others: Array | None = None) -> Array:
        assert others is not None
        return -self.kind.pair(spins, others)

    def local_field(self, others: Array) -> Array:
        return others

    def draw(self, disorder: Disorder, draws: Draws) -> Floats:
        couplings, mean = self.model.couplings[None], disorder.mean
        if disorder.bonds == "bimodal":
            return np.where(draws.chosen("BOND_SIGNS", self.items, disorder.p), -couplings, couplings)
        if disorder.bonds == "gaussian":
            return couplings * draws.normal("BOND_STRENGTHS", self.items) + mean * self.model.geometry.bonds.weight
        return couplings

    def strengths(self, sample: Sample, occupied: Array) -> Floats:
        return sample.couplings

    def bound(self, disorder: Disorder, all_alike: bool) -> Floats:
        sizes = np.abs([self.strength] if all_alike else self.model.couplings)
        if disorder.bonds != "gaussian":
            return sizes
        return GAUSSIAN_LIMIT * sizes + np.abs(disorder.mean * (1 if all_alike else self.model.geometry.bonds.weight))
