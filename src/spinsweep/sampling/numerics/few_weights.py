"""Two-state spins whose bonds have only a few sizes, so that counts of bits can stand for sums over them."""

from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model import Disorder, Model

MOST_SIZES = 8


class FewWeights(NamedTuple):
    sizes: Floats  # one J for each distinct |J|
    size_of_bond: Integers
    is_reversed: Array  # for each bond: its sign is not that of its size


def find_few_weights(model: Model, disorder: Disorder | None) -> FewWeights | None:
    if model.spin.bits > 1 or (disorder and disorder.bonds != "none"):
        return None
    couplings = model.couplings
    sizes = np.unique(np.abs(couplings))
    if not 0 < len(sizes) <= MOST_SIZES:
        return None
    size_of_bond = sizes.searchsorted(np.abs(couplings))
    sizes[size_of_bond] = couplings
    return FewWeights(sizes, size_of_bond, couplings != sizes[size_of_bond])
