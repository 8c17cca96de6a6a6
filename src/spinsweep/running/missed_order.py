"""The warning that the spins order at a wavevector which the order parameter does not see."""

from fractions import Fraction
from itertools import product

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model import Lattice
from spinsweep.study import Point

# A peak is S(k)/N, which is the m² that its wavevector would give. It counts if it passes all three:
TIMES_M2 = 10
LEAST_PEAK = 0.05
TIMES_NOISE = 5  # free spins give up to basis/N

ZONES = 3  # along each axis: with a basis, S(k) does not repeat from one zone to the next
MOST_ZONES = 256


def missed_order(point: Point, spectra: Array | None, m2: Floats) -> list[str]:
    """`spectra` are as in `analysis.fourier`, and `m2` is by temperature. Random bonds order at no one wavevector."""
    lattice = point.model.geometry
    if spectra is None or not isinstance(lattice, Lattice) or (point.disorder and point.disorder.bonds != "none"):
        return []
    floors = np.maximum(TIMES_M2 * m2, max(LEAST_PEAK, TIMES_NOISE * lattice.basis_size / lattice.sites))
    peaks = [(*_peak(spectra[t], lattice, bool(point.model.field)), floors[t]) for t in np.flatnonzero(floors < 1)]
    missed = [(height, wavevector) for height, wavevector, floor in peaks if height > floor]
    if not missed:
        return []
    typed = f"[{', '.join(map(str, max(missed)[1]))}]"
    return [
        f"S(k) peaks at {typed}, far above the order parameter, so m does not show this order; "
        f"set measure.order to {typed}"
    ]


def _peak(spectrum: Array, lattice: Lattice, in_field: bool) -> tuple[float, tuple[Fraction, ...]]:
    """Of (a, b, k...): the highest S(k)/N, and its wavevector in reciprocal cell units."""
    size, periodic = lattice.basis_size, np.array(lattice.periodic)
    grid = np.where(periodic, 1, 2) * lattice.shape
    power = np.einsum("aa...->...", spectrum).real.copy()
    at_zero = spectrum.reshape(size, size, -1)[..., 0]
    if in_field:  # without the uniform part, which along an open axis leaks into every other wavevector of the grid
        at_zero = (np.eye(size) - 1 / size) @ at_zero @ (np.eye(size) - 1 / size)
        axes = np.ix_(*(np.arange(length) for length in power.shape))
        leaks = np.ones(power.shape, bool)
        for index, wraps in zip(axes, periodic, strict=True):
            leaks &= (index == 0) if wraps else (index == 0) | (index % 2 == 1)
        power[leaks] = 0
        power.flat[0] = np.trace(at_zero).real
    index = np.array(np.unravel_index(power.argmax(), power.shape))
    matrix = spectrum[:, :, *index] if index.any() else at_zero
    steps = (index + grid * _zones(lattice)).astype(np.int64)
    phases = np.exp(-2j * np.pi * (steps / grid) @ np.array(lattice.cell.basis).T)
    heights = np.einsum("ga,ab,gb->g", phases, matrix, phases.conj()).real / lattice.sites**2
    best = steps[(heights >= heights.max() - 1e-3 * abs(heights.max())).argmax()]
    if size == 1:  # of k and -k, the one that comes first
        best = np.array(min(best.tolist(), (-best % grid).tolist()))
    return float(heights.max()), tuple(map(Fraction, best.tolist(), grid.tolist()))


def _zones(lattice: Lattice) -> Integers:
    """(zone, axis), from the nearest on."""
    count = 1 if lattice.basis_size == 1 else ZONES if ZONES**lattice.dimension <= MOST_ZONES else 2
    return np.array(sorted(product(range(count), repeat=lattice.dimension), key=sum))
