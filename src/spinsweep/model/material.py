"""The Hamiltonian of one cell: H = -Σ Sᵢ·M·Sⱼ + Σ S·A·S, with unit spins and each bond once."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from spinsweep.arrays import Array, Floats, Integers, stored_text
from spinsweep.model.hashing import content_hash


@dataclass(frozen=True, eq=False)
class Material:
    """A bond runs from site `first` of cell 0 to site `second` of cell `offset`. Walked backwards, it has Mᵀ."""

    vectors: Floats  # (axis, cartesian): only the lattice's axes
    positions: Floats  # (site, cartesian): site a of cell n lies at n @ vectors + positions[a]
    first: Integers  # (bond,)
    second: Integers  # (bond,)
    offsets: Integers  # (bond, axis)
    tensors: Floats  # (bond, n, n): M for spins of n components, in meV if read from a file
    anisotropy: Floats  # (site, n, n): A, which is symmetric
    names: tuple[str, ...] = ()
    moments: Floats | None = None  # (site,), in Bohr magnetons, not negative
    description: str = ""  # one line: the format, sites, bonds, terms and convention
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Material) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    def __repr__(self) -> str:
        return f"Material(sites={self.sites}, bonds={self.bond_count})"

    @property
    def sites(self) -> int:
        return len(self.positions)

    @property
    def bond_count(self) -> int:
        return len(self.first)

    @property
    def components(self) -> int:
        return int(self.anisotropy.shape[-1])

    @property
    def bond_vectors(self) -> Floats:
        """(bond, cartesian): from each bond's first site to its second."""
        return np.asarray(self.offsets @ self.vectors + self.positions[self.second] - self.positions[self.first])

    @cached_property
    def identity(self) -> str:
        """A hash of all that changes a result: not of the description, the notes or the warnings."""
        moments = () if self.moments is None else self.moments
        numbers = content_hash(*(getattr(self, key) for key in _NUMBERS), moments)
        return hashlib.sha256("\0".join((numbers, *self.names)).encode()).hexdigest()

    def to_arrays(self) -> dict[str, Array]:
        """Numbers and UTF-8 bytes only, so that any file format holds them. ARRAY_AXES names their axes."""
        arrays: dict[str, Array] = {key: getattr(self, key) for key in _NUMBERS}
        arrays["description"] = np.array(self.description.encode())
        for key in _TEXTS:
            if texts := getattr(self, key):
                arrays[key] = np.array([text.encode() for text in texts])
        if self.moments is not None:
            arrays["moments"] = self.moments
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Material":
        values: dict[str, Any] = {key: np.asarray(arrays[key], kind) for key, kind in _NUMBERS.items()}
        values |= {key: tuple(map(stored_text, np.asarray(arrays[key]).tolist())) for key in _TEXTS if key in arrays}
        if "moments" in arrays:
            values["moments"] = np.asarray(arrays["moments"], np.float64)
        return cls(**values, description=stored_text(np.asarray(arrays["description"]).item()))


_NUMBERS = {
    **dict.fromkeys(("vectors", "positions"), "float64"),
    **dict.fromkeys(("first", "second", "offsets"), "int64"),
    **dict.fromkeys(("tensors", "anisotropy"), "float64"),
}
_TEXTS = ("names", "notes", "warnings")

ARRAY_AXES: dict[str, tuple[str, ...]] = {
    "vectors": ("cell_axis", "cartesian"),
    "positions": ("basis_site", "cartesian"),
    **dict.fromkeys(("first", "second"), ("cell_bond",)),
    "offsets": ("cell_bond", "cell_axis"),
    "tensors": ("cell_bond", "tensor_row", "tensor_column"),
    "anisotropy": ("basis_site", "tensor_row", "tensor_column"),
    **dict.fromkeys(("names", "moments"), ("basis_site",)),
    "description": (),
    "notes": ("note",),
    "warnings": ("warning",),
}
