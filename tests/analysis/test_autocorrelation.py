import numpy as np
import pytest
from synthetic import ar1, point_data

from spinsweep.analysis.autocorrelation import series_tau
from spinsweep.analysis.summary import summarise


@pytest.mark.parametrize("tau", [0.5, 2.0, 20.0])
def test_fft_gives_the_tau_of_ar1(tau):
    series = ar1(np.random.default_rng(1), tau, (8, 40_000, 1))
    (found,), (relative,) = series_tau(series, np.zeros(1))
    assert abs(found - tau) < 4 * relative * tau
    assert relative < 0.05


def test_fft_declines_a_series_too_short_for_its_window():
    series = ar1(np.random.default_rng(1), 500.0, (8, 200, 1))
    assert np.isinf(series_tau(series, np.zeros(1))[1]).all()


@pytest.mark.parametrize(
    ("chains", "times", "tau"),
    [(2, 1000, 2.0), (16, 20_000, 100.0), (64, 300, 3.0)],
    ids=["series", "longer than the series", "many short chains"],
)
def test_tau_is_right_in_sweeps(chains, times, tau):
    rng = np.random.default_rng(2)
    energy, order = ar1(rng, tau, (chains, times, 3)), 10 + ar1(rng, 1.5 * tau, (chains, times, 3))
    values = summarise(point_data(energy, order, [3, 2, 1], measure_every=10)).values
    for name, expected in (("tau_energy", 10 * tau), ("tau_order", 15 * tau)):
        assert (abs(values[name] - expected) < 4 * values[f"{name}_error"]).all()
        assert (values[f"{name}_error"] < 0.26 * values[name]).all()  # as from 30 independent blocks


def test_a_faint_slow_mode_reaches_tau_and_the_error():
    rng = np.random.default_rng(3)
    shape = (16, 30_000, 1)
    energy = ar1(rng, 0.5, shape) + 0.15 * ar1(rng, 300.0, shape)
    values = summarise(point_data(energy, 10 + ar1(rng, 0.5, shape), [1.0])).values
    power = 1 + 0.15**2 * 600
    assert values["tau_energy"][0] == pytest.approx(power / 2 / (1 + 0.15**2), rel=0.4)
    assert values["energy_error"][0] == pytest.approx(np.sqrt(power / energy.size), rel=0.25)


def test_a_series_whose_squares_underflow_counts_as_still():
    series = 1e-300 * np.random.default_rng(0).normal(size=(2, 64, 1))
    with np.errstate(invalid="raise"):
        tau, error = series_tau(series, np.zeros(1))
    assert (tau.tolist(), error.tolist()) == ([0.5], [np.inf])
