"""Swendsen-Wang: a bond holds with probability 1 - exp(-β gap), and each cluster so formed is renewed as one.

The gap is what the bond would cost if one end alone were renewed, so either sign of J works for spins that flip.
A field is a bond to a ghost spin, which pins the cluster if it holds. Each style has its twin in
shaders/sampling/updates/swendsen_wang. Arrays are (site, chain); `random` is the number of the cluster's smallest site.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.neighbourhood import dot, unit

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

    random_spins: Callable[[Array], Array]
    field_axis: int
    shader = "reflections"

    def mirrors(self, random: Array) -> Array:
        return self.random_spins(random)

    def projections(self, spins: Array, mirrors: Array) -> Array:
        return dot(spins, mirrors)

    def field_gaps(self, projections: Array, mirrors: Array) -> Array:
        return np.asarray(2 * projections * mirrors[:, self.field_axis])

    def renewed(self, spins: Array, mirrors: Array, random: Array, pinned: Array) -> Array:
        reflected = unit(spins - 2 * dot(spins, mirrors)[..., None] * mirrors)
        return np.where((pinned | (random < 2**31))[..., None], spins, reflected)
