"""Two-state spins whose bonds have only a few sizes, so that counts of bits can stand for sums over them."""

from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Floats, Integers
from spinsweep.model import Disorder, Model

MOST_SIZES = 8


class FewWeights(NamedTuple):
    sizes: Floats  # each distinct |J|
    size_of_bond: Integers


def find_few_weights(model: Model, disorder: Disorder | None) -> FewWeights | None:
    if model.spin.bits > 1 or (disorder and disorder.bonds != "none"):
        return None
    each = np.abs(model.couplings)
    sizes = np.unique(each)
    return FewWeights(sizes, sizes.searchsorted(each)) if 0 < len(sizes) <= MOST_SIZES else None
