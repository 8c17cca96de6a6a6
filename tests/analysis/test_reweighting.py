import exact
import numpy as np
import pytest
from synthetic import point_data, torus_draws

from spinsweep.analysis.reweighting import reweight


def within(result, name, expected, bound, where=slice(None)):
    # Errors from 8 blocks follow Student's t with 7 degrees of freedom, so the largest error sets the scale.
    errors = result.values[f"{name}_error"][where]
    assert abs(result.values[name][where] - expected).max() < 4 * errors.max(), name
    assert errors.max() < bound, name


def test_curves_and_free_energy_agree_with_kaufman_between_grid_points():
    betas = [0.7, 0.5, 0.3, 0.15, 0.0]
    result = reweight(point_data(*torus_draws(np.random.default_rng(1), 4, betas, 8, 20_000), betas, cells=128))
    where = slice(7, -1, 13)
    beta = result.betas[where]
    ln_z, e, c = np.array([[t.ln_z, t.e, t.c] for t in (exact.ising_torus(4, 4, b) for b in beta)]).T
    within(result, "energy", e, 0.003, where)
    within(result, "specific_heat", c, 0.005, where)
    within(result, "free_energy", -ln_z / beta / 16, 0.002, where)
    within(result, "entropy", ln_z / 16 + beta * e, 0.002, where)
    states = [exact.ising_graph(16, exact.torus_edges((4, 4)), b) for b in beta]
    within(result, "binder", [s.binder for s in states], 0.006, where)
    assert result.absolute.all() and not result.notes

    fine = np.linspace(0.39, 0.43, 81)
    heats = [exact.ising_torus(4, 4, b).c for b in fine]
    peak = next(peak for peak in result.peaks if peak["observable"] == "specific_heat")
    assert abs(peak["temperature"] - 1 / fine[np.argmax(heats)]) < 4 * peak["temperature_error"] < 0.03
    assert abs(peak["value"] - max(heats)) < 4 * peak["value_error"] < 0.02
    assert {peak["observable"] for peak in result.peaks} == {"specific_heat", "susceptibility"}


def oscillators(rng, betas, sites, times, offset=0.0):
    """Two quadratic terms a site: e = 1/β, c = 1, ln Z/N = -ln β. The order parameter is e too."""
    energy = rng.gamma(sites, 1 / (sites * np.asarray(betas)), (8, times, len(betas)))
    return energy + offset, energy


@pytest.mark.parametrize(("cells", "offset"), [(128, 0.0), (12, 0.0), (128, -1000.0)])
def test_continuous_energies_are_unbiased_even_in_wide_cells(cells, offset):
    betas = 1.02 ** -np.arange(4.0)
    draws = oscillators(np.random.default_rng(2), betas, 10_000, 20_000, offset)
    result = reweight(point_data(*draws, betas, sites=10_000, cells=cells))
    within(result, "energy", 1 / result.betas + offset, 5e-5)
    within(result, "order_parameter", 1 / result.betas, 5e-5)
    within(result, "specific_heat", 1.0, 0.008)
    within(result, "entropy", np.log(betas[-1] / result.betas), 1e-4)
    assert not result.absolute.any() and "free_energy" not in result.values
    assert "specific_heat" not in [peak["observable"] for peak in result.peaks]


def test_bands_match_the_scatter_between_runs():
    rng, betas = np.random.default_rng(3), [1.1, 1.0]
    runs = [
        reweight(point_data(*oscillators(rng, betas, 200, 200), betas, sites=200, cells=32)).values for _ in range(150)
    ]
    for name in ("energy", "specific_heat", "beta_free_energy"):
        values, errors = (np.array([run[key][100] for run in runs]) for key in (name, f"{name}_error"))
        assert np.sqrt((errors**2).mean()) == pytest.approx(values.std(), rel=0.2)


def test_agrees_with_pymbar():
    pymbar = pytest.importorskip("pymbar")
    betas = np.array([0.55, 0.4, 0.25])
    energy, m = torus_draws(np.random.default_rng(4), 4, betas, 8, 250)
    result = reweight(point_data(energy, m, betas, cells=128))
    e, order = (x.transpose(2, 0, 1).ravel() for x in (energy, abs(m)))
    mbar = pymbar.MBAR(
        16 * np.outer(np.r_[betas, result.betas[37]], e), [2000, 2000, 2000, 0], solver_protocol="robust"
    )
    assert result.values["beta_free_energy"][37] == pytest.approx((mbar.f_k[3] - mbar.f_k[2]) / 16, abs=1e-7)
    assert result.values["energy"][37] == pytest.approx(mbar.weights()[:, 3] @ e, abs=1e-7)
    assert result.values["order_parameter"][37] == pytest.approx(mbar.weights()[:, 3] @ order, abs=1e-7)


def test_declines_where_histograms_do_not_overlap():
    betas = [2.02, 2.0, 1.0, 0.505, 0.5]
    draws = oscillators(np.random.default_rng(5), betas, 10_000, 200)
    result = reweight(point_data(*draws, betas, sites=10_000, cells=128))
    assert not ((result.betas > 0.505) & (result.betas < 2.0)).any()
    assert set(result.segment) == {0, 1}
    assert "between T = 0.5 and 1.9802" in result.notes[0]
    apart = reweight(point_data(*(x[..., 1:4] for x in draws), betas[1:4], sites=10_000, cells=128))
    assert apart.betas.size == 0 and apart.notes


def test_frozen_temperatures_reweight_to_their_one_level():
    ones = np.ones((8, 100, 3))
    result = reweight(point_data(-1.9 * ones, ones, [9.0, 7.0, 5.0], cells=128))
    assert result.values["energy"] == pytest.approx(-1.9)
    assert result.values["entropy"] == pytest.approx(0.0, abs=1e-6)
    assert not result.peaks


def test_a_very_dense_grid_is_thinned_without_losing_its_ends():
    betas = np.linspace(2.0, 1.0, 600)
    result = reweight(point_data(*oscillators(np.random.default_rng(6), betas, 100, 30), betas, sites=100, cells=32))
    assert result.betas[[0, -1]].tolist() == [2.0, 1.0]
    within(result, "energy", 1 / result.betas, 0.004)
