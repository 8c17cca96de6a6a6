"""The Zeeman term: -h along(s) on each site."""

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model.disorder import GAUSSIAN_LIMIT, Disorder
from spinsweep.model.terms.base import Draws, Term


class Field(Term):
    name = "field"
    is_linear = True

    def energy(self, spins: Array, others: Array | None = None) -> Array:
        return -self.kind.along(spins)

    def local_field(self, others: Array) -> Array:
        return self.kind.along(np.eye(self.kind.components))

    def draw(self, disorder: Disorder, draws: Draws) -> Floats:
        fields = self.model.fields[None]
        return fields + disorder.random_field * draws.normal("FIELDS", self.items) if disorder.random_field else fields

    def bound(self, disorder: Disorder, all_alike: bool) -> Floats:
        return np.abs([self.strength] if all_alike else self.model.fields) + GAUSSIAN_LIMIT * disorder.random_field
