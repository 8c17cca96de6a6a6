"""The algebra of a kind of spin. Arrays of spins have any leading axes, and continuous spins a last one."""

import math
from functools import cached_property

import numpy as np

from spinsweep.arrays import Array


class SpinKind:
    """As it stands: a whole number in a signed byte, which is its own vector."""

    name: str
    bits = 8  # of one chain in a 32-bit word
    planes = 1  # words for each spin
    components = 1  # of the vector that stands for the spin in m, S(k) and q
    takes_q = False
    has_whole_products = True  # `pair` and `along` give -1, 0 or 1, so that energies can be exact integers
    gap = 1.0  # the least energy that breaks a bond of unit coupling; nominal for continuous spins
    ordered: int | tuple[float, ...] = 0  # every spin of an ordered start
    direction: tuple[float, ...] | None = None  # of the field, if it is not along the kind's own axis

    def __init__(self, q: int) -> None:
        self.q = q

    @cached_property
    def values(self) -> Array:
        return np.arange(self.q).astype(np.int8)

    @property
    def free_entropy(self) -> float:
        """ln Z/N at β = 0."""
        return math.log(len(self.values))

    def vectors(self, spins: Array) -> Array:
        """With a last axis of components."""
        return spins[..., None]

    def pair(self, a: Array, b: Array) -> Array:
        """What a bond's coupling multiplies."""
        return np.asarray(a * b)

    def along(self, spins: Array) -> Array:
        """What the field multiplies."""
        return spins

    def magnetization(self, spins: Array) -> Array:
        """The spin's vector along the field."""
        return self.along(spins)

    def random_spins(self, random: Array) -> Array:
        """Uniform, from 32-bit numbers: one for each discrete spin, or a last axis of them."""
        return np.asarray(self.values[random.astype(np.int64) * len(self.values) >> 32])

    def invalid(self, spins: Array) -> Array:
        """True for each spin that this kind cannot have."""
        return np.isin(spins, self.values, invert=True)

    def describe_spins(self) -> str:
        return f"a whole number from {self.values[0]} to {self.values[-1]}"

    def to_state(self, spins: Array) -> Array:
        """The stored form of (chain, site) spins: one flat row for each chain."""
        return np.ascontiguousarray(spins, np.int8)

    def from_state(self, state: Array, sites: int) -> Array:
        return np.asarray(state)
