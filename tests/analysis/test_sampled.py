"""The analysis on the sampler's own chains."""

import exact
import numpy as np
import pytest
from running import measure

from spinsweep.analysis.critical import find_critical
from spinsweep.analysis.reweighting import reweight
from spinsweep.analysis.summary import summarise

TC = 1 / exact.BETA_C_SQUARE


def square(size, temperatures, **sampling):
    lattice = {"kind": "square", "sizes": [size]}
    return {
        "lattice": lattice,
        "temperatures": temperatures,
        "sampling": sampling,
        "measure": {"structure_factor": False},
    }


@pytest.mark.slow
@pytest.mark.parametrize(("temperature", "replicas"), [(1.8, 2), (TC, 1), (TC, 2), (TC, 8), (3.5, 2)])
def test_one_sigma_bars_cover_the_exact_value(context, temperature, replicas):
    """Each of 1,000 all but equal temperatures is an independent group of replicas."""
    truth = exact.ising_graph(16, exact.torus_edges((4, 4)), 1 / temperature)
    grid = {"start": temperature, "stop": temperature + 1e-5, "count": 1000}
    study = square(4, grid, warmup=100, sweeps=2000, measure_every=2, replicas=replicas)
    runs = [summarise(measure(context, seed=seed, **study)).values for seed in range(2)]
    for name, expected in (("energy", truth.e), ("specific_heat", truth.c), ("binder", truth.binder)):
        covered = np.mean([abs(values[name] - expected) < values[f"{name}_error"] for values in runs])
        print(f"T = {temperature:.4f}, {replicas} replicas: {name} is covered in {covered:.1%}")
        assert 0.63 < covered < 0.73, name
    assert np.mean([values["converged"] for values in runs]) > 0.997


@pytest.mark.parametrize("measure_every", [1, 10])
def test_a_run_that_never_equilibrated_is_not_converged(measure_every):
    summary = summarise(measure(None, **square(64, [TC], warmup=20, sweeps=200, measure_every=measure_every)))
    assert not summary.values["converged"][0]
    assert "sampling.sweeps" in summary.advice[0]


def test_frozen_and_infinitely_hot_chains_converge(context):
    study = square(8, None, warmup=50, sweeps=1000, start="ordered") | {"betas": [50, 2, 1, 0]}
    values = summarise(measure(context, **study)).values
    assert values["converged"].all()
    assert all(np.isfinite(column).all() for name, column in values.items() if "length" not in name)


def test_reweighting_agrees_with_kaufman_between_grid_points(context):
    result = reweight(measure(context, **square(16, [2.1, 2.25, 2.4, 2.6], warmup=500, sweeps=2000, replicas=32)))
    for index in (33, 100, 165):
        truth = exact.ising_torus(16, 16, result.betas[index])
        for name, expected, bound in (("energy", truth.e, 0.004), ("specific_heat", truth.c, 0.04)):
            assert abs(result.values[name][index] - expected) < 4 * result.values[f"{name}_error"][index] < 4 * bound
    change = (exact.ising_torus(16, 16, 1 / 2.6).ln_z - exact.ising_torus(16, 16, 1 / 2.1).ln_z) / 256
    assert abs(result.values["beta_free_energy"][0] - change) < 4 * result.values["beta_free_energy_error"][0] < 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("tempering", [None, 5])
def test_small_lattices_give_onsager_values(context, tempering):
    sizes, grid = [4, 6, 8, 12], {"start": 2.0, "stop": 2.6, "count": 8}
    sampling = {"warmup": 300, "sweeps": 3000, "measure_every": 5, "replicas": 32, "tempering_every": tempering}
    data = [measure(context, **square(size, grid, **sampling)) for size in sizes]
    fit = find_critical(sizes, data, kind="ising", q=None, dimension=2, glass=False, frustrated=False)[0][-1]
    for name, expected, bound in (("temperature", TC, 0.03), ("nu", 1, 0.2), ("gamma_over_nu", 1.75, 0.2)):
        assert abs(fit[name] - expected) < 4 * fit[f"{name}_error"] < 4 * bound


@pytest.mark.parametrize(("warmup", "sweeps", "converged"), [(200, 1000, True), (0, 40, False)])
def test_a_gaussian_glass_is_judged_by_its_samples(context, warmup, sweeps, converged):
    study = square(4, [0.8, 1.2, 1.8], warmup=warmup, sweeps=sweeps, measure_every=2, tempering_every=2)
    data = measure(context, **study, disorder={"bonds": "gaussian", "samples": 128})
    assert data.link_variance == 2.0
    assert summarise(data).values["converged"].tolist() == [converged] * 3
