"""Potts spins: one of q states. The vector of a state is its one-hot vector less the mean, scaled to length 1."""

import math
from typing import TYPE_CHECKING

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.engine import Sweeper
from spinsweep.sampling.kinds.discrete import Discrete
from spinsweep.sampling.updates.swendsen_wang import States

if TYPE_CHECKING:
    from spinsweep.sampling.device.state import DeviceState


class Potts(Discrete):
    @property
    def skips(self) -> bool:
        return len(self.values) > 1.5 * (
            2 * self.model.geometry.bond_count / self.model.sites + 1
        )  # skipping costs too

    def vectors(self, spins: Array) -> Array:
        q = len(self.values)
        return np.asarray(((q * np.eye(q) - 1) / math.sqrt(q * (q - 1)))[spins])

    def pair(self, a: Array, b: Array) -> Array:
        return np.asarray(a == b).view(np.int8)

    def along(self, spins: Array) -> Array:
        return np.asarray(spins == 0).view(np.int8)

    def magnetization(self, spins: Array) -> Array:
        return np.where(spins == 0, 1.0, -1 / (len(self.values) - 1))

    def host_sweeper(self, spins: Array) -> Sweeper:
        from spinsweep.sampling.host.clusters import ClusterSweeper

        if self.chains.update == "swendsen_wang":
            return ClusterSweeper(self.chains, States(len(self.values)), spins)
        return super().host_sweeper(spins)

    def device_sweeper(self, device: "DeviceState") -> Sweeper:
        from spinsweep.sampling.device.clusters import ClusterSweeper

        if self.chains.update == "swendsen_wang":
            return ClusterSweeper(device, States(len(self.values)))
        return super().device_sweeper(device)


KIND = Potts
