"""What a term states. H = offset + Σ strength × energy, over the terms and over the bonds or sites of each."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model.disorder import Disorder
from spinsweep.model.hamiltonian import Model


class Draws(Protocol):
    """(sample, item) random numbers from the stream of this name."""

    def chosen(self, stream: str, items: int, chance: float) -> Array: ...

    def normal(self, stream: str, items: int) -> Floats: ...


@dataclass(frozen=True)
class Sample:
    """What the terms drew, zero where a site is empty. Arrays may have a leading axis of samples."""

    drawn: Mapping[str, Floats]
    occupied: Array

    @property
    def couplings(self) -> Floats:
        return self.drawn["exchange"]

    @property
    def fields(self) -> Floats:
        return self.drawn["field"]


class Term:
    """As it stands: a term on each site, with one strength, which is the study's key of the same name."""

    name: str
    keys: Mapping[str, tuple[str, ...]] = {}  # under `model`, with the kinds of spin that take each
    on_bonds = False
    is_linear = False  # in each spin, so that it adds to the local field
    table: Array | None = None  # numbers for its shader; all terms share one buffer
    is_plain = False  # a number on each bond, or a field, which every kernel handles

    def __init__(self, model: Model) -> None:
        self.model, self.kind = model, model.spin

    def __str__(self) -> str:
        return f"model.{self.name} = {self.strength:g}"

    @property
    def strength(self) -> float:
        return float(self.model.value(self.name) or 0)

    @property
    def items(self) -> int:
        return self.model.geometry.bond_count if self.on_bonds else self.model.sites

    @cached_property
    def rows(self) -> Integers | None:
        """Each item's row of `table`, if they differ."""
        return None

    def restricted(self, items: Integers, backwards: Array | bool = False) -> Self:
        """For spins at these items alone. A bond's row is followed by the one for walking it backwards."""
        if self.rows is None:
            return self
        term = copy(self)
        term.rows = self.rows[items] + backwards
        return term

    def energy(self, spins: Array, others: Array | None = None) -> Array:
        """At unit strength, and at most 1 in size. `others` are the spins at the bonds' far ends."""
        raise NotImplementedError

    def local_field(self, others: Array) -> Array:
        """-∂energy/∂spin of a linear term, for unit vectors."""
        raise NotImplementedError

    def draw(self, disorder: Disorder, draws: Draws) -> Floats | None:
        """(sample, item) strengths, if they may differ between items."""
        return None

    def strengths(self, sample: Sample, occupied: Array) -> Floats:
        """(sample, item). The sample was drawn without the uniform field, which may change between sweeps."""
        return np.asarray(sample.drawn.get(self.name, 0.0) + self.strength * occupied)

    def bound(self, disorder: Disorder, all_alike: bool) -> Floats:
        """The most that each item's |strength| can be in any sample; one number if that holds for all."""
        return np.abs([self.strength])

    def energies(self, spins: Array) -> Array:
        """(item, chain), from (site, chain) spins."""
        if not self.on_bonds:
            return self.energy(spins)
        bonds = self.model.geometry.bonds
        return self.energy(spins[bonds.first], spins[bonds.second])
