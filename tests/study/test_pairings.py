import re

import pytest
from studies import first_point

from spinsweep.errors import InputError

GRAPH = {"lattice": None, "graph": {"file": "unread.txt"}}
GLASS = {"bonds": "bimodal"}
SQUARE = {"kind": "square", "sizes": [4]}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"model": {"q": 3}}, "model.q: ising ignores"),
        ({"model": {"kind": "potts"}}, "potts needs model.q"),
        *(({"model": {"kind": "clock", "q": q}}, "from 2 to 128") for q in (1, 129)),
        ({"model": {"kind": "xy", "anisotropy": 1}}, "model.anisotropy: xy ignores"),
        ({"scan": {"model.anisotropy": [0, 1]}}, "scan.model.anisotropy: ising ignores"),
        ({"model": "potts", "scan": {"model.q": [2, 2.5]}}, "scan.model.q[1]: 2.5 is not a whole number"),
        ({"scan": {"field": [0, 1]}}, "did you mean model.field?"),
        ({"scan": {"sampling.sweeps": [10, 20]}}, "cannot be scanned"),
        ({"sampling": {"overrelaxation": 1}}, "sampling.overrelaxation: ising ignores"),
        ({"model": "xy", "sampling": {"update": "heat_bath"}}, "xy has no heat_bath"),
        ({"model": {"kind": "clock", "q": 6}, "sampling": {"update": "swendsen_wang"}}, "clock has no swendsen_wang"),
        ({"model": "blume_capel", "sampling": {"update": "swendsen_wang"}}, "blume_capel has no swendsen_wang"),
        ({"disorder": GLASS, "sampling": {"target_error": {"binder": 1}}}, "sampling.target_error: with disorder"),
        ({"sampling": {"target_error": {"bindr": 1}}}, "did you mean binder?"),
        ({"sampling": {"target_error": {"helicity": 1}}}, "ising has no helicity"),
        ({"sampling": {"target_error": 0.1}}, "names no observable"),
        (GRAPH | {"sampling": {"target_error": {"correlation_length": 1}}}, "periodic axis"),
        ({"temperatures": 2, "sampling": {"tempering_every": 1}}, "two or more temperatures"),
        ({"sampling": {"sweeps": 5}}, "no measurement"),
        ({"sampling": {"anneal_from": 2}}, "not above the lowest temperature"),
        ({"sampling": {"anneal_from": 9, "warmup": 0}}, "warmup is 0"),
        ({"disorder": {"p": 0.5}}, "disorder.p: 0.5 is ignored"),
        ({"disorder": GLASS | {"mean": 1}}, "disorder.mean: 1 is ignored"),
        ({"disorder": {"samples": 8}}, "without disorder"),
        ({"disorder": {"vacancies": 1}}, "leaves no spins"),
        ({"temperatures": None}, "no temperatures"),
        ({"lattice": None}, "no lattice"),
        ({"graph": "unread.txt"}, "both lattice and graph"),
        (GRAPH | {"model": {"coupling": [1, 2]}}, "a graph has none"),
        (GRAPH | {"measure": {"structure_factor": True}}, "no positions"),
        ({"lattice": SQUARE | {"kind": "hypercubic"}}, "needs lattice.dimension"),
        ({"lattice": SQUARE | {"kind": "custom"}}, "needs lattice.cell"),
        ({"lattice": SQUARE | {"cell": {"vectors": [[1]]}}}, "lattice.cell: a square lattice ignores"),
        ({"lattice": SQUARE | {"dimension": 3}}, "lattice.dimension: 3, but"),
        ({"lattice": SQUARE | {"boundary": ["open"]}}, "lattice.boundary: 1 given"),
        ({"lattice": SQUARE | {"sizes": [[2, 3, 4]]}}, "lattice.sizes[0]: the shape"),
        ({"lattice": SQUARE | {"sizes": [4, [4, 4]]}}, "lattice.sizes[1]: 4 is given twice"),
        ({"lattice": SQUARE | {"sizes": [{"size": 4, "disorder": GLASS}]}}, "only samples"),
        (
            {"lattice": SQUARE | {"kind": "custom", "cell": {"vectors": [[1]], "bonds": [[0, 1, [1]]]}}},
            "bonds[0]: joins",
        ),
    ],
)
def test_refused_by_name(changes, words):
    with pytest.raises(InputError, match=re.escape(words)) as caught:
        first_point(**changes)
    assert type(caught.value) is InputError
