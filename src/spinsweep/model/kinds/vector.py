"""What all unit vectors share. They are float32, and the measure of a spin is normalised to 1."""

from abc import ABC, abstractmethod

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.kinds.base import SpinKind

LENGTH_TOLERANCE = 1e-4


class Vector(SpinKind, ABC):
    bits = 32
    has_whole_products = False
    gap = 0.25
    free_entropy = 0.0
    field_axis: int

    @abstractmethod
    def proposal(self, spins: Array, widths: Array, random: Array) -> Array:
        """A symmetric step, from the first two of each spin's random numbers. At width 1 it is uniform."""

    def vectors(self, spins: Array) -> Array:
        return spins

    def pair(self, a: Array, b: Array) -> Array:
        return dot(a, b)

    def along(self, spins: Array) -> Array:
        return spins[..., self.field_axis]

    def random_spins(self, random: Array) -> Array:
        return self.proposal(np.array(type(self).ordered, np.float32), np.ones(1), random)

    def invalid(self, spins: Array) -> Array:
        # NumPy is slow to sum over a short last axis.
        squares = sum(np.square(component, dtype=np.float64) for component in np.moveaxis(spins, -1, 0))
        return np.asarray(~(np.abs(np.sqrt(squares) - 1) <= LENGTH_TOLERANCE))

    def describe_spins(self) -> str:
        return f"a vector of {self.components} components and length 1"

    def to_state(self, spins: Array) -> Array:
        return np.ascontiguousarray(spins, np.float32).reshape(len(spins), -1)

    def from_state(self, state: Array, sites: int) -> Array:
        return state.reshape(len(state), sites, self.planes)


def fraction(random: Array) -> Array:
    return (random + 0.5) / 2**32


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def unit(spins: Array) -> Array:
    return np.asarray(spins / np.sqrt(dot(spins, spins))[..., None])
