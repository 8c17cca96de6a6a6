import itertools

import numpy as np
import pytest
from studies import first_point, graph_study

from spinsweep import InputError
from spinsweep.study.points import study_points


def random_edges(scale=1.0):
    rng = np.random.default_rng(1)
    return [(i, j, scale * rng.normal()) for i, j in itertools.combinations(range(12), 2) if rng.random() < 0.5]


def test_the_ladder_scales_with_the_weights(tmp_path):
    [unit] = study_points(graph_study(tmp_path, random_edges(), temperatures="auto"))
    [large] = study_points(graph_study(tmp_path, random_edges(1e5), temperatures="auto"))
    assert large.temperatures == pytest.approx(1e5 * np.array(unit.temperatures), rel=1e-5)
    assert unit.sampling.tempering_every


def test_by_enumeration_it_runs_from_frozen_to_hot_without_a_gap(tmp_path):
    edges = random_edges()
    [point] = study_points(graph_study(tmp_path, edges, temperatures="auto"))
    spins = np.array([(1, *rest) for rest in itertools.product((1, -1), repeat=11)])
    energies = np.sort(-sum(weight * spins[:, i] * spins[:, j] for i, j, weight in edges))
    weights = np.exp(-np.outer(point.betas, energies - energies[0]))
    weights /= weights.sum(axis=1, keepdims=True)
    assert weights[0, 0] > 0.8
    assert weights[-1, 0] < 0.02
    # A swap is accepted twice as often as the colder chain has the higher energy, ties counting half.
    below = np.cumsum(weights, axis=1) - weights / 2
    assert (2 * np.sum(weights[:-1] * below[1:], axis=1)).min() > 0.3


@pytest.mark.parametrize(
    ("kind", "coupling", "critical"), [("square", 1, 2.269), ("cubic", -1, 4.512), ("fcc", 1, 9.797)]
)
def test_it_brackets_the_critical_temperature(kind, coupling, critical):
    point = first_point(lattice={"kind": kind, "size": 8}, model={"coupling": coupling}, temperatures="auto")
    assert point.temperatures[0] < critical / 4
    assert point.temperatures[-1] > 1.2 * critical


def test_rungs_close_up_as_the_root_of_the_sites():
    for size in (8, 32, 128):
        temperatures = first_point(lattice={"kind": "square", "size": size}, temperatures="auto").temperatures
        steps = np.diff(np.log(temperatures)) * size
        assert 1.3 * 15 / 31 < steps.min() <= steps.max() < 1.301  # at worst just over 16 rungs become 32


@pytest.mark.parametrize("field", [0, 1e3])
def test_free_spins(field):
    temperatures = first_point(model={"coupling": 0, "field": field}, temperatures="auto").temperatures
    assert 0 < temperatures[0] < (field or 1) < temperatures[-1]


def test_couplings_too_small_for_a_ladder_are_refused():
    with pytest.raises(InputError, match=r"^temperatures: auto would go below"):
        first_point(model={"coupling": 1e-300}, temperatures="auto")
