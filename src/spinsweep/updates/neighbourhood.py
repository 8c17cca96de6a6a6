"""What the sites of one colour see, as the NumPy rules of the local updates take it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.model import SpinKind, Term
from spinsweep.model.kinds.vector import fraction

NO_FIELD = 1e-20  # a squared local field below this has no direction


class Bath(NamedTuple):
    """For each chain."""

    betas: Array
    widths: Array  # of a unit vector's step
    weights: Callable[[Array], Integers]  # 2^31 exp(-β × an energy change)


@dataclass(frozen=True)
class Neighbourhood:
    """Arrays are (link or site, chain), and energies are scaled as in `BoltzmannWeights`."""

    kind: SpinKind
    terms: list[tuple[Term, Array]]  # each with its strengths
    rows: Integers  # each link's site
    sum_links: Callable[[Array], Array]
    bath: Bath
    neighbours: Array  # the spin at the far end of each link

    def energies(self, spins: Array, dtype: type = np.int32) -> Array:
        """E of these discrete spins, or of one value at every site. As integers, each term is cut to a whole number."""
        own = spins[self.rows] if spins.ndim else spins
        return self._total(
            (term, (strengths * term.energy(own if term.on_bonds else spins, self.neighbours)).astype(dtype))
            for term, strengths in self.terms
        )

    def local_fields(self) -> Array:
        """For unit vectors, with a last axis of components."""
        linear = ((term, strengths) for term, strengths in self.terms if term.is_linear)
        return self._total((term, h[..., None] * term.local_field(self.neighbours)) for term, h in linear)

    def accepted(self, old: Array, proposed: Array, change: Array | float, random: Array) -> Array:
        """The Metropolis choice between two unit vectors. `change` is that of the linear terms' energy."""
        for term, strengths in self.terms:
            if not term.is_linear:
                change = change + strengths * term.energy(proposed) - strengths * term.energy(old)
        chance = np.exp(-np.clip(self.bath.betas * change, 0, 60))
        return np.where((fraction(random) <= chance)[..., None], proposed, old)

    def _total(self, parts: Iterable[tuple[Term, Array]]) -> Array:
        return np.asarray(sum(self.sum_links(part) if term.on_bonds else part for term, part in parts))
