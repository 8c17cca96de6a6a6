"""What the sites of one colour see, as the NumPy rules of the local updates take it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.model.kinds.base import SpinKind
from spinsweep.model.kinds.vector import fraction

NO_FIELD = 1e-20  # a squared local field below this has no direction


@dataclass(frozen=True)
class Neighbourhood:
    """Arrays are (link or site, chain), and energies are scaled as in `BoltzmannWeights`."""

    kind: SpinKind
    couplings: Array
    fields: Array
    scaled_anisotropy: Array
    rows: Integers  # each link's site
    sum_links: Callable[[Array], Array]
    betas: Array
    widths: Array  # of a unit vector's step
    weights: Callable[[Array], Integers]  # 2^31 exp(-β × an energy change)
    neighbours: Array  # the spin at the far end of each link

    def gains(self, spins: Array) -> Array:
        """-E of these discrete spins, or of one value at every site, with each term cut to a whole number."""
        kind = self.kind
        by_link = self.couplings * kind.pair(spins[self.rows] if spins.ndim else spins, self.neighbours)
        gains = self.sum_links(by_link.astype(np.int32)) + (self.fields * kind.along(spins)).astype(np.int32)
        return np.asarray(gains - self.anisotropy(spins).astype(np.int32))

    def local_fields(self) -> Array:
        """For unit vectors, with a last axis of components."""
        axis = self.kind.along(np.eye(self.kind.components))
        return np.asarray(self.sum_links(self.couplings[..., None] * self.neighbours) + self.fields[..., None] * axis)

    def anisotropy(self, spins: Array) -> Array:
        terms = self.kind.anisotropy(spins)
        return np.asarray(0.0 if terms is None else self.scaled_anisotropy * terms)

    def accepted(self, old: Array, proposed: Array, gaps: Array | float, random: Array) -> Array:
        """The Metropolis choice between two unit vectors, where `gaps` leaves out the anisotropy."""
        costs = self.betas * (gaps + self.anisotropy(proposed) - self.anisotropy(old))
        return np.where((fraction(random) <= np.exp(-np.clip(costs, 0, 60)))[..., None], proposed, old)
