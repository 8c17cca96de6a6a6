"""What the sites of one colour see, as the NumPy statements of the local updates take it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.sampling.numerics.boltzmann import BoltzmannWeights

if TYPE_CHECKING:
    from spinsweep.sampling.host.colours import Colour
    from spinsweep.sampling.kinds.base import Kind


@dataclass(frozen=True)
class Neighbourhood:
    """Arrays are (link or site, chain), and energies are scaled as in `rates`."""

    kind: "Kind"
    colour: "Colour"
    rates: BoltzmannWeights
    couplings: Array
    fields: Array
    neighbours: Array

    def gains(self, spins: Array) -> Array:
        """-E of these discrete spins, or of one value at every site, with each term cut to a whole number."""
        kind = self.kind
        by_link = self.couplings * kind.pair(spins[self.colour.rows] if spins.ndim else spins, self.neighbours)
        gains = self.colour.sum_links(by_link.astype(np.int32)) + (self.fields * kind.along(spins)).astype(np.int32)
        return np.asarray(gains - self.anisotropy(spins).astype(np.int32))

    def weights(self, gaps: Array) -> Integers:
        return self.rates.weights(gaps, self.kind.chains.temperature_of)

    def local_fields(self) -> Array:
        """For unit vectors, with a last axis of components."""
        axis = self.kind.along(np.eye(self.kind.format.components))
        return np.asarray(
            self.colour.sum_links(self.couplings[..., None] * self.neighbours) + self.fields[..., None] * axis
        )

    def anisotropy(self, spins: Array) -> Array:
        terms = self.kind.anisotropy(spins)
        return np.asarray(0.0 if terms is None else self.rates.scaled(self.kind.model.anisotropy) * terms)

    @property
    def betas(self) -> Array:
        return self.rates.betas[self.kind.chains.temperature_of]

    def accepted(self, old: Array, proposed: Array, gaps: Array | float, random: Array) -> Array:
        """The Metropolis choice between two unit vectors, where `gaps` leaves out the anisotropy."""
        costs = self.betas * (gaps + self.anisotropy(proposed) - self.anisotropy(old))
        return np.where((fraction(random) <= np.exp(-np.clip(costs, 0, 60)))[..., None], proposed, old)


NO_FIELD = 1e-20  # a squared local field below this has no direction


def fraction(random: Array) -> Array:
    return (random + 0.5) / 2**32


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def unit(spins: Array) -> Array:
    return np.asarray(spins / np.sqrt(dot(spins, spins))[..., None])


def around(axes: Array, drops: Array, random: Array) -> Array:
    """Unit vectors at 1 - cos θ = drop from their axes, with a random azimuth. The frame is that of Duff et al."""
    azimuths, (x, y, z) = 2 * np.pi * fraction(random), np.moveaxis(axes, -1, 0)
    radii = np.sqrt(np.maximum(drops * (2 - drops), 0))
    u, v = radii * np.cos(azimuths), radii * np.sin(azimuths)
    shared = u * x + v * y
    tilt = shared / (1 + np.abs(z))
    across = np.stack([u - tilt * x, v - tilt * y, np.where(z < 0, shared, -shared)], axis=-1)
    return np.asarray((1 - drops)[..., None] * axes + across)
