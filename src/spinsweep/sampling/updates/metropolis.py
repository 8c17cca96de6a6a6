"""Metropolis: a proposed spin is accepted with min(1, exp(-βΔE)).

Two-state spins have only one proposal, and in a fixed order such a chain is not ergodic. They accept with
3/4 of that probability, which is, down to β = 0. With more states, two sweeps can lead anywhere.
"""

from collections.abc import Callable
from decimal import Decimal

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.neighbourhood import Neighbourhood, dot, unit

DAMPING = 0.75


def chance_down(gap: Decimal) -> list[Decimal]:
    """For gap = β(E_down - E_up): from up, and from down."""
    from_up, from_down = (Decimal(DAMPING) * (-max(cost, Decimal(0))).exp() for cost in (gap, -gap))
    return [from_up, 1 - from_down]


def two_state(spins: Array, gap: Array, uniform: Array) -> Array:
    return np.where(uniform < DAMPING * np.exp(-np.maximum(gap * spins, 0)), -spins, spins)


def discrete(near: Neighbourhood, values: Array, spins: Array, random: Array) -> Array:
    """The high word of random × (states - 1) picks one of the other states, and the low word decides."""
    step, rest = np.divmod(random.astype(np.int64) * (len(values) - 1), 2**32)
    proposed = values[(step + 1 + spins - values[0]) % len(values)]
    chances = near.weights(near.gains(spins) - near.gains(proposed))
    if len(values) == 2:
        chances -= chances // 4
    return np.where(rest // 2 < chances, proposed, spins)


def vector(near: Neighbourhood, proposal: Callable[[Array, Array, Array], Array], spins: Array, random: Array) -> Array:
    proposed = unit(proposal(spins, near.rates.widths[near.kind.chains.temperature_of], random))
    return near.accepted(spins, proposed, dot(near.local_fields(), spins - proposed), random[..., 2])
