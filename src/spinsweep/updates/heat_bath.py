"""Heat bath: the new spin is drawn from its Boltzmann distribution, whatever the old one was."""

from decimal import Decimal

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.model.kinds.heisenberg import around
from spinsweep.model.kinds.vector import dot, fraction, unit
from spinsweep.updates.base import Update
from spinsweep.updates.neighbourhood import NO_FIELD, Neighbourhood

NEVER = 60  # exp(-60) is far below every threshold's resolution


def chance_down(gap: Decimal) -> list[Decimal]:
    """For gap = β(E_down - E_up)."""
    return [1 / (1 + max(min(gap, Decimal(NEVER)), Decimal(-NEVER)).exp())]


def two_state(spins: Array, gap: Array, uniform: Array) -> Array:
    """The rare outcome takes the small numbers, where float32 is finest."""
    favoured = np.where(np.signbit(gap), -1, 1)
    return np.where(uniform * (1 + np.exp(np.minimum(np.abs(gap), NEVER))) < 1, -favoured, favoured)


def cumulative(weights: Integers) -> Integers:
    """Running sums over the first axis. Weights keep all their bits unless the total might not fit a word."""
    shift = (len(weights) - 1).bit_length()
    fits = (weights >> shift).sum(axis=0) < 2 ** (32 - shift) - len(weights)
    return np.cumsum(np.where(fits, weights, weights >> shift), axis=0)


def cumulative_weights(near: Neighbourhood) -> Integers:
    """Over a first axis of a discrete spin's values."""
    energies = np.array([near.energies(value) for value in near.kind.values])
    return cumulative(near.bath.weights(energies - energies.min(axis=0)))


def discrete(near: Neighbourhood, spins: Array, random: Array) -> Array:
    sums = cumulative_weights(near)
    return np.asarray(near.kind.values[(sums <= (random >> 1) * sums[-1] >> 31).sum(axis=0)])


def vector(near: Neighbourhood, spins: Array, random: Array) -> Array:
    """On the sphere. The draw leaves out any anisotropy, which a Metropolis choice then makes up for."""
    fields = near.local_fields()
    squares = dot(fields, fields)
    axes = unit(np.where(squares[..., None] < NO_FIELD, [0.0, 0.0, 1.0], fields))
    x = np.maximum(near.bath.betas * np.sqrt(squares), 1e-30)
    drops = -np.log1p(fraction(random[..., 0]) * np.expm1(-2 * x)) / x
    return near.accepted(spins, unit(around(axes, drops, random[..., 1])), 0.0, random[..., 2])


UPDATE = Update(
    "heat_bath",
    "Glauber, J. Math. Phys. 4, 294 (1963); on the sphere, Miyatake et al., J. Phys. C 19, 2539 (1986)",
    ("ising", "potts", "clock", "blume_capel", "heisenberg"),
)
