"""Over-relaxation: a unit vector turns half way around its local field, at no cost in energy.

Anisotropy does make it cost, and a Metropolis choice then keeps detailed balance.
"""

from collections.abc import Callable

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.chains import Conditions
from spinsweep.sampling.engine import Sweeper, run_sweeps
from spinsweep.sampling.neighbourhood import NO_FIELD, Neighbourhood, dot, unit


def vector(near: Neighbourhood, spins: Array, random: Array) -> Array:
    fields = near.local_fields()
    squares = dot(fields, fields)[..., None]
    turned = unit(2 * dot(spins, fields)[..., None] / np.maximum(squares, NO_FIELD) * fields - spins)
    return near.accepted(spins, np.where(squares < NO_FIELD, spins, turned), 0.0, random[..., 2])


class Overrelaxed:
    """On either engine: `passes` of over-relaxation, numbered on through the run, before each sweep of the update."""

    def __init__(self, update: Sweeper, relaxation: Sweeper, passes: int) -> None:
        self.update, self.relaxation, self.passes = update, relaxation, passes

    def configure(self, conditions: Conditions) -> None:
        self.update.configure(conditions)
        self.relaxation.configure(conditions)

    def relax(self, sweep: int) -> None:
        run_sweeps(self.relaxation, sweep * self.passes, self.passes)

    def sweep(self, first: int, count: int) -> None:
        for sweep in range(first, first + count):
            self.relax(sweep)
            self.update.sweep(sweep, 1)


def probed_sweep(sweeper: Sweeper, sweep: int, remember: Callable[[], None]) -> None:
    """One sweep that calls `remember` after any over-relaxation, which the acceptance must not count."""
    if isinstance(sweeper, Overrelaxed):
        sweeper.relax(sweep)
        sweeper = sweeper.update
    remember()
    sweeper.sweep(sweep, 1)
