"""Swendsen-Wang: a bond holds with probability 1 - exp(-β gap), and each cluster so formed is renewed as one.

The gap is what the bond would cost if one end alone were renewed, so either sign of J works for spins that flip.
A field is a bond to a ghost spin, which pins the cluster if it holds. Each style has its twin in
shaders/sampling/updates/swendsen_wang. Arrays are (site, chain); `random` is the number of the cluster's smallest site.
"""

from dataclasses import dataclass

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model import Disorder, Lattice, Model, SpinKind, further_terms
from spinsweep.model.kinds.vector import Vector, dot, unit
from spinsweep.updates.base import Update

BONDS, FIELDS, CLUSTERS, MIRRORS = range(4)  # the blocks of random numbers


class Flips:
    """For two-state spins. Gaps are for a strength of 1."""

    shader = "flips"

    def mirrors(self, random: Array) -> Array:
        """Whatever a chain draws once for all its clusters."""
        return random

    def projections(self, spins: Array, mirrors: Array) -> Array:
        return spins

    def bond_gaps(self, a: Array, b: Array) -> Array:
        return np.asarray(2 * a * b)

    def field_gaps(self, projections: Array, mirrors: Array) -> Array:
        return 2 * projections

    def renewed(self, spins: Array, mirrors: Array, random: Array, pinned: Array) -> Array:
        return np.where(pinned | (random < 2**31), spins, -spins)


@dataclass(frozen=True)
class States(Flips):
    """For Potts spins with J >= 0. A field pins a cluster in state 0 if it is positive, and out of it if negative."""

    q: int
    shader = "states"

    def bond_gaps(self, a: Array, b: Array) -> Array:
        return np.asarray(a == b)

    def field_gaps(self, projections: Array, mirrors: Array) -> Array:
        return np.where(projections == 0, 1, -1)

    def renewed(self, spins: Array, mirrors: Array, random: Array, pinned: Array) -> Array:
        banned = pinned.astype(np.int64)
        return np.where(pinned & (spins == 0), 0, banned + (random * (self.q - banned) >> 32))


@dataclass(frozen=True)
class Reflections(Flips):
    """For unit vectors: their parts along the normal of a random mirror are two-state spins (Wolff's embedding)."""

    kind: Vector
    shader = "reflections"

    def mirrors(self, random: Array) -> Array:
        return self.kind.random_spins(random)

    def projections(self, spins: Array, mirrors: Array) -> Array:
        return dot(spins, mirrors)

    def field_gaps(self, projections: Array, mirrors: Array) -> Array:
        return np.asarray(2 * projections * self.kind.along(mirrors))

    def renewed(self, spins: Array, mirrors: Array, random: Array, pinned: Array) -> Array:
        reflected = unit(spins - 2 * dot(spins, mirrors)[..., None] * mirrors)
        return np.where((pinned | (random < 2**31))[..., None], spins, reflected)


def style_of(kind: SpinKind) -> Flips:
    return Reflections(kind) if isinstance(kind, Vector) else States(kind.q) if kind.takes_q else Flips()


def _refusal(model: Model, disorder: Disorder | None) -> str | None:
    fix = "use heat_bath or metropolis"
    if further := further_terms(model):
        return f"swendsen_wang would break detailed balance with {further[0]}; {fix}"
    if model.kind == "potts" and (source := _negative_bonds(model, disorder)):
        return f"swendsen_wang for potts needs bonds with J >= 0, and {source} gives negative ones; {fix}"
    return None


def _negative_bonds(model: Model, disorder: Disorder | None) -> str | None:
    if disorder and (disorder.bonds == "gaussian" or (disorder.bonds == "bimodal" and disorder.p)):
        return f"`disorder.bonds: {disorder.bonds}`"
    geometry, coupling = model.geometry, ", ".join(f"{value:g}" for value in model.coupling)
    if isinstance(geometry, Lattice):
        negative = any(model.coupling[bond.shell] * bond.weight < 0 for bond in geometry.cell_bonds)
        return f"model.coupling = {coupling} on this lattice" if negative else None
    return f"model.coupling = {coupling} with this graph's weights and sign" if (model.couplings < 0).any() else None


UPDATE = Update(
    "swendsen_wang",
    "Swendsen and Wang, Phys. Rev. Lett. 58, 86 (1987); for unit vectors, Wolff, Phys. Rev. Lett. 62, 361 (1989)",
    ("ising", "potts", "xy", "heisenberg"),
    _refusal,
)
