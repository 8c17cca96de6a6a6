import math
import pickle
import time

import pytest
from studies import first_point, graph_study, make_study

from spinsweep.model.disorder import Disorder
from spinsweep.study.points import Sampling, auto_replicas, study_points


def test_defaults():
    point = pickle.loads(pickle.dumps(first_point()))
    assert point.sampling == Sampling("heat_bath", 1000, 10_000, 10, 16, "random", None, None, 0, None)
    assert (point.disorder, point.order, point.structure_factor_every, point.warnings) == (None, "uniform", 1000, ())
    assert first_point(model="xy").sampling.update == "metropolis"


def test_points_follow_scan_values_and_then_sizes():
    scan = {"model.field": [1, 0], "model.coupling": [1, [1, 0.5]]}
    points = study_points(make_study(scan=scan, lattice={"kind": "square", "sizes": [[8, 100], 4]}))
    expected = [(h, j, label) for h in (1, 0) for j in ((1,), (1, 0.5)) for label in ("8x100", 4)]
    assert [(point.model.field, point.model.coupling, point.label) for point in points] == expected
    assert [point.index for point in points] == list(range(8))
    assert points[2].scan == {"model.field": 1, "model.coupling": (1, 0.5)}


def test_a_size_overrides_only_what_it_names():
    own = {"size": 6, "betas": [0, 2], "sampling": {"sweeps": 50, "tempering_every": "off"}, "disorder": {"samples": 3}}
    study = make_study(
        lattice={"kind": "cubic", "sizes": [4, own]},
        disorder={"bonds": "gaussian", "samples": 9},
        sampling={"warmup": 7, "tempering_every": 2},
    )
    found = [
        (p.temperatures, p.betas, p.sampling.warmup, p.sampling.sweeps, p.sampling.tempering_every, p.disorder.samples)
        for p in study_points(study)
    ]
    assert found == [((2, 2.5), (0.5, 0.4), 7, 10_000, 2, 9), ((0.5, math.inf), (2, 0), 7, 50, None, 3)]


def test_ranges_give_the_numbers_one_would_type():
    linear = first_point(temperatures={"start": 2, "stop": 2.6, "count": 16}).temperatures
    assert linear == tuple(round(2 + 0.04 * step, 2) for step in range(16))
    geometric = {"start": 0.1, "stop": 100, "count": 4, "spacing": "geometric"}
    assert first_point(temperatures=geometric).temperatures == (0.1, 1, 10, 100)
    assert make_study(scan={"model.field": {"start": -0.1, "stop": 0.2, "count": 4}}).scan == {
        "model.field": (-0.1, 0, 0.1, 0.2)
    }


def test_auto_replicas_leave_no_room_for_another():
    for temperatures in range(1, 100):
        replicas = auto_replicas(temperatures, 64, disordered=False)
        assert replicas >= 2
        assert -replicas * temperatures % 32 < temperatures
    assert [auto_replicas(count, 64, disordered=False) for count in (1, 3, 16, 20)] == [32, 21, 2, 3]
    assert auto_replicas(1, 64, disordered=True) == auto_replicas(1, 2**24 + 1, disordered=False) == 2


def test_a_scan_into_disorder_keeps_its_samples_at_zero():
    point = first_point(scan={"disorder.vacancies": [0, 0.1]}, disorder={"samples": 4})
    assert point.disorder == Disorder(samples=4)


def test_disorder_on_a_graph_with_one_replica_warns(tmp_path):
    [point] = study_points(graph_study(tmp_path, [(0, 1, 1), (1, 2, 1)], disorder="bimodal", sampling={"replicas": 1}))
    assert (point.label, point.disorder.bonds, point.structure_factor_every) == (3, "bimodal", None)
    assert "no overlaps" in point.warnings[0]


@pytest.mark.parametrize("temperatures", [2, "auto"])
def test_a_huge_lattice_builds_no_arrays(temperatures):
    start = time.process_time()
    point = first_point(lattice={"kind": "square", "size": 32768}, model={"coupling": -1}, temperatures=temperatures)
    assert time.process_time() - start < 1
    assert (point.model.sites, point.order, point.structure_factor_every) == (2**30, "staggered", None)
    assert bool(point.warnings) == (temperatures == "auto")
