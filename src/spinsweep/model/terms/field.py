"""The Zeeman term: -h along(s) on each site."""

from collections.abc import Mapping

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model.disorder import GAUSSIAN_LIMIT, Disorder
from spinsweep.model.terms.base import Draws, Sample, Term


class Field(Term):
    name = "field"
    keys: Mapping[str, tuple[str, ...]] = {"field_direction": ("heisenberg",)}
    is_linear = is_plain = True

    def energy(self, spins: Array, others: Array | None = None) -> Array:
        return -self.kind.along(spins)

    def local_field(self, others: Array) -> Array:
        return self.kind.along(np.eye(self.kind.components))

    def draw(self, disorder: Disorder, draws: Draws) -> Floats:
        fields, width = self.model.fields[None], self.model.on_sites(disorder.random_field)
        return fields + width * draws.normal("FIELDS", self.items) if disorder.random_field else fields

    def strengths(self, sample: Sample, occupied: Array) -> Floats:
        return np.asarray(sample.fields + self.model.on_sites(self.strength) * occupied)

    def bound(self, disorder: Disorder, all_alike: bool) -> Floats:
        return np.abs([self.strength] if all_alike else self.model.fields) + GAUSSIAN_LIMIT * disorder.random_field
