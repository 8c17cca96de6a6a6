"""The exact arithmetic under the measurements."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spinsweep.sampling.measurement.histograms import BLOCKS, EnergyHistograms
from spinsweep.sampling.numerics import int128, tempering


def as_int(limbs):
    return sum(int(limb) << 32 * k for k, limb in enumerate(limbs))


@given(st.integers(0, 2**62 - 1), st.integers(-(2**62), 2**62))
def test_wide_integers(a, b):
    square, signed = (
        int128.carried(int128.limbs_of_square(np.array([a]))),
        int128.carried(int128.limbs_of(np.array([b]))),
    )
    assert as_int(square[0]) == a * a >> 32
    assert as_int(int128.add(square, signed)[0]) == ((a * a >> 32) + b) % 2**128
    assert int128.to_float(int128.subtract(signed, square))[0] == pytest.approx(b - (a * a >> 32), rel=1e-15)


@given(st.integers(0, 2**32 - 1))
def test_the_fixed_point_logarithm(random):
    found = tempering.minus_log2(np.array([random], np.uint32))[0] / 2**tempering.LOG_BITS
    assert found == pytest.approx(-np.log2((random | 1) / 2**32), abs=2e-7)


@pytest.mark.parametrize(("gap", "chance"), [(-5, 1), (0, 1), (2**20, np.exp(-0.5)), (2**23, np.exp(-4)), (2**31, 0)])
def test_swaps_are_accepted_with_the_metropolis_chance(gap, chance):
    rate = tempering.exchange_rates(np.array([0.75, 0.25]), 2.0**-20)[:1]
    evenly = np.arange(2**15, 2**32, 2**16).astype(np.uint32)
    assert tempering.accepts(np.array([0]), np.array([gap]), rate, evenly).mean() == pytest.approx(chance, abs=2e-5)


@given(st.lists(st.lists(st.integers(-(2**30), 2**30), min_size=1, max_size=9), min_size=1, max_size=4))
def test_histograms_merge_to_that_of_all_their_readings(batches):
    def filled(energies):
        histograms, energies = EnergyHistograms.empty(1), np.array(energies)
        histograms.add(0, energies % BLOCKS, energies, np.abs(energies))
        return histograms

    merged, whole = EnergyHistograms.empty(1), filled([energy for batch in batches for energy in batch])
    for batch in batches:
        merged.merge(filled(batch))
    assert (merged.first, merged.shift) == (whole.first, whole.shift)
    np.testing.assert_allclose(merged.sums, whole.sums, rtol=1e-14)
