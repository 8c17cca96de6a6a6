"""One harness: every model, with every update that it allows, on both engines, against exact values."""

import exact
import numpy as np
import pytest
from boltzmann import enumerated, on_ring
from running import assert_near, jobs_of, observe

from spinsweep.model.kinds import SPIN_KINDS
from spinsweep.sampling.numerics.disorder import draw_sample
from spinsweep.updates import updates_for

UPDATES = {kind: updates_for(kind) for kind in SPIN_KINDS}
MOST_ERRORS = {"energy": 0.02, "specific_heat": 0.04, "magnetization": 0.015, "m2": 0.01, "helicity": 0.03}
TORUS = {"kind": "square", "sizes": [[2, 3]]}  # double bonds, and odd loops that frustrate
RING = {"kind": "chain", "sizes": [5]}
RING_OF_8 = {"kind": "chain", "sizes": [8]}
ROUGH = {"bonds": "gaussian", "mean": 0.3, "random_field": 0.5, "vacancies": 0.2}
CASES = {
    "ising": ({"kind": "ising", "coupling": 0.5, "field": 0.3}, TORUS, None),
    "ising, frustrated": ({"kind": "ising", "coupling": -1, "field": 0.3}, TORUS, None),
    "ising, disordered": ({"kind": "ising"}, TORUS, ROUGH),
    "potts 2": ({"kind": "potts", "q": 2}, RING, None),
    "potts 3": ({"kind": "potts", "q": 3, "field": 0.4}, TORUS, None),
    "potts 3, negative field": ({"kind": "potts", "q": 3, "field": -0.7}, TORUS, None),
    "potts 3, antiferromagnet": ({"kind": "potts", "q": 3, "coupling": -1.5}, TORUS, None),
    "potts 9": ({"kind": "potts", "q": 9, "coupling": 2.5, "field": 0.5}, RING, None),
    "potts 9, antiferromagnet": ({"kind": "potts", "q": 9, "coupling": -2, "field": 2}, RING, None),
    "blume-capel": ({"kind": "blume_capel", "anisotropy": 1.5, "field": 0.2}, TORUS, None),
    "blume-capel, disordered": ({"kind": "blume_capel", "anisotropy": -0.4}, TORUS, ROUGH),
    "clock 5": ({"kind": "clock", "q": 5, "coupling": -1, "field": 0.6}, TORUS, None),
    "xy": ({"kind": "xy", "field": 0.5}, RING, None),
    "xy, frustrated": ({"kind": "xy", "coupling": -1.5}, RING, None),
    "heisenberg": ({"kind": "heisenberg", "coupling": -1.5, "field": 0.8}, RING, None),
    "heisenberg, anisotropic": ({"kind": "heisenberg", "anisotropy": -1.2, "field": 0.3}, RING, None),
}


def every_pairing():
    for name, (model, _, _) in CASES.items():
        no_clusters = model.get("anisotropy") or (model["kind"] == "potts" and model.get("coupling", 1) < 0)
        for update in UPDATES[model["kind"]]:
            if not (update == "swendsen_wang" and no_clusters):
                yield name, update


def study_of(model, lattice, betas, disorder=None, **sampling):
    return {
        "model": model,
        "lattice": lattice,
        "betas": betas,
        "sampling": {"warmup": 64, "sweeps": 320, "measure_every": 4, "replicas": 128, **sampling},
        "measure": {"order": "uniform", "structure_factor": False},
        **({"disorder": disorder} if disorder else {}),
    }


def check(engine, study):
    point = jobs_of(**study)[0].point
    if point.model.kind in ("xy", "heisenberg"):
        expected = on_ring(point.model, point.betas)
    else:
        expected = enumerated(point.model, draw_sample(point, 0), point.betas)
    values = observe(engine, **study)
    for name in expected:
        assert_near(values, name, expected[name], MOST_ERRORS[name])
    return values


def test_the_harness_has_every_update_of_every_model():
    tried = {(CASES[name][0]["kind"], update) for name, update in every_pairing()}
    assert tried == {(kind, update) for kind in UPDATES for update in UPDATES[kind]}


@pytest.mark.parametrize(("name", "update"), list(every_pairing()))
def test_averages_are_exact(engine, name, update):
    model, lattice, disorder = CASES[name]
    check(engine, study_of(model, lattice, [0.6, 0.3, 0.0], disorder, update=update, start="ordered"))


@pytest.mark.parametrize("name", ["xy", "heisenberg", "heisenberg, anisotropic"])
def test_overrelaxation_keeps_the_distribution(engine, name):
    check(engine, study_of(*CASES[name][:2], [1.2, 0.4], update="metropolis", overrelaxation=2))


@pytest.mark.parametrize("name", ["potts 3", "blume-capel", "clock 5", "xy", "heisenberg, anisotropic"])
def test_tempering_keeps_the_distribution(engine, name):
    values = check(engine, study_of(*CASES[name][:2], [1.1, 0.8, 0.5], tempering_every=2, anneal_from=3.0))
    assert np.all(values["swap_rate"][:-1] > 0.2)


@pytest.mark.parametrize("update", UPDATES["potts"])
def test_the_most_states(engine, update):
    model, pair = {"kind": "potts", "q": 128, "field": 0.5}, {"kind": "chain", "sizes": [2], "boundary": "open"}
    sampling = {"warmup": 8, "sweeps": 40, "measure_every": 1} if update == "heat_bath" else {"warmup": 160}
    check(engine, study_of(model, pair, [2.0], update=update, replicas=256, **sampling))


@pytest.mark.parametrize(
    ("kind", "update", "energy", "heat"),
    [("xy", update, -0.448885, 0.366582) for update in UPDATES["xy"]]
    + [("heisenberg", update, -0.313279, 0.277355) for update in UPDATES["heisenberg"]],
)
def test_rings_of_eight_vectors(engine, kind, update, energy, heat):
    ring = (exact.xy_ring if kind == "xy" else exact.heisenberg_ring)(8, 1.0)
    assert (ring.e, ring.c) == pytest.approx((energy, heat), abs=1e-6)
    values = observe(engine, **study_of({"kind": kind}, RING_OF_8, [1.0], update=update, replicas=512))
    assert_near(values, "energy", ring.e, 0.002)
    assert_near(values, "specific_heat", ring.c, 0.005)


def test_the_heat_bath_on_the_sphere_holds_from_no_field_to_a_huge_one(engine):
    x = np.array([1e4, 100, 3, 0.21, 0.19, 1e-3, 1e-9])
    free = {"kind": "heisenberg", "coupling": 0, "field": 1}
    values = observe(engine, **study_of(free, RING, [*x, 0.0], warmup=1, sweeps=100, measure_every=1))
    langevin = np.append(np.where(x > 0.01, 1 / np.tanh(x) - 1 / x, x / 3), 0)
    heat = np.append(1 - (2 * x * np.exp(-x) / -np.expm1(-2 * x)) ** 2, 0)
    assert_near(values, "energy", -langevin, np.append(np.minimum(0.004, 0.006 / x), 0.004))
    assert_near(values, "specific_heat", heat, 0.02)


@pytest.mark.parametrize("update", ["metropolis", pytest.param("swendsen_wang", marks=pytest.mark.slow)])
def test_the_square_xy_model_has_hasenbuschs_values(context, update):
    beta, lattice = 1.1199, {"kind": "square", "sizes": [16]}
    study = study_of({"kind": "xy"}, lattice, [beta], update=update, overrelaxation=1, warmup=400, sweeps=2000)
    values = observe(context, **study | {"sampling": study["sampling"] | {"replicas": 32, "start": "ordered"}})
    assert_near(values, "helicity", 0.72536 / beta, 0.003)
    assert_near(values, "correlation_length", 0.79953 * 16, 0.08)
    assert_near(values, "m2", 133.011 / 256, 0.002)
