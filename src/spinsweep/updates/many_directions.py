"""The heat bath for clock spins of many states, at a cost that does not depend on their number.

A state at the angle δ from the local field has the weight exp(-x (1 - cos δ)), with x = β|field|. A tangent to
1 - cos δ lies below it, so it gives an upper bound that falls off geometrically on either side of the field. A state
is drawn from that bound, and kept with the ratio of the two: about three times in four. If all attempts fail the spin
stays, which keeps detailed balance, since they do not depend on it.
"""

from collections.abc import Callable

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.kinds.vector import fraction
from spinsweep.updates.neighbourhood import Neighbourhood

FEWEST_STATES = 33  # with fewer, it is quicker to weigh each
ATTEMPTS = 16
LAST_TOUCH = 0.7  # a tangent further out would cross 1 - cos δ before the last state
# In scaled energies, whose unit is the least that any rule for discrete spins resolves: a field that counts as none,
# and the coldest β.
NO_FIELD, MOST_BETA = 1.0, 0.17
TIE = 2e-6  # the angle within which a field counts as along a state, as it often is but for rounding


def clock(near: Neighbourhood, spins: Array, random: Callable[[int], Array]) -> Array:
    """`random(attempt)` gives (site, chain, number)."""
    states = len(near.kind.values)
    step, side = 2 * np.pi / states, (states + 1) // 2
    fields = _local_fields(near, states)
    x = np.minimum(near.bath.betas, MOST_BETA) * np.abs(fields) + 1e-15
    last_below = np.floor((np.angle(fields) + TIE) / step).astype(np.int64)
    gap = np.maximum(np.angle(fields) - step * last_below, 0)
    touch = np.clip(x**-0.5, np.minimum(gap, step - gap), LAST_TOUCH)
    rate = x * np.sin(touch)
    chance_below = 1 / (1 + np.exp(np.clip(rate * (2 * gap - step), -60, 60)))

    chosen, is_open = spins.copy(), np.ones(spins.shape, bool)
    for attempt in range(ATTEMPTS):
        for_side, for_steps, for_keeping, _ = np.moveaxis(fraction(random(attempt)), -1, 0)
        is_below = for_side <= chance_below
        steps = np.minimum(-np.log1p(for_steps * np.expm1(-side * step * rate)) / (step * rate), side - 1).astype(int)
        beyond = np.where(is_below, gap, step - gap) - touch + step * steps
        excess = 2 * np.cos(touch) * np.sin(beyond / 2) ** 2 + np.sin(touch) * (np.sin(beyond) - beyond)
        # With an odd number of states, both sides reach the last one.
        is_kept = is_open & (for_keeping <= np.exp(-np.clip(x * excess, 0, 60))) & (is_below | (steps < states - side))
        chosen[is_kept] = (last_below + np.where(is_below, -steps, 1 + steps))[is_kept] % states
        is_open &= ~is_kept
        if not is_open.any():
            break
    return chosen


def _local_fields(near: Neighbourhood, states: int) -> Array:
    """As complex numbers, from the energies of two states."""
    along, turned = (-near.energies(near.kind.values[state], np.float64) for state in (0, states // 4))
    angle = 2 * np.pi * (states // 4) / states
    fields = along + 1j * (turned - along * np.cos(angle)) / np.sin(angle)
    return np.where(np.abs(fields) < NO_FIELD, 1e-9, fields)
