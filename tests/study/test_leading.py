import pickle
from dataclasses import replace

import material_models
import pytest
import tiny
from material_files import write_tb2j
from studies import first_point, graph_study

from spinsweep.errors import InputError
from spinsweep.study import Study
from spinsweep.study.points import study_points

LEADING = {"order": "leading"}


def point_of(kind, size, model, **rest):
    return first_point(lattice={"kind": kind, "size": size}, model=model, **{"measure": LEADING, **rest})


@pytest.mark.parametrize(
    ("kind", "model", "expected"),
    [
        ("bcc", {"kind": "heisenberg", "coupling": [1, 0.6, -0.02]}, "uniform"),
        ("square", {"coupling": 0}, "uniform"),
        ("square", {"coupling": [-1, -0.2]}, "staggered"),
        ("honeycomb", {"kind": "xy", "coupling": [-1, -0.1]}, "staggered"),
        ("cubic", {"kind": "potts", "q": 128, "coupling": -1}, "staggered"),
        ("square", {"coupling": [-1, -0.8]}, ((0.5, 0.0), (0.0, 0.5))),
        ("honeycomb", {"kind": "heisenberg", "kitaev": 0.5}, "uniform"),
        ("square", {"kind": "heisenberg", "coupling_z": 1.04}, (((0, 0), ((0, 0, 1),)),)),
        ("triangular", {"kind": "xy", "coupling": -1}, (((1 / 3, 2 / 3), ((1.414214,),)),)),
    ],
)
def test_the_order_is_the_plainest_that_measures_the_same(kind, model, expected):
    point = point_of(kind, 12, model)
    assert (point.order, point.frustrated, point.warnings) == (expected, False, ())
    assert repr(pickle.loads(pickle.dumps(point.order))) == repr(point.order)
    assert "Mode" not in repr(point.order) and "np." not in repr(point.order)


@pytest.mark.parametrize(
    ("disorder", "order"),
    [
        ({"bonds": "bimodal"}, "uniform"),
        ({"bonds": "bimodal", "p": 0.1}, "staggered"),
        ({"bonds": "bimodal", "p": 0.9}, "uniform"),
        ({"bonds": "gaussian", "mean": 1}, "uniform"),
        ({"bonds": "gaussian", "mean": -1}, "staggered"),
        ({"vacancies": 0.1}, "staggered"),
    ],
)
def test_it_follows_the_mean_coupling(disorder, order):
    point = point_of("square", 8, {"coupling": -1}, disorder=disorder)
    assert (point.order, point.frustrated, point.warnings) == (order, False, ())


@pytest.mark.parametrize(("kind", "anisotropy"), [("kagome", 0), ("pyrochlore", 0), ("pyrochlore", -0.3)])
def test_a_flat_band_has_no_order(kind, anisotropy):
    point = point_of(kind, 6, {"kind": "heisenberg", "coupling": -1, "anisotropy": anisotropy})
    assert (point.order, point.frustrated) == ("uniform", True)
    assert "degenerate" in point.warnings[0]


def test_a_misfit_names_sizes_that_fit():
    (warning,) = point_of("triangular", 8, {"kind": "xy", "coupling": -1}).warnings
    assert "multiples of 3, such as 6 or 9" in warning


def test_a_graph_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"measure\.order.*graph has no cell"):
        study_points(graph_study(tmp_path, [(0, 1, 1)], measure=LEADING))


@pytest.mark.parametrize("model", [{"coupling": [1, -0.1]}, {"kind": "heisenberg", "dmi": 0.3}])
def test_auto_points_to_it(model):
    (warning,) = point_of("square", 8, model, measure={}).warnings
    assert "leading" in warning


def test_it_is_the_default_for_a_file(tmp_path):
    layer = material_models.crystal(4 * material_models.SQUARE, [[0, 0]], -2, -0.1)
    file = write_tb2j(tmp_path, replace(layer, names=("Mn1",)))
    (point,) = study_points(Study(lattice={"file": file, "size": 6}, temperatures=[10]))
    assert (point.order, point.frustrated) == (((0.5, 0.5),), False)


def test_crossings_are_sought_and_an_easy_axis_scales_as_ising_spins_do(tmp_path):
    study = tiny.study(
        {"warmup": 100, "sweeps": 600, "replicas": 8},
        model={"kind": "heisenberg", "coupling": [1, -0.05], "anisotropy": -2},
        lattice={"kind": "square", "sizes": [4, 8]},
        temperatures=[0.7, 0.85, 1.0, 1.15, 1.3, 1.5],
        measure=LEADING,
    )
    archive = tiny.run(study, tmp_path / "a.h5")
    assert "binder" in {entry["observable"] for entry in archive.critical}
    assert not any("power-law" in note for note in archive.critical_notes)
