import math
import re
from dataclasses import replace

import material_models
import numpy as np
import pytest
import tiny
from material_files import write_tb2j
from scipy import constants
from studies import graph_study, make_study

from spinsweep.cli import main
from spinsweep.model import modes
from spinsweep.study import Study
from spinsweep.study.description import describe
from spinsweep.study.points import study_points

MEV = constants.milli * constants.e / constants.k


def described(**changes):
    study = make_study(**changes)
    return describe(study, study_points(study))


def temperature(description):
    return float(re.search(r"Tc.*?: ([.\d]*\d)", description.expected)[1])


def test_shells_meant_as_xxz_are_exposed():
    formula, shells, expected = described(model={"kind": "heisenberg", "coupling": [1, 1, 1.04]}).brief()
    assert formula.startswith("H = -Σ J Sᵢ·Sⱼ, with each pair once")
    assert "4 at distance 1 with J = 1; 4 at distance 1.414 with J = 1; 4 at distance 2 with J = 1.04" in shells
    assert "model.coupling_z" in shells
    assert "4.053" in expected and "ferromagnetic" in expected
    assert not described(model={"kind": "heisenberg", "coupling": [1, 0.2, -0.05]}).hint


def test_units_pair_counting_and_tensors():
    model = {"kind": "heisenberg", "coupling": 2, "coupling_z": 2.3, "pairs": "twice", "spin_length": 1.5}
    description = described(model=model | {"dmi": 0.2, "field": 1, "moment": 3}, units={"energy": "meV"})
    assert description.hamiltonian.startswith("H = -Σ J Sᵢ·Sⱼ - Σ Sᵢ·J_ani·Sⱼ - Σ DMI·(Sᵢ × Sⱼ) - Σ μ B·S,")
    assert "times 2 (model.pairs: twice) and 2.25 (model.spin_length: 1.5)" in description.hamiltonian
    assert "Energies are in meV, fields in T and temperatures in K" in description.hamiltonian
    (row,) = description.table()
    assert (row["neighbours"], row["J (meV)"], row["|J_ani| (meV)"], row["|DMI| (meV)"]) == ("4", "9.45", "0.9", "0.9")
    assert temperature(description) == pytest.approx(4 * 4.5 * 2.3 * MEV / 3, rel=1e-3)
    assert "along z" in description.expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, 4),
        ({"model": {"coupling": -1}, "disorder": {"vacancies": 0.25}}, 3),
        ({"model": {"coupling": [-1, -1]}}, 4),
        ({"disorder": {"bonds": "bimodal", "p": 0.1}}, 3.2),
        ({"model": "xy", "lattice": {"kind": "triangular", "size": 6}}, 3),
        ({"model": {"kind": "xy", "coupling": -1}, "lattice": {"kind": "triangular", "size": 6}}, 1.5),
        ({"model": {"kind": "clock", "q": 2}}, 4),
        ({"model": {"kind": "clock", "q": 3}}, 1.5 / math.log(2)),
        ({"model": {"kind": "potts", "q": 2}}, 2),
        ({"model": {"kind": "potts", "q": 3}}, 1 / math.log(2)),
        ({"model": "blume_capel"}, 8 / 3),
        ({"model": {"kind": "blume_capel", "anisotropy": 2 * math.log(2)}}, 2),
        ({"model": {"kind": "blume_capel", "anisotropy": -1e9}}, 4),
        ({"lattice": {"kind": "cubic", "sizes": [[4, 4, 1]], "boundary": "open"}}, 4),
    ],
)
def test_the_mean_field_temperature(changes, expected):
    assert temperature(described(**changes)) == pytest.approx(expected, rel=3e-4)


def test_where_there_is_no_temperature():
    assert "mean of every coupling is 0" in described(disorder={"bonds": "gaussian"}).expected
    assert "no continuous transition" in described(model={"kind": "blume_capel", "anisotropy": 1.9}).expected


def test_a_scan_names_its_value_and_shows_every_term():
    description = described(model="blume_capel", scan={"model.anisotropy": [0, 1], "model.field": [0, 1]})
    assert description.hamiltonian.startswith("H = -Σ J sᵢ sⱼ + Σ D s² - Σ h s,")
    assert "at model.anisotropy = 0" in description.expected


@pytest.mark.parametrize(("coupling", "expected"), [(1, "Tc: 16."), (-1, "Tc: 16."), ([1, -1], "")])
def test_eight_dimensions_are_not_searched(monkeypatch, coupling, expected):
    monkeypatch.delattr(modes, "_search")
    description = described(lattice={"kind": "hypercubic", "dimension": 8, "size": 4}, model={"coupling": coupling})
    assert expected in description.expected and description.shells[0].neighbours == "16"


def test_a_long_list_is_cut():
    description = described(model={"coupling": [1 / k for k in range(1, 17)]})
    assert len(description.table()) == 12 and description.after_table()[0].startswith("and 4 more")
    assert "12 more" in description.brief()[1]


def test_a_graph_adds_nothing(tmp_path):
    study = graph_study(tmp_path, [(0, 1, 1)])
    assert describe(study, study_points(study)).brief() == []


def test_a_run_and_check_pass_on_what_a_file_says(tmp_path, capsys):
    layer = material_models.crystal(4 * material_models.SQUARE, [[0, 0]], np.diag([1.9, 1.9, 2.2]))
    file = write_tb2j(tmp_path, replace(layer, names=("Fe1",)), header=" Input from non-collinear data.\n")
    study = Study(**tiny.values(lattice={"file": file, "sizes": [2, 4]}))
    material = study_points(study)[0].model.geometry.cell.material
    assert material.notes and material.warnings
    tiny.run(study, tmp_path / "a.h5", listener := tiny.Listener())
    assert listener.warnings == list(material.warnings)
    assert listener.notes[: 1 + len(material.notes)] == [material.description, *material.notes]
    assert any("4 at distance 4 with J = 2 meV" in note for note in listener.notes)

    (tmp_path / "study.yaml").write_text(f"lattice: {{file: '{file}', sizes: [2, 4]}}\ntemperatures: [1]")
    with pytest.raises(SystemExit):
        main(["check", str(tmp_path / "study.yaml")])
    out, err = capsys.readouterr()
    assert all(text in out for text in (material.description, *material.notes, f"Tc: {8.8 * MEV / 3:.4g} K"))
    assert [err.count(text) for text in material.warnings] == [1] * len(material.warnings)


def test_bonds_listed_in_both_directions_are_reported():
    bonds = [{"from": 0, "to": 0, "offset": [step]} for step in (1, -1)]
    (warning,) = described(lattice={"kind": "custom", "cell": {"vectors": [[1]], "bonds": bonds}, "size": 8}).warnings
    assert "model.pairs" in warning


@pytest.mark.parametrize(
    ("term", "direction"), [("dmi", {"dmi_direction": "interfacial"}), ("anisotropy", {"anisotropy_axis": "x"})]
)
def test_a_direction_without_its_term_is_reported(term, direction):
    model = {"kind": "heisenberg", **direction}
    (warning,) = described(model=model).warnings
    assert warning.startswith(f"model.{next(iter(direction))} has no effect")
    assert not described(model=model | {term: 0.1}).warnings
    assert not described(model=model, scan={f"model.{term}": [0]}).warnings


def test_a_sites_axis_does_not_turn_the_models_anisotropy():
    def warnings(*sites):
        cell = {"vectors": [[1]], "basis": [[0], [0.5]], "sites": list(sites)}
        lattice = {"kind": "custom", "cell": cell, "size": 8}
        return described(model={"kind": "heisenberg", "anisotropy": -0.1}, lattice=lattice).warnings

    own = {"axis": "x", "anisotropy": 0.2}
    (warning,) = warnings(own, {"axis": "x"})
    assert "sites[1].axis has no effect:" in warning and "model.anisotropy_axis" in warning
    assert "as on 1 more" in warnings({"axis": "x"}, {"axis": "y"})[0]
    assert not warnings(own, {"name": "B"})
