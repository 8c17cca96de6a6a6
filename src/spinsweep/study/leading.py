"""`measure.order: leading`: the top modes of a model's J(q), as the plainest order that measures the same."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from spinsweep.model import Disorder, Lattice, Model
from spinsweep.model.cell_hamiltonian import material_of
from spinsweep.model.material import Material
from spinsweep.model.modes import LeadingOrder, leading_order
from spinsweep.model.modes.spectrum import is_own_reverse
from spinsweep.observables.base import Modes, Order


def cell_of(model: Model) -> Material:
    """Nothing tells the many components of a Potts spin apart, so one stands for all."""
    return material_of(replace(model, kind="ising", q=None) if model.kind == "potts" else model)


def mean_cell(model: Model, disorder: Disorder | None) -> Material:
    """With each bond averaged over the disorder."""
    bonds = disorder.bonds if disorder else "none"
    if disorder and bonds == "gaussian":
        return cell_of(replace(model, coupling=(disorder.mean,) * len(model.coupling)))
    material = cell_of(model)
    return (
        replace(material, tensors=(1 - 2 * disorder.p) * material.tensors) if disorder and bonds != "none" else material
    )


@lru_cache(maxsize=64)  # scans of the field, the temperature or the vacancies leave the material as it is
def leading_on(material: Material, shape: tuple[int, ...], periodic: tuple[bool, ...]) -> LeadingOrder:
    return leading_order(material, shape, periodic)


def plain_order(leading: LeadingOrder, lattice: Lattice, miniature: Lattice) -> Order:
    modes = _without_components(tuple((vector, amplitudes) for vector, amplitudes in leading.modes))
    amplitudes = np.array([each for _, each in modes])
    if amplitudes.shape[-1] > 1 or not all(is_own_reverse(np.array(vector)) for vector, _ in modes):
        return modes
    if len(modes) == 1 and not any(modes[0][0]) and (amplitudes == 1).all():
        return "uniform"
    if len(modes) == 1 and _is_staggered(modes, miniature) and lattice.is_bipartite:
        return "staggered"
    return tuple(vector for vector, _ in modes) if lattice.basis_size == 1 and (amplitudes == 1).all() else modes


def _without_components(modes: Modes) -> Modes:
    """Where every pattern comes once for each spin component, as in a Kitaev-Heisenberg ferromagnet."""
    by_component: list[list[tuple[tuple[float, ...], tuple[tuple[complex, ...], ...]]]] = [[] for _ in modes[0][1][0]]
    for vector, amplitudes in modes:
        used = np.flatnonzero(np.any(amplitudes, axis=0))
        if len(used) != 1:
            return modes
        by_component[used[0]].append((vector, tuple((site[used[0]],) for site in amplitudes)))
    return tuple(by_component[0]) if all(set(each) == set(by_component[0]) for each in by_component) else modes


def _is_staggered(modes: Modes, lattice: Lattice) -> bool:
    ((vector, amplitudes),) = modes
    signs = np.array(amplitudes)[:, 0]
    nearest = (bond for bond in lattice.cell_bonds if bond.shell == 0)
    if any(signs[b.first] * signs[b.second] * (-1) ** round(2 * np.dot(vector, b.offset)) != -1 for b in nearest):
        return False  # which saves colouring a cell of many bonds
    cells = np.indices(lattice.shape).reshape(lattice.dimension, -1).T
    pattern = np.outer(1 - 2 * (np.rint(2 * cells @ vector) % 2), signs).ravel()
    return lattice.sublattice_signs is not None and np.array_equal(pattern, lattice.sublattice_signs)
