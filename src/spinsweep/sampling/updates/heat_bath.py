"""Heat bath: the new spin is drawn from its Boltzmann distribution, whatever the old one was."""

from decimal import Decimal

import numpy as np

from spinsweep.sampling.arrays import Array

NEVER = 60  # exp(-60) is far below every threshold's resolution


def chance_down(gap: Decimal) -> list[Decimal]:
    """For gap = β(E_down - E_up)."""
    return [1 / (1 + max(min(gap, Decimal(NEVER)), Decimal(-NEVER)).exp())]


def two_state(spins: Array, gap: Array, uniform: Array) -> Array:
    """The rare outcome takes the small numbers, where float32 is finest."""
    favoured = np.where(gap < 0, -1, 1)
    return np.where(uniform * (1 + np.exp(np.minimum(np.abs(gap), NEVER))) < 1, -favoured, favoured)
