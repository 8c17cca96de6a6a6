import numpy as np
import pytest

from spinsweep.analysis.fourier import correlation, structure_factor

CASES = [
    ((6,), (True,)),
    ((5,), (False,)),
    ((4, 5), (True, True)),
    ((3, 4), (True, False)),
    ((2, 3, 3), (False, True, True)),
]


def spectra_of(spins, shape, periodic):
    grid = [cells if wraps else 2 * cells for cells, wraps in zip(shape, periodic, strict=True)]
    f = np.fft.rfftn(spins, grid, range(1, spins.ndim))
    return (f[:, None] * f.conj())[None]


@pytest.mark.parametrize("zones", [1, 3])
@pytest.mark.parametrize(("shape", "periodic"), CASES)
def test_structure_factor_equals_the_direct_sum(shape, periodic, zones):
    rng, d = np.random.default_rng(1), len(shape)
    vectors, basis = np.eye(d) + 0.3 * rng.random((d, d)), rng.random((3, d))
    spins = rng.standard_normal((3, *shape))
    reciprocal = 2 * np.pi * np.linalg.inv(vectors).T
    values, k = structure_factor(spectra_of(spins, shape, periodic), shape, periodic, basis, reciprocal, zones)
    positions = (basis[:, None] + np.indices(shape).reshape(d, -1).T).reshape(-1, d) @ vectors
    assert values[0] == pytest.approx(abs(np.exp(-1j * k @ positions.T) @ spins.ravel()) ** 2 / spins.size)
    along_first = k.reshape(zones * shape[0], -1, d)[:, 0]
    assert along_first == pytest.approx(np.outer(zones * np.fft.fftfreq(zones * shape[0]), reciprocal[0]))


@pytest.mark.parametrize(("shape", "periodic"), CASES)
def test_correlation_equals_the_mean_over_pairs(shape, periodic):
    spins = np.random.default_rng(2).standard_normal((2, *shape))
    values, offsets = correlation(spectra_of(spins, shape, periodic), shape, periodic)
    cells = np.indices(shape).reshape(len(shape), -1).T
    for index in np.ndindex(values.shape[3:]):
        other = cells + [axis[i] for axis, i in zip(offsets, index, strict=True)]
        other = np.where(periodic, other % shape, other)
        inside = ((other >= 0) & (other < shape)).all(axis=1)
        expected = (spins[0][*cells[inside].T] * spins[1][*other[inside].T]).mean()
        assert values[0, 0, 1][index] == pytest.approx(expected)
