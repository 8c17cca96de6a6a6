"""Which waves count as equally good, given that couplings carry noise."""

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model.modes.spectrum import Spectrum

NOISE = 1e-3  # the relative error that a coupling may have: DFT's differ in the fourth digit


def slack(spectrum: Spectrum, wavevector: Floats, vector: Array | None = None) -> float:
    """How far noise can move the eigenvalue of this eigenvector, by default the top one."""
    vector = spectrum.top(wavevector[None])[1][0] if vector is None else vector
    exchange = 2 * (spectrum.tensors * _correlations(spectrum, wavevector, vector)).sum()
    return float(NOISE * abs(exchange) + spectrum.rounding)


def are_tied(spectrum: Spectrum, wavevectors: Floats, values: Floats, vectors: Array, by_angles: bool = False) -> Array:
    """Which of these waves noise could make as good as the best of them.

    Only the bonds on which two waves differ can do so. Thus a weak coupling between layers still decides their
    stacking, while equal stripes in two directions stay equal. `by_angles` sets aside where the spins point, and
    compares only the angles between them.
    """
    best = int(values.argmax())
    gaps = values[best] - values - spectrum.rounding
    result = gaps <= slack(spectrum, wavevectors[best], vectors[best])
    rival = _correlations(spectrum, wavevectors[best], vectors[best])
    for wave in np.flatnonzero(result & (gaps > 0)):
        change = _correlations(spectrum, wavevectors[wave], vectors[wave]) - rival
        differences = np.abs(np.trace(change, axis1=1, axis2=2)) if by_angles else np.abs(change).max(axis=(1, 2))
        result[wave] = gaps[wave] <= 2 * NOISE * spectrum.strengths @ differences
    return np.asarray(result)


def tied(spectrum: Spectrum, wavevectors: Floats, rival: Floats | None = None, *, by_angles: bool = False) -> Floats:
    """Those of the wavevectors that are as good as the best of them and of the rival."""
    if len(wavevectors) <= (rival is None):
        return wavevectors
    every = wavevectors if rival is None else np.concatenate([wavevectors, rival[None]])
    return np.asarray(wavevectors[are_tied(spectrum, every, *spectrum.top(every), by_angles)[: len(wavevectors)]])


def _correlations(spectrum: Spectrum, wavevector: Floats, vector: Array) -> Floats:
    """(bond, n, n): the products of the components of each bond's two spins."""
    material, wave = spectrum.material, vector.reshape(spectrum.sites, spectrum.components)
    far = wave[material.second] * np.exp(2j * np.pi * (material.offsets @ wavevector))[:, None]
    return np.asarray((wave[material.first, :, None].conj() * far[:, None, :]).real, np.float64)
