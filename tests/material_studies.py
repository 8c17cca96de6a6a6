"""Studies with tensor bonds, and their energies and averages worked out without spinsweep."""

import numpy as np
from material_models import dm
from scipy import constants

from spinsweep import Sampler

GENERAL = np.array([[1, 0.5, -0.2], [-0.1, 0.7, 0.4], [0.3, -0.6, -0.8]])
FIELD = np.array([0.3, -0.2, 0.5])
KELVIN_PER_MEV = constants.e / 1e3 / constants.k
MEV_PER_TESLA = 1e3 * constants.value("Bohr magneton in eV/T")


def unit(vector):
    return np.divide(vector, np.linalg.norm(vector, axis=-1, keepdims=True))


def uniaxial(constant, axis):
    return constant * np.outer(unit(axis), unit(axis))


def heisenberg(lattice, temperatures=1, sampling=None, **model):
    return {
        "model": {"kind": "heisenberg", **model},
        "lattice": lattice,
        "temperatures": temperatures,
        "sampling": {"replicas": 1, **(sampling or {})},
        "measure": {"structure_factor": False},
    }


def bond(first, second, offset, coupling=1, **keys):
    return {"from": first, "to": second, "offset": list(offset), "coupling": np.asarray(coupling).tolist(), **keys}


def custom(shape, vectors, basis, bonds, boundary="periodic", **keys):
    cell = {"vectors": np.asarray(vectors).tolist(), "basis": basis, "bonds": bonds, **keys}
    return {"kind": "custom", "cell": cell, "sizes": [list(shape)], "boundary": boundary}


def dimers(count, coupling=GENERAL, **keys):
    return custom([count], [[4]], [[0], [0.25]], [bond(0, 1, [0], coupling, **keys)])


def in_field(vector):
    return {"field": float(np.linalg.norm(vector)), "field_direction": list(map(float, vector))}


def bonds_of(material):
    return list(zip(material.first, material.second, material.offsets, material.tensors, strict=True))


def random_spins(*shape):
    return unit(np.random.default_rng(3).normal(size=(*shape, 3)))


def plain_energy(spins, bonds, anisotropy=0, fields=0, periodic=True):
    """H of spins as (cell..., basis site, 3). A bond is (from, to, offset, M); the rest may be by basis site."""
    shape, sites = spins.shape[:-2], spins.shape[-2]
    total = np.einsum("...ai,aij,...aj->...", spins, np.broadcast_to(anisotropy, (sites, 3, 3)), spins).sum()
    total -= (spins * fields).sum()
    cells = np.indices(shape).reshape(len(shape), -1).T
    for first, second, offset, tensor in bonds:
        ends = cells + offset
        kept = (periodic | (ends % shape == ends)).all(axis=1)
        total -= (spins[(*cells[kept].T, first)] @ tensor * spins[(*(ends[kept] % shape).T, second)]).sum()
    return total


def energy_of(study, spins, device="numpy", **point):
    sampler = Sampler.from_study(study, device=device, **point)
    sampler.spins = spins.reshape(-1, 3)
    return sampler.energies()[0, 0]


def sphere():
    """Points and weights of a Gauss-Legendre rule."""
    heights, weights = np.polynomial.legendre.leggauss(20)
    z, azimuth = (grid.ravel() for grid in np.meshgrid(heights, np.arange(40) * np.pi / 20))
    radius = np.sqrt(1 - z**2)
    return np.stack([radius * np.cos(azimuth), radius * np.sin(azimuth), z], axis=1), np.tile(weights, 40)


def one_spin(field, anisotropy, temperature):
    """⟨H⟩ and ⟨S⟩."""
    spins, weights = sphere()
    energy = (spins @ anisotropy * spins).sum(axis=1) - spins @ field
    weights = weights * np.exp(-energy / temperature)
    return np.average(energy, weights=weights), np.average(spins, axis=0, weights=weights)


def one_dimer(tensor, fields, temperature):
    """⟨H⟩, ⟨S₀⟩ and ⟨S₁⟩, and ⟨S₀ × S₁⟩."""
    spins, weights = sphere()
    fields = np.broadcast_to(fields, (2, 3))
    energy = -spins @ tensor @ spins.T - (spins @ fields[0])[:, None] - spins @ fields[1]
    chances = np.outer(weights, weights) * np.exp(-energy / temperature)
    chances /= chances.sum()
    products = spins.T @ chances @ spins
    cross = np.array([(dm(axis) * products).sum() for axis in np.eye(3)])
    return (chances * energy).sum(), np.array([chances.sum(axis=1), chances.sum(axis=0)]) @ spins, cross


def assert_mean(samples, expected, most_error):
    """Independent samples along the first axis agree within 4 standard errors, which must themselves be small."""
    found, error = samples.mean(axis=0, dtype=float), samples.std(axis=0, ddof=1, dtype=float) / np.sqrt(len(samples))
    assert np.all(error < most_error), f"errors {error} are not under {most_error}"
    assert np.all(np.abs(found - expected) <= 4 * error), f"{found} ± {error}, expected {expected}"
