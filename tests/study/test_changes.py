import pytest
from studies import graph_study, make_study

from spinsweep.errors import InputError
from spinsweep.study.changes import check_extends

OLD = {"disorder": {"bonds": "bimodal", "samples": 4}}


def square(*sizes):
    return {"lattice": {"kind": "square", "sizes": sizes}}


@pytest.mark.parametrize(
    "changes",
    [
        {"name": "other", "schedule": {"interval": 60}},
        {"sampling": {"sweeps": 20_000}},
        {"disorder": {"bonds": "bimodal", "p": 0.5, "samples": 8}},
        square(4, 16, 8, {"size": 32, "temperatures": 1}),
        square(8, {"size": 16, "sampling": {"sweeps": 1e5}}),
    ],
)
def test_growth_is_allowed_and_shrinking_is_not(changes):
    old, new = make_study(**OLD), make_study(**(OLD | changes))
    check_extends(old, new)
    if old.identity != new.identity:
        with pytest.raises(InputError, match="only more"):
            check_extends(new, old)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"seed": 1}, "seed was 0 and is now 1"),
        ({"model": {"field": 1}}, "model.field"),
        ({"temperatures": [2.0, 2.5, 3.0]}, "temperatures"),
        ({"scan": {"model.field": [0, 1]}}, "scan"),
        ({"sampling": {"warmup": 2000, "replicas": 4}}, "sampling.warmup.*sampling.replicas"),
        ({"measure": {"structure_factor": False}}, "measure.structure_factor"),
        (square(8), "lattice.sizes has lost 16"),
        ({"lattice": {"kind": "cubic", "sizes": [8, 16]}}, "lattice.kind"),
    ],
)
def test_other_changes_are_named(changes, words):
    with pytest.raises(InputError, match=words):
        check_extends(make_study(**OLD), make_study(**(OLD | changes)))


def test_a_changed_graph_is_named(tmp_path):
    old = graph_study(tmp_path, [(0, 1, 1)])
    check_extends(old, graph_study(tmp_path, [(0, 1, 1)], sampling={"sweeps": 1e5}))
    with pytest.raises(InputError, match="graph"):
        check_extends(old, graph_study(tmp_path, [(0, 1, 2)]))
