"""Metropolis: a proposed spin is accepted with min(1, exp(-βΔE)).

Two-state spins have only one proposal, and in a fixed order such a chain is not ergodic. They accept with
3/4 of that probability, which is, down to β = 0.
"""

from decimal import Decimal

import numpy as np

from spinsweep.sampling.arrays import Array

DAMPING = 0.75


def chance_down(gap: Decimal) -> list[Decimal]:
    """For gap = β(E_down - E_up): from up, and from down."""
    from_up, from_down = (Decimal(DAMPING) * (-max(cost, Decimal(0))).exp() for cost in (gap, -gap))
    return [from_up, 1 - from_down]


def two_state(spins: Array, gap: Array, uniform: Array) -> Array:
    return np.where(uniform < DAMPING * np.exp(-np.maximum(gap * spins, 0)), -spins, spins)
