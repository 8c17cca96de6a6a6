"""What cannot be right is refused by name, and what is likely a slip is said."""

import json

import pytest
from material_studies import GENERAL, bond, custom, dimers, heisenberg

from spinsweep import InputError, Study
from spinsweep.cli import main
from spinsweep.study import make_plan

SQUARE, HONEYCOMB = {"kind": "square", "size": 4}, {"kind": "honeycomb", "size": 4}
CLUSTERS, MEV = {"update": "swendsen_wang"}, {"units": {"energy": "meV"}}


def pair(*bonds, **keys):
    return custom([4], [[1]], [[0], [0.5]], list(bonds) or [[0, 1, [0]]], **keys)


REFUSED = {
    "clusters with a matrix": (heisenberg(dimers(4), sampling=CLUSTERS), "swendsen_wang"),
    "clusters with xxz": (heisenberg(SQUARE, sampling=CLUSTERS, coupling_z=2), "swendsen_wang"),
    "clusters with dmi": (heisenberg(SQUARE, sampling=CLUSTERS, dmi=0.2), "swendsen_wang"),
    "clusters with a scanned dmi": (
        heisenberg(SQUARE, sampling=CLUSTERS) | {"scan": {"model.dmi": [0, 0.2]}},
        "swendsen_wang",
    ),
    "clusters with a site's anisotropy": (
        heisenberg(pair(sites=[{"anisotropy": 1}, {}]), sampling=CLUSTERS),
        "swendsen_wang",
    ),
    "tesla without a moment": (heisenberg(SQUARE, field=1) | MEV, "moment"),
    "scanned tesla without a moment": (heisenberg(SQUARE) | MEV | {"scan": {"model.field": [0, 1]}}, "moment"),
    "tesla with one site's moment": (heisenberg(pair(sites=[{"moment": 2}, {}]), field=1) | MEV, "moment"),
    "a matrix on ising spins": (heisenberg(dimers(4), kind="ising"), "ising|heisenberg"),
    "a bond's dmi on ising spins": (heisenberg(dimers(4, 1, dmi=[0, 0, 1]), kind="ising"), "ising|heisenberg"),
    "dmi on ising spins": (heisenberg(SQUARE, kind="ising", dmi=0.2), "model.dmi"),
    "xxz on ising spins": (heisenberg(SQUARE, kind="ising", coupling_z=2), "model.coupling_z"),
    "kitaev on potts spins": (heisenberg(HONEYCOMB, kind="potts", q=3, kitaev=1), "model.kitaev"),
    "kitaev on the square lattice": (heisenberg(SQUARE, kitaev=1), "model.kitaev.*honeycomb"),
    "gamma on the square lattice": (heisenberg(SQUARE, gamma=1), "model.gamma.*honeycomb"),
    "a field with no direction": (heisenberg(SQUARE, field=1, field_direction=[0, 0, 0]), "model.field_direction"),
    "an unknown unit": (heisenberg(SQUARE) | {"units": {"energy": "kcal"}}, "units.energy.*meV"),
    "kelvin with no unit of energy": (heisenberg(SQUARE) | {"units": {"temperature": "K"}}, "units.*energy"),
    "a spin of no length": (heisenberg(SQUARE, spin_length=0), "model.spin_length"),
    "pairs counted thrice": (heisenberg(SQUARE, pairs="thrice"), "model.pairs"),
    "a matrix of two rows": (heisenberg(dimers(4, GENERAL[:2])), "lattice.cell.bonds"),
    "a dmi of two numbers": (heisenberg(dimers(4, 1, dmi=[0, 1])), "lattice.cell.bonds"),
    "a reverse without the transpose": (
        heisenberg(pair(bond(0, 1, [0], GENERAL), bond(1, 0, [0], GENERAL))),
        "lattice.cell.bonds",
    ),
    "too few sites": (heisenberg(pair(sites=[{"moment": 2}])), "lattice.cell.sites"),
    "a shell too far": (heisenberg(SQUARE) | {"scan": {"model.coupling.16": [0, 1]}}, "model.coupling"),
    "a cutoff without a file": (heisenberg(SQUARE | {"cutoff": 3}), "lattice.cutoff"),
    "terms without a file": (heisenberg(SQUARE | {"terms": ["dmi"]}), "lattice.terms"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_it_is_refused_by_name(case):
    study, words = REFUSED[case]
    with pytest.raises(InputError, match=words) as refusal:
        make_plan(Study(**study))
    assert "unknown key" not in str(refusal.value)


def test_a_graph_has_no_directions_for_dmi(tmp_path):
    (tmp_path / "edges").write_text("0 1 1\n")
    graph = {"file": tmp_path / "edges", "format": "edgelist", "sign": "minus"}
    with pytest.raises(InputError, match=r"model\.dmi.*(graph|lattice)"):
        make_plan(Study(model={"kind": "heisenberg", "dmi": 1}, graph=graph, temperatures=1))


@pytest.mark.parametrize("coupling", [1.5, GENERAL], ids=["number", "matrix"])
def test_bonds_listed_in_both_directions_point_to_pairs(tmp_path, capsys, coupling):
    def warnings(*bonds, **model):
        (tmp_path / "study.json").write_text(json.dumps(heisenberg(pair(*bonds), **model)))
        with pytest.raises(SystemExit) as end:
            main(["check", str(tmp_path / "study.json")])
        assert not end.value.code
        return capsys.readouterr().err.count("model.pairs")

    forwards, backwards = bond(0, 1, [1], coupling), bond(1, 0, [-1], getattr(coupling, "T", coupling))
    assert warnings(forwards, backwards) == 1
    assert not warnings(forwards, backwards, pairs="twice")
    assert not warnings(forwards, bond(1, 0, [1], coupling))
