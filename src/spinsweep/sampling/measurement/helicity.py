"""The sums from which the helicity modulus of XY spins follows."""

import math

import numpy as np

from spinsweep.arrays import Floats
from spinsweep.model.disorder import Disorder
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.hamiltonian import Model
from spinsweep.sampling.numerics.disorder import GAUSSIAN_LIMIT


def twist_bounds(model: Model, disorder: Disorder | None) -> dict[str, tuple[float, float, float]]:
    """Each sum's bound, divisor and quantum. They hold for every sample, so that all jobs share one unit."""
    lattice, bounds = model.geometry, {}
    if model.kind != "xy" or not isinstance(lattice, Lattice) or not any(lattice.periodic) or not lattice.bond_count:
        return {}
    cell_bonds, spread, mean = lattice.cell_bonds, 1.0, 0.0
    if disorder and disorder.bonds == "gaussian":
        spread, mean = GAUSSIAN_LIMIT, abs(disorder.mean)
    strengths = np.array([abs(b.weight) * (spread * abs(model.coupling[b.shell]) + mean) for b in cell_bonds])
    terms = np.abs(levers(lattice, lattice.cell.steps(cell_bonds) @ lattice.vectors)) * strengths
    for name, part in (("twist_cos", terms[:1]), ("twist_sin", terms[1:])):
        quantum, pooled = math.ldexp(1.0, math.frexp(part.max())[1]), math.sqrt(len(part))
        bounds[name] = quantum * lattice.bond_count * pooled, lattice.sites * pooled, quantum
    return bounds


def levers(lattice: Lattice, bond_vectors: Floats) -> Floats:
    """(row, bond): the mean of x² over the periodic axes, then the projection x on each of them."""
    axes = lattice.vectors[list(lattice.periodic)]
    projections = axes @ bond_vectors.T / np.linalg.norm(axes, axis=1)[:, None]
    return np.vstack([(projections**2).mean(axis=0), projections])
