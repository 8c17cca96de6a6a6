import numpy as np
import pytest
from synthetic import ar1, point_data, torus_draws

from spinsweep.analysis.summary import summarise


def advice_for(energy, **changes):
    order = 10 + np.random.default_rng(0).standard_normal(energy.shape)
    return summarise(point_data(energy, order, np.ones(energy.shape[2]), **changes)).advice


@pytest.mark.parametrize("chains", [2, 8])
def test_equilibrated_rows_raise_no_alarm(chains):
    betas = np.linspace(1.6, 0.0, 400)  # from frozen, through a few rare excitations, to infinite temperature
    summary = summarise(point_data(*torus_draws(np.random.default_rng(1), 4, betas, chains, 1000, 1.5), betas))
    assert summary.values["converged"].sum() >= 399


def test_a_short_run_is_told_how_long_to_be():
    for text in advice_for(ar1(np.random.default_rng(2), 40.0, (16, 1000, 10))):
        assert "50 τ needed" in text
        assert "sampling.sweeps to 5000" in text or "sampling.sweeps to 10000" in text


def test_a_drift_is_told_to_warm_up():
    energy = ar1(np.random.default_rng(3), 1.0, (64, 1000, 10)) + 0.5 * np.exp(-np.arange(1000) / 40)[:, None]
    assert all("energy still drifts" in text and "sampling.warmup" in text for text in advice_for(energy))


@pytest.mark.parametrize("noise", [0.0, 0.2])
def test_a_stuck_replica_is_seen(noise):
    energy = noise * np.random.default_rng(4).standard_normal((32, 1000, 1))
    energy[5] += 2.0
    assert "replicas disagree" in advice_for(energy)[0]


def test_float32_rounding_between_frozen_replicas_is_no_disagreement():
    energy = np.full((4, 1000, 1), -1.5) + 1e-7 * np.arange(4)[:, None, None]
    assert advice_for(energy)[0] == ""


def glass(rng, samples=512):
    """Energies that differ from sample to sample, and link overlaps that obey e = -(1 - link_overlap)."""
    centres = np.repeat(-0.5 + 0.05 * rng.standard_normal(samples), 2)[:, None, None]
    energy, link = (0.1 * rng.standard_normal((2 * samples, 256, 1)) + x for x in (centres, 1 + centres))
    return energy, link


def test_samples_may_differ_but_their_replicas_may_not():
    rng = np.random.default_rng(5)
    energy, _ = glass(rng)
    assert advice_for(energy, samples=512)[0] == ""
    assert "replicas disagree" in advice_for(energy + 0.1 * rng.standard_normal((1024, 1, 1)), samples=512)[0]


def test_an_overlap_that_grows_with_log_time_is_caught():
    rng = np.random.default_rng(6)
    energy, _ = glass(rng)
    q = 0.3 + 0.1 * rng.standard_normal(energy.shape) + 0.005 * np.log(np.arange(256) + 20)[:, None]
    assert "overlap2 still drifts" in advice_for(energy, samples=512, extra={"overlap2": q**2, "overlap4": q**4})[0]


def test_the_link_identity_is_tested_only_where_it_holds():
    energy, link = glass(np.random.default_rng(7))
    assert advice_for(energy, samples=512, extra={"link_overlap": link}, link_variance=1.0)[0] == ""
    assert "identity" in advice_for(energy, samples=512, extra={"link_overlap": link - 0.02}, link_variance=1.0)[0]
    assert advice_for(energy, samples=512, extra={"link_overlap": link - 0.02})[0] == ""
