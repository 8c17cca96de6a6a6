"""What all unit vectors share: float32 components, a Metropolis step that is tuned, over-relaxation and clusters."""

from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.sampling.engine import Sweeper
from spinsweep.sampling.kinds.base import Kind
from spinsweep.sampling.neighbourhood import Neighbourhood, dot
from spinsweep.sampling.numerics.boltzmann import energy_bound
from spinsweep.sampling.numerics.random_streams import RandomStream
from spinsweep.sampling.updates import heat_bath, metropolis, overrelaxation
from spinsweep.sampling.updates.swendsen_wang import Reflections

if TYPE_CHECKING:
    from spinsweep.sampling.device.state import DeviceState

LENGTH_TOLERANCE = 1e-4
NARROWEST = 1e-6  # a smaller step would be lost in float32


class Vector(Kind):
    """Its shader gives proposal and random_spin besides the terms of H. The measure of a spin is normalised to 1."""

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

    def invalid(self, spins: Array) -> Array:
        return np.asarray(~(np.abs(np.sqrt(np.square(spins, dtype=np.float64).sum(axis=-1)) - 1) <= LENGTH_TOLERANCE))

    def describe_spins(self) -> str:
        return f"a vector of {self.format.components} components and length 1"

    def random_spins(self, random: Array) -> Array:
        return self.proposal(self._ordered, np.ones(1), random)

    @property
    def _ordered(self) -> Array:
        return np.asarray(np.eye(self.format.components, dtype=np.float32)[self.field_axis])

    def start(self) -> Array:
        from spinsweep.sampling.host.local import draw

        chains = self.chains
        if chains.start == "ordered":
            return np.tile(self._ordered, (chains.count, self.model.sites, 1))
        return self.random_spins(
            draw(chains, chains.layout.slot_of_site, 0, chains.key(RandomStream.START)).swapaxes(0, 1)
        )

    @property
    def tunes(self) -> bool:
        return self.chains.update == "metropolis"

    def first_widths(self, betas: Floats) -> Floats:
        """About the thermal spread of a spin whose terms are all satisfied."""
        if not self.tunes:
            return super().first_widths(betas)
        stiffness = energy_bound(self.chains) + abs(self.model.field)
        return np.asarray(1 / np.sqrt(np.clip(np.minimum(betas, 1e100) * stiffness, 1, NARROWEST**-2)))

    def tuned_widths(self, widths: Floats, acceptance: Floats) -> Floats:
        """Towards an acceptance of one half."""
        return np.clip(widths * (0.5 + np.minimum(acceptance, 1)), NARROWEST, 1.0)

    def host_sweeper(self, spins: Array) -> Sweeper:
        from spinsweep.sampling.host.clusters import ClusterSweeper
        from spinsweep.sampling.host.local import LocalSweeper

        chains = self.chains
        update: Sweeper
        if chains.update == "swendsen_wang":
            update = ClusterSweeper(chains, Reflections(self.random_spins, self.field_axis), spins)
        else:
            update = LocalSweeper(self, spins, self._metropolis if self.tunes else heat_bath.vector)
        if not chains.overrelaxation:
            return update
        relaxation = LocalSweeper(self, spins, overrelaxation.vector, RandomStream.OVERRELAXATION)
        return overrelaxation.Overrelaxed(update, relaxation, chains.overrelaxation)

    def _metropolis(self, near: Neighbourhood, spins: Array, random: Array) -> Array:
        return metropolis.vector(near, self.proposal, spins, random)

    def device_sweeper(self, device: "DeviceState") -> Sweeper:
        from spinsweep.sampling.device.clusters import ClusterSweeper
        from spinsweep.sampling.device.local import LocalSweeper

        chains = self.chains
        update: Sweeper
        if chains.update == "swendsen_wang":
            update = ClusterSweeper(device, Reflections(self.random_spins, self.field_axis))
        else:
            update = LocalSweeper(device, f"{chains.update}_vector")
        if not chains.overrelaxation:
            return update
        relaxation = LocalSweeper(device, "overrelaxation_vector", stream=RandomStream.OVERRELAXATION)
        return overrelaxation.Overrelaxed(update, relaxation, chains.overrelaxation)
