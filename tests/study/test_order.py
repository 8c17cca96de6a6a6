import pytest
from studies import first_point, graph_study

from spinsweep.errors import InputError
from spinsweep.study.points import study_points


@pytest.mark.parametrize(
    ("kind", "size", "boundary", "coupling", "expected"),
    [
        ("triangular", 9, "periodic", 1, "uniform"),
        ("square", 8, "periodic", 0, "uniform"),
        ("square", 8, "periodic", -1, "staggered"),
        ("square", 9, "open", -1, "staggered"),
        ("honeycomb", 9, "periodic", -1, "staggered"),
        ("bcc", 9, "periodic", -1, "staggered"),
        ("square", 8, "periodic", [-1, 0.5], "staggered"),
        ("square", 8, "periodic", [-1, -0.5], "frustrated"),
        ("square", 8, "periodic", [1, -1], "frustrated"),
        ("square", 9, "periodic", -1, "frustrated"),
        ("triangular", 12, "periodic", -1, "frustrated"),
    ],
)
def test_auto(kind, size, boundary, coupling, expected):
    point = first_point(lattice={"kind": kind, "size": size, "boundary": boundary}, model={"coupling": coupling})
    assert point.frustrated == bool(point.warnings) == (expected == "frustrated")
    assert point.order == expected.replace("frustrated", "uniform")


@pytest.mark.parametrize(
    ("disorder", "order"),
    [
        ({"bonds": "bimodal"}, "uniform"),
        ({"bonds": "bimodal", "p": 0.1}, "staggered"),
        ({"bonds": "gaussian"}, "uniform"),
        ({"vacancies": 0.1}, "staggered"),
    ],
)
def test_auto_follows_the_mean_coupling(disorder, order):
    point = first_point(model={"coupling": -1}, disorder=disorder)
    assert (point.order, point.frustrated) == (order, False)


def test_graphs(tmp_path):
    ring = [(site, (site + 1) % 4, -1) for site in range(4)]
    assert study_points(graph_study(tmp_path, ring))[0].order == "staggered"
    assert study_points(graph_study(tmp_path, [*ring, (0, 2, -1)]))[0].frustrated
    with pytest.raises(InputError, match="no wavevectors"):
        study_points(graph_study(tmp_path, ring, measure={"order": [0.5]}))


@pytest.mark.parametrize("order", [[["1/3", "2/3"]], ["1/3", "2/3"], [0.333, 0.667], [[1 / 3, 2 / 3]]])
def test_wavevectors_are_made_exact(order):
    point = first_point(lattice={"kind": "triangular", "size": 12}, model={"coupling": -1}, measure={"order": order})
    assert (point.order, point.frustrated) == (((1 / 3, 2 / 3),), False)


def test_an_open_axis_takes_any_wavevector():
    lattice = {"kind": "square", "size": 8, "boundary": ["open", "periodic"]}
    assert first_point(lattice=lattice, measure={"order": [0.3, 0.25]}).order == ((0.3, 0.25),)


@pytest.mark.parametrize(
    ("order", "words"),
    [([["1/3", 0]], "does not fit a periodic side of 8"), ([[0.5]], "dimension 2"), ([[0.5, 0], ["1/2", 0]], "twice")],
)
def test_bad_wavevectors(order, words):
    with pytest.raises(InputError, match=words):
        first_point(measure={"order": order})
