import exact
import numpy as np
import pytest
from running import assert_near, jobs_of, measure, observe

from spinsweep.analysis.summary import summarise
from spinsweep.sampling.numerics.disorder import draw_sample
from spinsweep.study import cutting


def glass(size, disorder, kind="cubic", model=None, sampling=None, **grid):
    return {
        "model": model or {},
        "lattice": {"kind": kind, "sizes": [size]},
        "disorder": disorder,
        "sampling": {"warmup": 200, "sweeps": 200, **(sampling or {})},
        "measure": {"structure_factor": False},
        **grid,
    }


@pytest.mark.parametrize(("kind", "size", "bonds"), [("square", 8, 2), ("cubic", 3, 3)])
def test_the_nishimori_energy(engine, kind, size, bonds):
    p = 0.3
    values = observe(
        engine, **glass(size, {"bonds": "bimodal", "p": p, "samples": 512}, kind, betas=np.log(1 / p - 1) / 2)
    )
    assert_near(values, "energy", -bonds * (1 - 2 * p), 0.006)


@pytest.mark.parametrize(
    "disorder",
    [{"bonds": "bimodal", "vacancies": 0.15}, {"bonds": "gaussian", "random_field": 0.7, "vacancies": 0.15}],
    ids=["integer", "real"],
)
def test_small_instances_against_enumeration(engine, disorder):
    sampling = {"sweeps": 600, "measure_every": 3, "replicas": 64, "tempering_every": 3}
    study = glass([3, 4], disorder | {"samples": 3}, "square", {"field": 0.25}, sampling, betas=[0.7, 0.5])
    point, data = jobs_of(**study)[0].point, measure(engine, **study)
    bonds = point.model.geometry.bonds
    for index in range(3):
        sample = draw_sample(point, index)
        edges = list(zip(bonds.first, bonds.second, sample.couplings, strict=True))
        for t, beta in enumerate(point.betas):
            result = exact.ising_graph(12, edges, beta, sample.fields)
            products = result.corr * np.outer(sample.occupied, sample.occupied)
            expected = {
                "energy": result.e,
                "magnetization": (result.spin * sample.occupied).mean(),
                "overlap2": (products**2).mean(),
                "link_overlap": (products[bonds.first, bonds.second] ** 2).mean(),
            }
            for name, value in expected.items():
                means = data.chain_means[index, ::2, t, data.moments.index(name)]  # these pairs share no replica
                error = means.std(ddof=1) / np.sqrt(len(means))
                assert abs(means.mean() - value) < 4 * error < 0.03, (name, index, beta)
        assert data.sample_min_energy[index] == pytest.approx(result.ground_energy, abs=1e-12)


def test_the_cubic_glass_of_side_four(context):
    sampling = {"warmup": 500, "sweeps": 1000, "tempering_every": 5}
    study = glass(4, {"bonds": "bimodal", "samples": 2048}, sampling=sampling, temperatures=[1.1, 1.35, 1.65, 2.0])
    values = {name: column[0] for name, column in summarise(measure(context, **study)).values.items()}
    for found, error, published, published_error in [
        (values["overlap_correlation_length"] / 4, values["overlap_correlation_length_error"] / 4, 0.6205, 0.0038),
        (3 * (1 - values["overlap_binder"]), 3 * values["overlap_binder_error"], 1.4924, 0.0055),
    ]:
        assert abs(found - published) < 4 * np.hypot(error, published_error) < 0.05


def test_a_sample_depends_on_its_index_alone_and_scans_threshold_the_same_draws():
    def couplings(samples, p=0.5, seed=0, **grid):
        study = glass(4, {"bonds": "bimodal", "p": p, "samples": samples}, seed=seed, **(grid or {"betas": 1}))
        return draw_sample(jobs_of(**study)[0].point, 35).couplings

    assert np.array_equal(couplings(40), couplings(900, model={"field": 1}, temperatures=[2, 3]))
    assert not np.array_equal(couplings(40), couplings(40, seed=1))
    assert np.all(couplings(40, p=0.2) >= couplings(40))
    assert (couplings(40, p=0.2) < 0).sum() < (couplings(40) < 0).sum()


def test_gaussian_draws_have_their_mean_and_width():
    study = glass(24, {"bonds": "gaussian", "mean": 0.3, "random_field": 2}, model={"coupling": 1.5}, betas=1)
    sample = draw_sample(jobs_of(**study)[0].point, 0)
    assert (sample.couplings.mean(), sample.couplings.std()) == pytest.approx((0.3, 1.5), abs=0.03)
    assert (sample.fields.mean(), sample.fields.std()) == pytest.approx((0, 2), abs=0.07)


def test_samples_keep_their_couplings_when_cut_into_jobs(engine, monkeypatch):
    study = glass(3, {"bonds": "bimodal", "samples": 70}, "square", temperatures=[0.8, 1.5])
    whole = measure(engine, **study)
    monkeypatch.setattr(cutting, "JOB_CHAINS", 100)
    jobs = jobs_of(**study)
    assert [(job.first_sample, job.samples) for job in jobs] == [(0, 24), (24, 24), (48, 22)]
    assert jobs[0].identity == jobs_of(**study | {"disorder": {"bonds": "bimodal", "samples": 99}})[0].identity
    np.testing.assert_array_equal(measure(engine, **study).sample_min_energy, whole.sample_min_energy)
    assert len(set(whole.sample_min_energy)) > 1
