"""The Materials page and its examples."""

import re
from pathlib import Path

import pytest
import tiny
from material_files import write_tb2j
from material_models import general_layer
from studies import write_study

from spinsweep import Study
from spinsweep.cli import main
from spinsweep.study import make_plan

PAGE = (Path(__file__).parents[2] / "docs/materials.md").read_text("utf-8")


def test_the_pages_studies_resolve(tmp_path):
    write_tb2j(tmp_path, general_layer())
    studies = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    assert len(studies) >= 2
    for text in studies:
        assert make_plan(Study.from_file(write_study(tmp_path, text))).jobs


def test_check_prints_what_the_page_shows(capsys):
    command, *shown = re.search(r"```console\n\$ spinsweep (.*?)```", PAGE, re.DOTALL)[1].splitlines()
    with pytest.raises(SystemExit):
        main(command.split())
    printed = capsys.readouterr().out
    assert [line for line in shown if line.removesuffix("...") not in printed] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "temperature", "energy"),
    [("magnet-2d", 0.02, -2.25 * (1.5 * 2 + 3 * 0.2 + 0.3)), ("kitaev-heisenberg", 0.001, -0.65)],
)
def test_an_example_cools_into_its_order(tmp_path, name, temperature, energy):
    hot = Study.from_file(name).resolved()["temperatures"][-1]
    sampling = f"sampling={{warmup: 600, sweeps: 20, replicas: 2, overrelaxation: 1, anneal_from: {hot}}}"
    study = Study.from_file(name, ["lattice.sizes=[4]", f"temperatures={temperature}", sampling])
    (row,) = tiny.run(study, tmp_path / "a.h5").rows
    assert row["energy"] == pytest.approx(energy, abs=0.005)
    assert row["order_parameter"] > 0.98
