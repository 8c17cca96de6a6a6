"""What all spins with a few states share: a signed byte each, and local updates with integer weights."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.engine import Sweeper
from spinsweep.sampling.kinds.base import Kind
from spinsweep.sampling.numerics.random_streams import RandomStream
from spinsweep.sampling.updates import LOCAL_UPDATES

if TYPE_CHECKING:
    from spinsweep.sampling.device.state import DeviceState

MOST_UNROLLED_STEPS = 8  # of the heat bath's walk over the values


class Discrete(Kind):
    """Its shader gives spin_of(value) besides the terms of H."""

    gains = "by_link"  # the file of shaders/sampling/gains; this one needs terms that are -1, 0 or 1
    ordered_value = 0

    def __init__(self, chains: Chains) -> None:
        super().__init__(chains)
        self.values = np.array(self.value_range(), np.int8)
        self.free_entropy = math.log(len(self.values))

    def value_range(self) -> range:
        return range(self.model.q or 0)

    @property
    def is_bit_identical(self) -> bool:
        return self.gains == "by_link" and not self.has_gaussian_terms

    @property
    def skips(self) -> bool:
        """Whether the heat bath should pass over the values that no neighbour has, as they all gain nothing."""
        return False

    def invalid(self, spins: Array) -> Array:
        outside = (spins < self.values[0]) | (spins > self.values[-1])
        return np.asarray(outside | (spins != np.rint(spins)) if spins.dtype.kind == "f" else outside)

    def describe_spins(self) -> str:
        return f"a whole number from {self.values[0]} to {self.values[-1]}"

    def shader_values(self) -> Mapping[str, object]:
        states, first = len(self.values), int(self.values[0])
        return {"states": states, "first_value": first, "local_energy": self.gains}

    def start(self) -> Array:
        from spinsweep.sampling.host.local import draw

        chains = self.chains
        if chains.start == "ordered":
            return np.full((chains.count, self.model.sites), self.ordered_value, np.int8)
        random = draw(chains, chains.layout.slot_of_site, 0, chains.key(RandomStream.START))
        return np.asarray(self.values[random.T.astype(np.int64) * len(self.values) >> 32])

    def host_sweeper(self, spins: Array) -> Sweeper:
        from spinsweep.sampling.host.local import LocalSweeper

        rule = LOCAL_UPDATES[self.chains.update].discrete
        return LocalSweeper(self, spins, lambda near, old, random: rule(near, self.values, old, random))

    def device_sweeper(self, device: "DeviceState") -> Sweeper:
        from spinsweep.sampling.device.local import LocalSweeper
        from spinsweep.sampling.device.three_states import TableSweeper, all_sites_alike

        if self.chains.update == "metropolis":
            return LocalSweeper(device, "metropolis_discrete", 2)
        if len(self.values) <= 3 and all_sites_alike(self.chains):
            return TableSweeper(device, self.values)
        steps = min(len(self.values), self.model.geometry.max_degree + 1) if self.skips else len(self.values)
        unrolled = steps if steps <= MOST_UNROLLED_STEPS else 0
        passes = steps * (1 if unrolled else 3) * (2 if self.skips else 1)
        return LocalSweeper(device, "heat_bath_discrete", passes, skips=self.skips, unrolled=unrolled)
