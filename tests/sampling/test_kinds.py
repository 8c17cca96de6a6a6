"""Each kind of spin at its edges, through a Sampler and a study."""

import numpy as np
import pytest
from running import assert_near, jobs_of, measure, observe, run_job

from spinsweep import IsingModel, Sampler, Study
from spinsweep.errors import InputError
from spinsweep.model.hamiltonian import Model
from spinsweep.sampling.measurement.pooling import final_spins, pool, pool_spectra
from spinsweep.sampling.numerics.boltzmann import BoltzmannWeights, Conditions
from spinsweep.sampling.numerics.disorder import draw_sample
from spinsweep.updates.heat_bath import cumulative

MODELS = {
    "potts": {"kind": "potts", "q": 5},
    "blume_capel": {"kind": "blume_capel", "anisotropy": 0.5},
    "clock": {"kind": "clock", "q": 6},
    "xy": {"kind": "xy"},
    "heisenberg": {"kind": "heisenberg", "anisotropy": -0.5},
}
SQUARE = {"kind": "square", "sizes": [5]}
PLAIN = {"structure_factor": False}


def device_of(engine):
    return engine.adapter.index if engine else "numpy"


def sampler_of(engine, model, betas, **sampling):
    study = Study(model=model, lattice=SQUARE, betas=betas, sampling={"replicas": 3, **sampling})
    return Sampler.from_study(study, device=device_of(engine))


@pytest.mark.parametrize("beta", [0.0, 1e-9, 0.01, 1.0, 37.0, 1e6, 1e300])
def test_integer_weights_are_boltzmann_factors(beta):
    rates = BoltzmannWeights(Conditions(np.array([beta]), 0.0, np.zeros(1)), 4.0)
    gaps = np.append(np.geomspace(1, 2**30, 5000).astype(np.int64), 0)
    expected = 2**31 * np.exp(-beta * (gaps / rates.scale))
    np.testing.assert_allclose(rates.weights(gaps, np.zeros(1, int)), expected, rtol=1e-7, atol=1.5)


def test_rare_states_keep_their_weight_among_many():
    weights = np.array([2**31] + [100] * 127)
    np.testing.assert_array_equal(cumulative(weights), np.cumsum(weights))
    assert cumulative(np.full(128, 2**31))[-1] < 2**32


@pytest.mark.parametrize("kind", MODELS)
def test_a_sampler_follows_its_field_and_temperature(engine, kind):
    sampler = sampler_of(engine, MODELS[kind], [1e9, 2e9], start="ordered")
    ground = -50 + 25 * MODELS[kind].get("anisotropy", 0)
    ordered = sampler.spins
    sampler.sweep(5)
    np.testing.assert_allclose(sampler.energies(), ground, atol=1e-4)

    sampler.betas = 0.0
    sampler.sweep(20)
    assert np.all(sampler.energies() > ground / 2)
    assert sampler.spins.dtype == ordered.dtype

    sampler.field, sampler.betas = 50.0, 1.0
    sampler.sweep(200)
    assert np.all(sampler.energies() < ground - 25 * 48)
    sampler.spins = ordered[0, 0]
    np.testing.assert_allclose(sampler.energies(), ground - 25 * 50, atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "spin", "fix"),
    [
        ("potts", 5, "from 0 to 4"),
        ("potts", 256, "from 0 to 4"),
        ("clock", 1.5, "from 0 to 5"),
        ("blume_capel", np.nan, "from -1 to 1"),
        ("xy", [1.0, 1.0], "length 1"),
        ("heisenberg", [np.nan, 0.0, 1.0], "length 1"),
    ],
)
def test_invalid_spins_are_refused(kind, spin, fix):
    sampler = sampler_of(None, MODELS[kind], [1.0])
    with pytest.raises(InputError, match=fix):
        sampler.spins = np.array([spin] * 25)


@pytest.mark.parametrize("kind", ["xy", "heisenberg"])
def test_lengths_stay_at_one_even_without_a_local_field(engine, kind):
    disorder, sampling = {"vacancies": 0.6}, {"replicas": 2, "overrelaxation": 3}
    study = Study(model={"kind": kind}, lattice=SQUARE, betas=[0.0, 1.0, 1e4], disorder=disorder, sampling=sampling)
    sampler = Sampler.from_study(study, device=device_of(engine))
    sampler.sweep(200)
    np.testing.assert_allclose(np.linalg.norm(sampler.spins.astype(float), axis=-1), 1, atol=3e-7)


@pytest.mark.parametrize("kind", ["xy", "heisenberg"])
def test_the_step_is_tuned_in_the_warm_up_alone_and_overrelaxation_is_not_counted(engine, kind):
    def run(sweeps):
        sampling = {"update": "metropolis", "overrelaxation": 1, "warmup": 100, "replicas": 32, "start": "ordered"}
        sampling |= {"sweeps": sweeps, "measure_every": 1}
        (job,) = jobs_of(model={"kind": kind}, lattice=SQUARE, betas=[1e3, 3, 0], sampling=sampling, measure=PLAIN)
        record = run_job(job, engine)
        return record["widths"], pool([job], [record]).acceptance

    (early, _), (widths, acceptance) = run(1), run(40)
    np.testing.assert_array_equal(early, widths)
    assert widths[0] < 0.1 * widths[1] < 0.1 * widths[2] == 0.1
    np.testing.assert_allclose(acceptance, [0.5, 0.5, 1], atol=0.06)


@pytest.mark.parametrize(("lattice", "stiffness"), [("triangular", 3**0.5), ("honeycomb", 3**-0.5), ("cubic", 1.0)])
def test_the_helicity_of_the_ground_state(lattice, stiffness):
    sampling = {"start": "ordered", "warmup": 0, "sweeps": 20, "measure_every": 1, "replicas": 2}
    study = {"lattice": {"kind": lattice, "sizes": [4]}, "betas": [1e5], "sampling": sampling, "measure": PLAIN}
    assert observe(None, model={"kind": "xy", "coupling": 2}, **study)["helicity"] == pytest.approx(2 * stiffness, 1e-3)


def test_the_helicity_of_free_spins_is_half_their_energy_however_weak_the_bonds(engine):
    study = {"lattice": SQUARE, "betas": [1.0], "sampling": {"warmup": 0, "sweeps": 40}, "measure": PLAIN}
    for coupling in (1e-10, 1e-36):  # the first has the kernels verified, which float32 cannot do for the second
        found = observe(engine, model={"kind": "xy", "coupling": coupling}, **study)
        assert found["energy"] != 0
        np.testing.assert_allclose(found["helicity"] / coupling, -found["energy"] / coupling / 2, atol=1e-5)


def test_open_lattices_have_no_helicity():
    sampling = {"warmup": 0, "sweeps": 10}
    study = {"lattice": SQUARE | {"boundary": "open"}, "betas": [1.0], "sampling": sampling}
    assert "twist_cos" not in measure(None, model={"kind": "xy"}, **study).moments


@pytest.mark.parametrize("kind", ["potts", "clock", "xy", "heisenberg"])
def test_the_structure_factor_of_unit_vectors_sums_to_one(kind):
    (job,) = jobs_of(model=MODELS[kind], lattice=SQUARE, betas=[0.7], sampling={"warmup": 0, "sweeps": 10})
    power = pool_spectra([job], [run_job(job, None)])[0, 0, 0].real
    assert power[:, 0].sum() + 2 * power[:, 1:].sum() == pytest.approx(25**2, 1e-5)


def test_overlaps_of_the_most_states_are_products_of_simplex_vectors(engine):
    sampling = {"warmup": 3, "sweeps": 1, "measure_every": 1, "replicas": 2}
    lattice, model = {"kind": "cubic", "sizes": [2]}, {"kind": "potts", "q": 128}
    (job,) = jobs_of(
        model=model, lattice=lattice, betas=[2], disorder={"vacancies": 0.1}, sampling=sampling, measure=PLAIN
    )
    record, occupied = run_job(job, engine), draw_sample(job.point, 0).occupied
    a, b = (np.where(s[:, None] == s, 1, -1 / 127) for s in final_spins(job, record)[0, :, 0])
    products, signs = a * b * np.outer(occupied, occupied), 1 - 2 * np.indices((2, 2, 2)).reshape(3, -1)
    data = pool([job], [record])
    found = dict(zip(data.moments, data.chain_means[0, 0, 0], strict=True))
    assert found["overlap2"] == pytest.approx(products.mean(), abs=1e-4)
    assert found["overlap_wave2"] == pytest.approx(np.mean([s @ products @ s for s in signs]) / 64, abs=1e-4)


@pytest.mark.parametrize("update", ["heat_bath", "metropolis"])
def test_potts_spins_on_a_graph_with_a_hub_and_real_weights(context, update):
    rng = np.random.default_rng(2)
    edges = [(0, site, rng.normal()) for site in range(1, 300)] + [(k, k + 1, 1e3 * rng.normal()) for k in range(1, 99)]
    model = Model("potts", IsingModel.from_edges(303, edges, rng.normal(size=303)).geometry, q=6)
    samplers = [Sampler(model, [1e-3, 1.0, 1e4], 2, device=device_of(e), update=update) for e in (context, None)]
    for sampler in samplers:
        sampler.sweep(5)
    np.testing.assert_array_equal(samplers[0].spins, samplers[1].spins)


@pytest.mark.parametrize("q", [2, 3, 4])
def test_metropolis_forgets_an_ordered_start_at_infinite_temperature(q):
    sampling = {"update": "metropolis", "start": "ordered", "warmup": 20, "sweeps": 200, "measure_every": 2}
    values = observe(None, model={"kind": "clock", "q": q}, lattice=SQUARE, betas=[0], sampling=sampling, measure=PLAIN)
    assert_near(values, "m2", 1 / 25, 0.002)
