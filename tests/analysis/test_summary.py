import dataclasses

import exact
import numpy as np
import pytest
from synthetic import ar1, point_data, torus_draws

from spinsweep.analysis.summary import summarise, target_reached


def exact_values(beta):
    result = exact.ising_graph(16, exact.torus_edges((4, 4)), beta)
    return {
        "energy": result.e,
        "specific_heat": result.c,
        "magnetization": 0.0,
        "uniform_susceptibility": beta * 16 * result.m2,
        "order_parameter": result.abs_m,
        "m2": result.m2,
        "m4": result.m4,
        "susceptibility": beta * 16 * (result.m2 - result.abs_m**2),
        "binder": result.binder,
    }


def test_observables_match_enumeration():
    betas = [0.6, exact.BETA_C_SQUARE, 0.2, 0.0]
    values = summarise(point_data(*torus_draws(np.random.default_rng(1), 4, betas, 16, 5000, 2.0), betas)).values
    for t, beta in enumerate(betas):
        for name, expected in exact_values(beta).items():
            assert abs(values[name][t] - expected) <= 4 * values[f"{name}_error"][t], name
            assert values[f"{name}_error"][t] < 0.025
    assert values["converged"].all()
    assert np.isnan(values["correlation_length"]).all()


@pytest.mark.parametrize(("chains", "times", "tau"), [(1, 1500, 2.0), (2, 700, 5.0), (16, 100, 1.0)])
def test_one_sigma_bars_cover_the_exact_value(chains, times, tau):
    betas = np.full(1500, exact.BETA_C_SQUARE)  # each temperature is an independent run
    values = summarise(point_data(*torus_draws(np.random.default_rng(2), 4, betas, chains, times, tau), betas)).values
    expected = exact_values(betas[0])
    for name in ("energy", "specific_heat", "binder"):
        assert 0.63 < np.mean(abs(values[name] - expected[name]) < values[f"{name}_error"]) < 0.73, name


def test_groups_of_unequal_length_and_size_are_weighted():
    rng = np.random.default_rng(3)
    long, short = ar1(rng, 1.0, (12, 4000, 1)), ar1(rng, 1.0, (2, 300, 1))
    parts = [point_data(energy, energy, [1.0], groups=2) for energy in (long, short)]
    joined = {
        name: np.concatenate([getattr(p, name) for p in parts]) for name in ("bins", "bin_length", "group_chains")
    }
    values = summarise(dataclasses.replace(parts[0], **joined)).values
    assert values["energy"][0] == pytest.approx(np.r_[long.ravel(), short.ravel()].mean(), abs=1e-12)
    assert values["energy_error"][0] == pytest.approx(np.sqrt(2 / (long.size + short.size)), rel=0.3)


def test_replicas_frozen_with_either_sign_give_the_magnetization_its_true_error():
    rng = np.random.default_rng(4)
    m = np.array([1, 1, 1, -1])[:, None, None] * (0.9 + 0.01 * rng.standard_normal((4, 1000, 1)))
    values = summarise(point_data(rng.standard_normal(m.shape), m, [1.0])).values
    assert values["magnetization_error"][0] == pytest.approx(0.45, rel=0.05)
    assert values["order_parameter_error"][0] < 3e-4
    assert values["converged"][0]


@pytest.mark.parametrize("level", [-2.0, -1.234567, 0.0])
@pytest.mark.parametrize("chains", [1, 3])
def test_a_frozen_chain_gives_numbers(level, chains):
    ones = np.ones((chains, 1000, 1))
    summary = summarise(point_data(level * ones, ones, [10.0]))
    values = {name: value[0] for name, value in summary.values.items() if "length" not in name}
    assert np.isfinite(list(values.values())).all()
    assert values["energy"] == pytest.approx(level) and values["binder"] == pytest.approx(2 / 3)
    assert 0 <= values["specific_heat"] < 1e-9 and values["energy_error"] < 1e-12
    assert values["tau_energy"] == 0.5 and values["converged"]


def test_one_measurement_has_values_but_no_errors():
    summary = summarise(point_data(np.full((1, 1, 1), -1.0), np.full((1, 1, 1), 0.5), [1.0]))
    assert summary.values["energy"][0] == -1.0 and np.isnan(summary.values["energy_error"][0])
    assert "sampling.sweeps" in summary.advice[0]


def test_correlation_length_and_helicity_follow_their_formulas():
    ones = np.ones((2, 100, 3))
    extra = {"wave2": ones * [0.05, 0.0, 0.5], "twist_cos": 0.8 * ones, "twist_sin2": 0.01 * ones}
    data = point_data(-ones, ones / 2, [2, 1, 0.5], extra=extra, axis_cells=4, axis_reciprocal=7.0, volume=8.0)
    values = summarise(data).values
    assert values["correlation_length"][0] == pytest.approx(2 / (7 / np.pi * np.sin(np.pi / 4)))
    assert np.isnan(values["correlation_length"][1:]).all()  # infinite, and imaginary
    assert values["helicity"][0] == pytest.approx((16 * 0.8 - 2 * 16**2 * 0.01) / 8)


def test_a_correlation_length_lost_in_noise_keeps_an_error():
    rng = np.random.default_rng(5)
    m, wave = rng.standard_normal((2, 4, 1000, 50))
    data = point_data(m, m, np.ones(50), extra={"wave2": wave**2}, axis_cells=8, axis_reciprocal=2 * np.pi)
    values = summarise(data).values
    assert (values["correlation_length"] < 10 * values["correlation_length_error"]).all()
    assert (values["correlation_length_error"] < 0.4).all()


def test_disorder_errors_come_from_samples_and_squares_are_unbiased():
    rng = np.random.default_rng(6)
    samples = 4000
    centres = np.repeat(3 * rng.standard_normal(samples), 2)[:, None, None]
    energy = centres + ar1(rng, 3.0, (2 * samples, 8, 1))  # so short that one chain's own variance is half too low
    summary = summarise(point_data(energy, energy, [1.0], sites=1, samples=samples))
    values = summary.values
    assert abs(values["specific_heat"][0] - 1) < 4 * values["specific_heat_error"][0] < 0.08
    each = summary.sample_values["energy"]
    assert each == pytest.approx(energy.reshape(samples, -1, 1).mean(axis=1))
    assert values["energy_error"][0] == pytest.approx(each.std() / np.sqrt(samples), rel=0.15)
    assert values["binder"][0] == pytest.approx(1 - (energy**4).mean() / (3 * (energy**2).mean() ** 2))


def test_a_gap_in_the_ladder_is_named():
    ones = np.ones((2, 100, 5))
    data = point_data(ones, ones, [2, 1, 0.5, 0.25, 0.1], swap_rate=np.array([0.4, 0.01, 0.0, 0.3, np.nan]))
    (warning,) = summarise(data).warnings
    assert "between T = 1 and 4" in warning


def test_a_target_needs_small_errors_and_convergence():
    rng = np.random.default_rng(7)
    energy = rng.standard_normal((16, 1000, 2))
    data = point_data(energy, energy, [2, 1])
    assert target_reached(data, {"energy": 0.011})
    assert not target_reached(data, {"energy": 0.011, "binder": 1e-4})
    assert not target_reached(point_data(energy[:, :20], energy[:, :20], [2, 1]), {"energy": 1.0})
