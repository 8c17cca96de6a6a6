"""From the top eigenvectors of J(q) to patterns of unit spins, in a basis that does not depend on the solver's."""

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model.modes.peaks import MAX_MODES
from spinsweep.model.modes.spectrum import Spectrum
from spinsweep.model.modes.ties import are_tied, slack

TILT = 0.02  # a smaller share of a spin along an axis is noise, and dropping it costs m at most 2e-4
CLEAR_WEIGHT = 0.05  # of the largest: a site with less takes its direction from its neighbours
CANCELLED = 0.01  # a field below this share of its bonds' strength leaves a site out


def top_space(spectrum: Spectrum, wavevector: Floats) -> Array:
    """(mode, site, component): the eigenvectors that are level with the top, up to one more than MAX_MODES."""
    values, vectors = spectrum.upper(wavevector, MAX_MODES + 1)
    near = values >= values[0] - slack(spectrum, wavevector, vectors[0])
    values, vectors = values[near], vectors[near]
    if len(values) > 1 and spectrum.components == 1:
        vectors = vectors[are_tied(spectrum, np.tile(wavevector, (len(values), 1)), values, vectors)]
    space: Array = vectors.reshape(-1, spectrum.sites, spectrum.components)
    if len(space) == 1 or not spectrum.on_site.any():
        return space
    # A single-ion anisotropy is given, not computed with noise. However small, it decides where the bonds do not.
    on_site = np.einsum("kai,aij,laj->kl", space.conj(), spectrum.on_site, space)
    levels, mixtures = np.linalg.eigh(on_site)
    spread = levels[-1] - levels[0]
    if spread <= max(np.ptp(np.linalg.eigvalsh(np.diag(values) - on_site)), 0.01 * np.abs(spectrum.on_site).max()):
        return space
    return np.asarray(np.einsum("kl,kai->lai", mixtures[:, levels >= levels[-1] - 0.01 * spread], space))


def patterns(spectrum: Spectrum, wavevector: Floats, space: Array) -> Array:
    """(mode, site, component): orthonormal, and with equal weight on every site that takes part."""
    space = _canonical(_evened(_filled(spectrum, wavevector, space)))
    space = np.where(np.abs(space) < TILT * np.linalg.norm(space, axis=2, keepdims=True), 0, space)
    return _canonical(_evened(space))


def _weights(space: Array) -> Floats:
    return np.asarray(np.sqrt((np.abs(space) ** 2).sum(axis=(0, 2))), np.float64)


def _filled(spectrum: Spectrum, wavevector: Floats, space: Array) -> Array:
    """A weakly coupled sublattice has next to no weight in the eigenvector, yet it orders in the others' field."""
    weights = _weights(space)
    is_set = weights >= CLEAR_WEIGHT * weights.max()
    space = space * np.divide(1, weights, out=np.zeros_like(weights), where=is_set)[:, None]
    if is_set.all():
        return space
    sites, size = spectrum.sites, spectrum.components
    matrix = spectrum.matrices(wavevector[None])[0].reshape(sites, size, sites, size)
    strengths = np.zeros((sites, sites))
    np.add.at(strengths, (spectrum.material.first, spectrum.material.second), spectrum.strengths)
    strengths += strengths.T
    fields, available, new = np.zeros(space.shape, complex), np.zeros(sites), is_set.copy()
    while new.any():
        fields += np.einsum("aibj,kbj->kai", matrix[:, :, new], space[:, new])
        available += strengths[:, new].sum(axis=1)
        sizes = _weights(fields)
        new = ~is_set & (sizes > CANCELLED * available)
        new &= sizes >= CLEAR_WEIGHT * sizes.max(where=new, initial=0)  # the strongest fields act first
        found = fields[:, new] / sizes[new, None]
        space[:, new] = found if np.iscomplexobj(space) else found.real
        is_set |= new
    return space


def _evened(space: Array) -> Array:
    """Scales the sites to equal weight and makes the modes orthonormal, in turns until both hold."""
    for _ in range(100):
        weights = _weights(space)
        rows = (space / np.where(weights > 0, weights, 1)[:, None]).reshape(len(space), -1)
        overlaps, mixtures = np.linalg.eigh(rows @ rows.conj().T)
        space = ((mixtures / np.sqrt(overlaps)).conj().T @ rows).reshape(space.shape)
        if np.ptp(_weights(space)[weights > 0]) < 1e-10:
            break
    return space


def _canonical(space: Array) -> Array:
    """Gram-Schmidt on the projections of the unit vectors, in their order. It fixes the phases too."""
    rows, basis = space.reshape(len(space), -1), []
    for _ in range(len(space)):
        shares = (np.abs(rows) ** 2).sum(axis=0)
        pivot = int((shares > 0.37 * shares.max()).argmax())  # no simple fraction, on which rounding could decide
        vector = rows[:, pivot].conj() @ rows / np.sqrt(shares[pivot])
        rows = rows - np.outer(rows @ vector.conj(), vector)
        basis.append(vector)
    return np.array(basis).reshape(space.shape)
