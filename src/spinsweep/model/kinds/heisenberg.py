"""Heisenberg spins: unit vectors in space, with the field along z unless it is given a direction."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.kinds.vector import Vector, fraction


class Heisenberg(Vector):
    name = "heisenberg"
    planes = components = 3
    field_axis = 2
    ordered: tuple[float, ...] = (0, 0, 1)

    @classmethod
    def with_field_along(cls, direction: Sequence[float]) -> Self:
        kind = cls(0)
        kind.ordered = kind.direction = tuple(part / math.hypot(*direction) for part in direction)
        return kind

    def along(self, spins: Array) -> Array:
        return spins @ np.array(self.direction) if self.direction else super().along(spins)

    def proposal(self, spins: Array, widths: Array, random: Array) -> Array:
        """Uniform over a cap that has width² of the sphere's area."""
        return around(spins, 2 * widths**2 * fraction(random[..., 0]), random[..., 1])


def around(axes: Array, drops: Array, random: Array) -> Array:
    """Unit vectors at 1 - cos θ = drop from their axes, with a random azimuth. The frame is that of Duff et al."""
    azimuths, (x, y, z) = 2 * np.pi * fraction(random), np.moveaxis(axes, -1, 0)
    radii = np.sqrt(np.maximum(drops * (2 - drops), 0))
    u, v = radii * np.cos(azimuths), radii * np.sin(azimuths)
    shared = u * x + v * y
    tilt = shared / (1 + np.abs(z))
    across = np.stack([u - tilt * x, v - tilt * y, np.where(z < 0, shared, -shared)], axis=-1)
    return np.asarray((1 - drops)[..., None] * axes + across)
