"""Exchange with a matrix on each bond: -Sᵢ·M·Sⱼ. A bond's strength is the norm of M, which bounds its energy."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model.cell_hamiltonian import TENSOR_KEYS, bond_tensors
from spinsweep.model.disorder import Disorder
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.hamiltonian import Model
from spinsweep.model.kinds.vector import dot
from spinsweep.model.terms.base import Draws
from spinsweep.model.terms.exchange import Exchange


class TensorExchange(Exchange):
    """Its table has two rows for each of the cell's bonds, M and then Mᵀ: nine numbers over the norm, and the norm."""

    keys: Mapping[str, tuple[str, ...]] = dict.fromkeys((*TENSOR_KEYS, "dmi_direction"), ("heisenberg",))
    is_plain = False
    table: Array

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        assert isinstance(model.geometry, Lattice)
        self.copies, self.tensors = model.geometry.copies, bond_tensors(model)
        # The largest sum over a row or a column is at least the spectral norm, and needs no library's rounding.
        self.norms = np.maximum(*(np.abs(self.tensors).sum(axis).max(axis=1) for axis in (1, 2)))
        units = self.tensors / np.where(self.norms, self.norms, 1)[:, None, None]
        both_ways = np.stack([units, units.swapaxes(1, 2)], axis=1).reshape(-1, 9)
        self.table = np.column_stack([both_ways, np.repeat(self.norms, 2)])

    def __str__(self) -> str:
        given = [f"model.{key}" for key in TENSOR_KEYS if self.model.value(key)]
        return f"tensor bonds ({', '.join(given) or 'a matrix or a DMI in the cell'})"

    @property
    def strength(self) -> float:
        """The largest."""
        return float(self.norms.max(initial=0))

    @property
    def sizes(self) -> Floats:
        return np.repeat(self.norms, self.copies)

    @cached_property
    def rows(self) -> Integers:
        return np.repeat(2 * np.arange(len(self.copies)), self.copies)

    def energy(self, spins: Array, others: Array | None = None) -> Array:
        assert others is not None
        return -dot(spins, self.local_field(others))

    def local_field(self, others: Array) -> Array:
        return np.asarray(others @ self.table[self.rows, :9].reshape(-1, 3, 3).swapaxes(1, 2))

    def draw(self, disorder: Disorder, draws: Draws) -> Floats:
        return self.sizes[None]

    def bound(self, disorder: Disorder, all_alike: bool) -> Floats:
        return np.array([self.strength]) if all_alike else self.sizes
