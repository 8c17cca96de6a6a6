"""Small materials to test with, and their energy in a fixed state."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from spinsweep.arrays import Floats
from spinsweep.model.material import Material
from spinsweep.model.modes import spectrum

TRIANGULAR = [[1, 0, 0], [0.5, np.sqrt(3) / 2, 0]]
X, Y, Z = np.eye(3)
SQUARE, FCC = np.eye(3)[:2], (1 - np.eye(3)) / 2
HONEYCOMB, KAGOME = [[0, 0], [1 / 3, 1 / 3]], [[0, 0], [0.5, 0], [0, 0.5]]


def dm(vector: ArrayLike) -> Floats:
    x, y, z = np.asarray(vector, float)
    return np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]])


def crystal(
    vectors: ArrayLike, fractions: ArrayLike, *shells: float | ArrayLike | Callable[[Floats], ArrayLike], n: int = 3
) -> Material:
    """Bonds by shell: a number, a matrix, or a function from the bond's unit vector to a matrix."""
    cell = np.array(vectors, float)
    positions = np.array(fractions, float) @ cell
    reach = 2 if len(cell) <= 3 else 1
    offsets = np.array(list(product(range(-reach, reach + 1), repeat=len(cell))))
    first, second, step = np.indices((len(positions), len(positions), len(offsets))).reshape(3, -1)
    once = (first < second) | ((first == second) & (step > len(offsets) // 2))
    first, second, offsets = first[once], second[once], offsets[step[once]]
    ends = offsets @ cell + positions[second] - positions[first]
    lengths = np.linalg.norm(ends, axis=1)
    shell = np.unique(lengths.round(6), return_inverse=True)[1]
    kept = np.flatnonzero(shell < len(shells))
    tensors = []
    for bond in kept:
        value = shells[shell[bond]]
        matrix = np.asarray(value(ends[bond] / lengths[bond]) if callable(value) else value, float)
        tensors.append(matrix if matrix.ndim else matrix * np.eye(n))
    anisotropy = np.zeros((len(positions), n, n))
    return Material(cell, positions, first[kept], second[kept], offsets[kept], np.array(tensors), anisotropy)


def general_layer(seed: int = 0) -> Material:
    """A honeycomb layer in which no two entries are alike, and which TB2J's three decimals hold exactly."""
    bonds = crystal(4 * np.array(TRIANGULAR), [[0, 0], [1 / 3, 1 / 3]], 1, 1)
    random = np.random.default_rng(seed)
    tensors = 0.012 * random.integers(-40, 40, bonds.tensors.shape) + 3 * bonds.tensors
    axes = np.array([[0, 0, 1], [0.6, 0, 0.8]])
    anisotropy = np.array([-0.25, 0.5])[:, None, None] * axes[:, :, None] * axes[:, None, :]
    arrays = bonds.vectors, bonds.positions, bonds.first, bonds.second, bonds.offsets, tensors, anisotropy
    return Material(*arrays, ("Cr1", "Cr2"), np.array([3.0, 2.5]))


def energy(material: Material) -> float:
    """Of a fixed disordered state, on five cells a side."""
    axes = tuple(range(len(material.vectors)))
    spins = np.random.default_rng(1).normal(size=(material.sites, *[5] * len(axes), 3))
    spins /= np.linalg.norm(spins, axis=-1, keepdims=True)
    total = sum((own @ tensor * own).sum() for own, tensor in zip(spins, material.anisotropy, strict=True))
    for a, b, offset, tensor in zip(material.first, material.second, material.offsets, material.tensors, strict=True):
        total -= (spins[a] @ tensor * np.roll(spins[b], -offset, axes)).sum()
    return float(total)


def square(*shells, n=3):
    return crystal(SQUARE, [[0, 0]], *shells, n=n)


def triangular(*shells, n=3):
    return crystal(TRIANGULAR, [[0, 0]], *shells, n=n)


def kitaev(j, k):
    """The bond within the cell is the x bond, that along the first axis the y bond, and the other the z bond."""
    bonds = crystal(TRIANGULAR, HONEYCOMB, j)
    return replace(bonds, tensors=bonds.tensors + k * np.eye(3)[np.abs(bonds.offsets) @ [1, 2], None] * np.eye(3))


def chiral(d):
    return square(lambda r: np.eye(3) + dm(d * r))


def anisotropic(material, constant, axis=Z):
    return replace(material, anisotropy=np.tile(constant * np.outer(axis, axis), (material.sites, 1, 1)))


def noisy(material, seed=0):
    """Errors in the fourth digit: in every entry, if the bonds are tensors already."""
    random, tensors = np.random.default_rng(seed), material.tensors
    if spectrum.is_scalar(tensors):
        return replace(material, tensors=tensors * (1 + 2e-4 * random.normal(size=(len(tensors), 1, 1))))
    return replace(material, tensors=tensors + 1e-4 * random.normal(size=tensors.shape))
