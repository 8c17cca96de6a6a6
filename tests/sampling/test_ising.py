"""The Ising model against exact values, on the inputs where other codes have gone wrong."""

import exact
import numpy as np
import pytest
from running import assert_near, jobs_of, measure, observe

from spinsweep import IsingModel, Sampler
from spinsweep.analysis.summary import summarise

TC = 1 / exact.BETA_C_SQUARE


def study(kind, size, *, model=None, boundary="periodic", disorder=None, sampling=None, **grid):
    return {
        "model": model or {},
        "lattice": {"kind": kind, "sizes": [size], "boundary": boundary},
        "sampling": {"warmup": 100, "sweeps": 400, "measure_every": 4, "replicas": 1024, **(sampling or {})},
        "measure": {"structure_factor": False},
        **({"disorder": disorder} if disorder else {}),
        **grid,
    }


@pytest.mark.parametrize("field", [0, 1e-6])
def test_metropolis_in_a_fixed_order_is_not_trapped(engine, field):
    sampling = {"update": "metropolis", "start": "ordered"}
    values = observe(engine, **study("chain", 8, model={"field": field}, sampling=sampling, temperatures=2))
    assert_near(values, "energy", -0.465649, 0.002)


@pytest.mark.parametrize("update", ["metropolis", "heat_bath"])
@pytest.mark.parametrize("field", [0, 0.5])
def test_infinite_temperature_forgets_an_ordered_start(engine, update, field):
    sampling = {"update": update, "start": "ordered", "sweeps": 100}
    values = observe(engine, **study("square", 4, model={"field": field}, sampling=sampling, betas=0))
    assert_near(values, "m2", 1 / 16, 0.001)


@pytest.mark.parametrize(("size", "coupling", "energy"), [(3, 1, -1.462122), (3, -1, -0.518527), (2, 1, -1.602168)])
def test_odd_tori_negative_couplings_and_double_bonds(engine, size, coupling, energy):
    values = observe(engine, **study("square", size, model={"coupling": coupling}, betas=0.4))
    expected = exact.ising_graph(size**2, exact.torus_edges((size, size), coupling), 0.4)
    assert expected.e == pytest.approx(energy, abs=1e-6)
    assert_near(values, "energy", expected.e, 0.003)
    assert_near(values, "specific_heat", expected.c, 0.005)


def test_a_periodic_side_of_one_adds_a_constant(engine):
    values = observe(engine, **study("square", [1, 6], betas=0.4))
    assert_near(values, "energy", exact.ising_torus(1, 6, 0.4).e, 0.002)
    assert_near(values, "specific_heat", exact.ising_torus(1, 6, 0.4).c, 0.002)
    assert values["min_energy"] == -12


@pytest.mark.parametrize("coupling", [1, -1])
def test_every_observable_of_four_by_four_at_tc(engine, coupling):
    values = observe(engine, **study("square", 4, model={"coupling": coupling}, temperatures=TC))
    assert_near(values, "specific_heat", 0.783267, 0.006)
    assert_near(values, "order_parameter", 0.843860, 0.002)
    assert_near(values, "binder", 0.617199, 0.001)
    assert_near(values, "susceptibility", 0.347321, 0.005)
    ferromagnet = exact.ising_graph(16, exact.torus_edges((4, 4)), 1 / TC)
    wave = np.exp(2j * np.pi * (np.arange(16) % 4) / 4)
    ratio = ferromagnet.corr.sum() / (wave @ ferromagnet.corr @ wave.conj()).real
    assert_near(values, "correlation_length", np.sqrt(ratio - 1) / (2 * np.sin(np.pi / 4)), 0.03)


@pytest.mark.parametrize(
    ("kind", "size", "boundary"),
    [
        ("triangular", [3, 4], "periodic"),
        ("honeycomb", 3, "open"),
        ("kagome", 2, "periodic"),
        ("pyrochlore", 1, "periodic"),
    ],
)
def test_other_lattices_in_a_field(context, kind, size, boundary):
    values = study(kind, size, model={"coupling": -0.8, "field": 0.6}, boundary=boundary, betas=0.7)
    model = jobs_of(**values)[0].point.model
    bonds = model.geometry.bonds
    expected = exact.ising_graph(model.sites, zip(bonds.first, bonds.second, model.couplings, strict=True), 0.7, 0.6)
    found = observe(context, **values)
    assert_near(found, "energy", expected.e, 0.001)
    assert_near(found, "magnetization", expected.m, 0.001)
    assert found["min_energy"] == pytest.approx(expected.ground_energy, abs=1e-12)


def test_swaps_are_judged_by_the_total_energy(context):
    sampling = {"warmup": 600, "sweeps": 1000, "replicas": 128, "tempering_every": 2}
    data = measure(context, **study("square", 16, sampling=sampling, temperatures=[2.0, TC, 2.5]))
    assert_near(summarise(data).values, "energy", [-1.745531, -1.453065, -1.131318], 0.004)
    assert np.all((data.swap_rate[:2] > 0.05) & (data.swap_rate[:2] < 0.5))
    assert data.round_trips > 0.5


def test_spins_share_no_random_numbers(engine):
    free = {"coupling": 0, "field": 0.5}
    values = observe(engine, **study("square", 8, model=free, sampling={"replicas": 256}, temperatures=1))
    assert_near(values, "magnetization", 0.462117, 0.001)
    assert_near(values, "uniform_susceptibility", 0.786448, 0.01)


def test_chains_and_seeds_share_no_random_numbers(device):
    model, rows = IsingModel.from_edges(4096, [(0, 1, 0.0)]), []
    for seed in (1, 2):
        sampler = Sampler(model, [1.0], replicas=40, seed=seed, device=device)
        for _ in range(2):
            rows.append(sampler.spins[0])
            sampler.sweep()
    spins = np.concatenate(rows).astype(float)
    correlations = (spins @ spins.T / 64)[np.triu_indices(len(spins), 1)]  # in standard deviations
    assert np.abs(correlations).max() < 5.5
    assert correlations.std() == pytest.approx(1, abs=0.03)


def test_a_million_sites_overflow_nothing(context):
    sampling = {"start": "ordered", "warmup": 100, "sweeps": 640, "measure_every": 5, "replicas": 2}
    values = observe(context, **study("square", 1024, sampling=sampling, temperatures=2))
    assert_near(values, "energy", -1.745565, 0.0003)
    assert_near(values, "specific_heat", 0.724871, 0.12)
    assert_near(values, "order_parameter", 0.911319, 0.0002)
    assert_near(values, "binder", 2 / 3 - 4 * 0.72 / (3 * 1024**2 * 0.911319**2), 1e-6)


@pytest.mark.parametrize(("sign", "energy"), [("minus", -1.408719), ("plus", -0.398308)])
def test_the_sign_of_a_problem_file(engine, tmp_path, sign, energy):
    path = tmp_path / "triangle.txt"
    path.write_text("1 2 1\n2 3 1\n1 3 1\n1 1 0.5\n2 2 0.5\n3 3 0.5\n")
    graph = {"file": str(path), "format": "edgelist", "sign": sign}
    sampling = {"warmup": 200, "sweeps": 400, "measure_every": 4, "replicas": 1024}
    assert_near(observe(engine, graph=graph, betas=1, sampling=sampling), "energy", energy, 0.003)


def test_a_hub_with_thousands_of_neighbours_and_sites_with_none(device):
    couplings = np.random.default_rng(0).normal(size=3000)
    model = IsingModel.from_edges(3010, [(0, k + 1, j) for k, j in enumerate(couplings)])
    sampler = Sampler(model, [0.7], replicas=64, device=device)
    sampler.sweep(3)
    energies = sampler.energies()[0]
    error = energies.std(ddof=1) / 8
    assert abs(energies.mean() + (couplings * np.tanh(0.7 * couplings)).sum()) < 4 * error < 24
    assert 0.4 < (sampler.spins[0, :, 3001:] > 0).mean() < 0.6
