"""The list of bonds that lattices and graphs share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spinsweep.arrays import Floats, Integers

Sites = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Bonds:
    """Each bond once. A double bond is listed twice, and no bond joins a site to itself."""

    first: Sites
    second: Sites
    weight: Floats  # multiplies the shell's coupling
    shell: NDArray[np.int8]  # from 0

    @classmethod
    def in_one_shell(cls, first: ArrayLike, second: ArrayLike, weight: ArrayLike) -> "Bonds":
        weights = np.asarray(weight, np.float64)
        return cls(np.asarray(first, np.int32), np.asarray(second, np.int32), weights, np.zeros(len(weights), np.int8))

    def __len__(self) -> int:
        return len(self.first)

    def degrees(self, sites: int) -> Integers:
        return np.bincount(self.first, minlength=sites) + np.bincount(self.second, minlength=sites)
