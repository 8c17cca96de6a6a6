"""What the engines need to know of a kind of spin.

H = -Σ J pair(s, s') - Σ h along(s) + D Σ anisotropy(s). Arrays of spins have any leading axes, and a last
axis of components if the spins are continuous. shaders/sampling/spins/<kind>.wgsl states the same in WGSL.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model.spins import spin_format
from spinsweep.sampling.chains import Chains, Conditions
from spinsweep.sampling.engine import Sweeper
from spinsweep.sampling.measurement.spec import MeasurementSpec, Order

if TYPE_CHECKING:
    from spinsweep.sampling.device.readers import Reader
    from spinsweep.sampling.device.state import DeviceState


class Kind(ABC):
    free_entropy: float  # ln Z/N at β = 0

    def __init__(self, chains: Chains) -> None:
        self.chains = chains
        self.model = chains.model
        self.format = spin_format(chains.model)

    @abstractmethod
    def vectors(self, spins: Array) -> Array:
        """With a last axis of components."""

    @abstractmethod
    def pair(self, a: Array, b: Array) -> Array: ...

    @abstractmethod
    def along(self, spins: Array) -> Array: ...

    def anisotropy(self, spins: Array) -> Array | None:
        return None

    def magnetization(self, spins: Array) -> Array:
        """The spin's vector along the field."""
        return self.along(spins)

    @abstractmethod
    def invalid(self, spins: Array) -> Array:
        """True for each spin that this kind cannot have."""

    @abstractmethod
    def describe_spins(self) -> str:
        """What a valid spin is, for messages."""

    @abstractmethod
    def start(self) -> Array:
        """(chain, site), random or ordered as the chains ask."""

    @abstractmethod
    def host_sweeper(self, spins: Array) -> Sweeper:
        """Updates `spins`, which is (site, chain), in place."""

    @abstractmethod
    def device_sweeper(self, device: "DeviceState") -> Sweeper: ...

    def to_state(self, spins: Array) -> Array:
        """The stored form of (chain, site) spins."""
        return np.ascontiguousarray(spins, np.float32 if self.format.bits == 32 else np.int8)

    def from_state(self, state: Array) -> Array:
        return state

    def shaped(self, rows: Array) -> Array:
        """States from a record, where each is one flat row."""
        return rows.reshape(len(rows), -1, self.format.planes) if self.format.bits == 32 else np.asarray(rows)

    def start_on_device(self, device: "DeviceState") -> None:
        from spinsweep.sampling.device.local import draw_start

        if self.chains.start == "random":
            draw_start(device)
        else:
            device.load(device.spins, self.to_state(self.start()))

    def shader_values(self) -> Mapping[str, object]:
        """Template values for this kind's shaders."""
        return {}

    def device_readers(self, device: "DeviceState", spec: MeasurementSpec) -> list["Reader"]:
        from spinsweep.sampling.device.readers import general_readers

        return general_readers(device, spec)

    def spec(self, order: Order) -> MeasurementSpec:
        return MeasurementSpec(self.chains, order)

    def further_sums(self, spins: Array, spec: MeasurementSpec) -> dict[str, Floats]:
        """(reading, chain) sums for any groups that `spec` added, from (site, chain) spins."""
        return {}

    @property
    def is_bit_identical(self) -> bool:
        """Whether every device gives the same spins."""
        return False

    @property
    def has_gaussian_terms(self) -> bool:
        """Their draws need log and cos, whose last bits differ between processors."""
        disorder = self.chains.disorder
        return bool(disorder and (disorder.bonds == "gaussian" or disorder.random_field))

    def conditions(self) -> Conditions:
        betas = np.array(self.chains.betas, np.float64)
        return Conditions(betas, self.model.field, self.first_widths(betas))

    def first_widths(self, betas: Floats) -> Floats:
        return np.zeros_like(betas)

    @property
    def tunes(self) -> bool:
        """Whether the warm-up calls `tuned_widths`."""
        return False

    def tuned_widths(self, widths: Floats, acceptance: Floats) -> Floats:
        return widths

    def total_energies(self, spins: Array, couplings: Floats, fields: Floats, occupied: Array) -> Floats:
        """H in float64, with the offset, of (chain, site) spins; the terms have a row for each chain, or one."""
        bonds = self.model.geometry.bonds
        if spins.dtype == np.float32:
            spins = spins.astype(np.float64)
        energy = -(couplings * self.pair(spins[:, bonds.first], spins[:, bonds.second])).sum(axis=1)
        energy -= (fields * self.along(spins)).sum(axis=1)
        if (anisotropy := self.anisotropy(spins)) is not None:
            energy += self.model.anisotropy * (occupied * anisotropy).sum(axis=1)
        return np.asarray(energy + self.model.offset)
