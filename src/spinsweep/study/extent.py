"""How a study's lattices grow: the axes that count as dimensions, and the lengths that go with them."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from spinsweep.model import Lattice
from spinsweep.model.material import Material

Shape = Sequence[int]


def growing_axes(shapes: Sequence[Shape]) -> list[int]:
    """A slab of fixed thickness is two-dimensional. Of a lone size, every axis with more than one cell counts."""
    axes = [axis for axis, sides in enumerate(zip(*shapes, strict=True)) if len(set(sides)) > 1]
    return axes or [axis for axis, side in enumerate(shapes[0]) if side > 1] or [0]


def have_one_proportion(shapes: Sequence[Shape], axes: Sequence[int]) -> bool:
    return len({tuple(Fraction(shape[axis], shape[axes[0]]) for axis in axes) for shape in shapes}) == 1


def thickness(lattice: Lattice, axes: Sequence[int]) -> float:
    """The volume over the area that `axes` span. It turns a helicity per volume into a stiffness per area."""
    vectors = lattice.vectors[list(axes)]
    return lattice.volume / math.sqrt(np.linalg.det(vectors @ vectors.T)) / math.prod(lattice.shape[a] for a in axes)


def bonded_dimension(material: Material, axes: Sequence[int]) -> int:
    """How many of `axes` the bonds carry an order along: chains that are not coupled are one-dimensional."""
    kept = material.tensors.any(axis=(1, 2))
    first, second, offsets = material.first[kept], material.second[kept], material.offsets[kept][:, list(axes)]
    near, far, steps = np.r_[first, second], np.r_[second, first], np.r_[offsets, -offsets]
    cells, root = np.zeros((material.sites, len(axes))), np.full(material.sites, -1)
    for start in range(material.sites):
        if root[start] < 0:
            root[start] = start
            # Breadth first, each site is placed in the cell that one bond leads to.
            while len(onward := np.flatnonzero((root[near] == start) & (root[far] < 0))):
                sites, places = np.unique(far[onward], return_index=True)
                cells[sites], root[sites] = cells[near[onward[places]]] + steps[onward[places]], start
    windings = cells[first] + offsets - cells[second]  # of the loop that each bond closes
    return max((int(np.linalg.matrix_rank(windings[root[first] == each])) for each in set(root[first])), default=0)


def stiffness_tensor(material: Material) -> np.ndarray:
    """Σ |J| r r / Σ |J| over the bonds, with r in the material's Cartesian axes."""
    strengths, steps = np.abs(material.tensors).max(axis=(1, 2)), material.bond_vectors
    return np.asarray(np.einsum("b,bi,bj->ij", strengths / strengths.sum(), steps, steps))


def bond_reach(material: Material, axes: Sequence[int]) -> float:
    """The root mean square length of a bond, in cells."""
    cell = np.linalg.norm(material.vectors[list(axes)], axis=1).mean()
    return float(math.sqrt(np.trace(stiffness_tensor(material))) / cell)
