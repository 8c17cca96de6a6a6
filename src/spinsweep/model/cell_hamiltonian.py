"""A lattice model's matrices for one cell, in H = -Σ Sᵢ·M·Sⱼ + Σ S·A·S, from its short keys and its cell's own."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from spinsweep.arrays import Floats
from spinsweep.model.geometry.cell import Cell
from spinsweep.model.geometry.custom_cell import in_space
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.hamiltonian import Model
from spinsweep.model.material import Material

TENSOR_KEYS = ("coupling_z", "dmi", "kitaev", "gamma")
Z = (0.0, 0.0, 1.0)


def dmi_matrix(vectors: Floats | Sequence[float]) -> Floats:
    """For each D, the matrix for which Sᵢ·M·Sⱼ = D·(Sᵢ × Sⱼ)."""
    return np.asarray(np.cross(np.asarray(vectors)[..., None, :], np.eye(3)), np.float64)


def uniaxial(axis: Sequence[float] | None) -> Floats:
    """The matrix of (S·n)², where n defaults to z."""
    unit = np.array(axis or Z) / np.linalg.norm(axis or Z)
    return np.asarray(np.outer(unit, unit))


def has_tensors(model: Model) -> bool:
    """Whether any bond is more than a number."""
    lattice = model.geometry
    return isinstance(lattice, Lattice) and (lattice.cell.has_tensors or any(map(model.value, TENSOR_KEYS)))


def bond_tensors(model: Model) -> Floats:
    """M of each of the cell's `shell_bonds`."""
    assert isinstance(model.geometry, Lattice)
    return _bond_tensors(model.geometry.cell, model.coupling, *map(model.value, (*TENSOR_KEYS, "dmi_direction")))


@lru_cache(maxsize=16)
def _bond_tensors(cell: Cell, coupling: tuple[float, ...], *values: Any) -> Floats:
    coupling_z, dmi, kitaev, gamma, dmi_direction = values
    bonds = cell.shell_bonds(len(coupling))
    shells = [bond.shell for bond in bonds]
    own = np.array([bond.tensor or bond.weight * np.eye(3) for bond in bonds]).reshape(-1, 3, 3)
    tensors = own * np.array(coupling)[shells, None, None]
    if coupling_z:
        tensors[:, 2, 2] = own[:, 2, 2] * np.array(coupling_z)[shells]
    if dmi:
        directions = _unit(in_space(cell.displacements(bonds)))
        if dmi_direction == "interfacial":
            directions = _unit(np.cross(Z, directions))
        tensors += dmi_matrix(directions * np.array(dmi)[shells, None])
    for axis in range(3) if kitaev or gamma else ():  # the honeycomb's first three bonds are its x, y and z bonds
        tensors[axis, axis, axis] += kitaev or 0
        tensors[axis, [axis - 1, axis - 2], [axis - 2, axis - 1]] += gamma or 0
    tensors.flags.writeable = False
    return np.asarray(tensors)


def _unit(vectors: Floats) -> Floats:
    """What is next to nothing becomes 0."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 1e-9 * lengths.max(), lengths, np.inf))


def site_tensors(model: Model) -> Floats:
    """A of each basis site: the model's anisotropy, and the site's own."""
    scale = model.energy_scale * (model.value("spin_length") or 1) ** 2
    own = np.array([site.anisotropy or np.zeros((3, 3)) for site in model.cell_sites])
    return np.asarray(scale * own + model.anisotropy * uniaxial(model.value("anisotropy_axis")))


def material_of(model: Model) -> Material:
    """The whole Hamiltonian of one cell, for spins of as many components as the model's."""
    assert isinstance(model.geometry, Lattice)
    cell, components = model.geometry.cell, model.spin.components
    bonds, (vectors, positions) = cell.shell_bonds(len(model.coupling)), cell.cartesian
    if model.kind == "heisenberg":
        tensors, anisotropy = bond_tensors(model), site_tensors(model)
    else:
        tensors = np.multiply.outer([model.coupling[bond.shell] * bond.weight for bond in bonds], np.eye(components))
        anisotropy = np.multiply.outer([model.anisotropy] * len(positions), np.eye(components))
    first, second = np.array([bond[:2] for bond in bonds], np.int64).reshape(-1, 2).T
    offsets = np.array([bond.offset for bond in bonds], np.int64).reshape(-1, cell.dimension)
    names = tuple(site.name for site in cell.sites) if any(site.name for site in cell.sites) else ()
    return Material(vectors, positions, first, second, offsets, tensors, anisotropy, names, model.moments)
