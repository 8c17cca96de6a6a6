"""On the integer path the shaders give the NumPy engine's whole record, bit for bit."""

from dataclasses import replace

import numpy as np
import pytest
from running import assert_same_records, jobs_of, run_job

from spinsweep import gpu
from spinsweep.sampling.device import dispatcher, dispatchers, tally, two_state


def case(kind, size, *, model=None, sampling=None, boundary="periodic", **rest):
    return {
        "model": model or {},
        "lattice": {"kind": kind, "sizes": [size], "boundary": boundary},
        "temperatures": [1.0, 2.2, 2.4, 3.0, 9.0],
        "sampling": {"warmup": 5, "sweeps": 12, "measure_every": 3, "replicas": 14, **(sampling or {})},
        **rest,
    }


GLASS = {"bonds": "bimodal", "samples": 37}
CASES = {
    "torus": case("square", [6, 16], sampling={"tempering_every": 1, "anneal_from": 4.0}),
    "antiferromagnet in a field": case("square", 8, model={"coupling": -0.7, "field": 0.3}),
    "metropolis": case("square", 8, sampling={"update": "metropolis"}),
    "cubic glass": case("cubic", [4, 2, 8], disorder=GLASS, sampling={"replicas": 3, "tempering_every": 2}),
    "diluted torus": case("square", 8, disorder={"vacancies": 0.3, "samples": 9}, sampling={"replicas": 2}),
    "slabs in unequal parts": case("cubic", [26, 26, 40], sampling={"warmup": 0, "sweeps": 2, "measure_every": 1}),
    "odd triangular": case("triangular", 5, model={"coupling": -1.0}),
    "open kagome glass": case(
        "kagome", [3, 4], boundary=["open", "periodic"], disorder=GLASS | {"vacancies": 0.2}, sampling={"replicas": 2}
    ),
    "two shells": case(
        "square",
        8,
        model={"coupling": [1.0, -0.6], "field": -0.1},
        sampling={"update": "metropolis"},
        measure={"order": [[0.5, 0], [0, 0.5]]},
    ),
    "quads that face quads": case("fcc", [2, 2, 8], disorder=GLASS | {"samples": 2}, sampling={"replicas": 4}),
    "too many classes to unroll": case("square", 6, model={"coupling": [1.0, -0.6, 0.2], "field": 0.1}),
    "more sweeps than are tabled": case("square", 8, sampling={"warmup": 120, "sweeps": 150, "measure_every": 50}),
    "free spins": case("chain", 7, model={"coupling": 0.0}),
}


@pytest.mark.parametrize("name", CASES)
def test_records_are_equal(context, name):
    (job,) = jobs_of(**CASES[name])
    assert_same_records(run_job(job, context), run_job(job, None))


@pytest.mark.parametrize("name", ["torus", "cubic glass", "odd triangular"])
def test_the_other_driver_and_counting_in_parts_change_nothing(context, name, monkeypatch):
    monkeypatch.setattr(dispatcher, "use_shared_memory", lambda context: not context.is_hardware)
    monkeypatch.setattr(dispatchers, "MANY_WORDS", 1)
    monkeypatch.setattr(tally, "COUNTS_BYTES", 1)
    monkeypatch.setattr(tally, "LONG", tally.SHORT)
    monkeypatch.setattr(tally, "SHORT", (124, 32))
    monkeypatch.setattr(two_state, "MOST_UNIFORM_ROWS", 0)
    (job,) = jobs_of(**CASES[name])
    assert_same_records(run_job(job, context), run_job(job, None))


def test_the_baseline_features_change_nothing(context):
    (job,) = jobs_of(**CASES["torus"])
    assert_same_records(run_job(job, gpu.get_context(context.adapter, baseline=True)), run_job(job, None))


@pytest.mark.parametrize("coupling", [1.0, -1.0])
def test_a_folded_lattice(context, coupling):
    study = case("square", [128, 8] if coupling > 0 else 64, model={"coupling": coupling})
    (job,) = jobs_of(**study | {"sampling": study["sampling"] | {"replicas": 1, "tempering_every": 2}})
    job = replace(job, folded=True)
    assert_same_records(run_job(job, context), run_job(job, None))


@pytest.mark.parametrize("update", ["heat_bath", "metropolis"])
def test_float32_differs_only_by_rounding(context, update):
    disorder = {"bonds": "gaussian", "random_field": 0.5, "vacancies": 0.1, "samples": 11}
    sampling = {"replicas": 2, "update": update, "tempering_every": 2}
    (job,) = jobs_of(**case("square", 5, model={"field": 0.2}, disorder=disorder, sampling=sampling))
    device, host = run_job(job, context), run_job(job, None)
    same = (device["state"] == host["state"]).all(axis=1)
    assert same.mean() > 0.9
    np.testing.assert_array_equal(device["chain_totals"][:, same], host["chain_totals"][:, same])
