import re

import pytest
from studies import write_study

from spinsweep.errors import InputError
from spinsweep.study import Study


def changed(*overrides):
    return Study.from_file("quickstart", overrides)


def test_values_are_read_as_in_a_file():
    study = changed(
        "sampling.sweeps=1e5", "Lattice.size=12", "temperatures.count=4", "name=a: b #1", "seed=1", "seed=2"
    )
    assert (study.sampling.sweeps, study.lattice.shapes, study.name, study.seed) == (100_000, [(12, 12)], "a: b #1", 2)
    assert study.temperatures == (2.0, 2.2, 2.4, 2.6)


def test_a_key_takes_the_place_of_its_rival():
    study = changed("betas=[0.3, 0.4]")
    assert (study.temperatures, study.betas) == (None, (0.4, 0.3))


def test_an_empty_value_restores_the_default():
    assert changed("sampling.warmup=").sampling.warmup == 1000


def test_list_items():
    study = changed("lattice.sizes[1]=20", "lattice.sizes.2.sampling.sweeps=50", "lattice.sizes.2.size=40")
    assert study.resolved()["lattice"]["sizes"] == [8, 20, {"size": 40, "sampling": {"sweeps": 50}}]


@pytest.mark.parametrize("scan", ["", "scan: {model.field: 3}", "scan: {model: {field: 3}}"])
def test_scanned_keys(tmp_path, scan):
    path = write_study(tmp_path, f"model: ising\nlattice: {{kind: chain, size: 4}}\nbetas: 1\n{scan}")
    study = Study.from_file(path, ["scan.model.field=[0, 1]", "model.coupling=2"])
    assert (study.scan, study.model.coupling) == ({"model.field": (0, 1)}, 2)


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("seed", "is not KEY=VALUE"),
        ("sampling.sweps=3", "--set sampling.sweps=3: sampling.sweps: unknown key; did you mean sweeps?"),
        ("samplng.sweeps=3", "--set samplng.sweeps=3: samplng: unknown key; did you mean sampling?"),
        ("temperatures=2,5", "--set temperatures=2,5: temperatures: '2,5' is ambiguous"),
        ("temperatures=[2", "--set temperatures=[2: "),
        ("lattice.sizes.7=3", "a list of 3"),
        ("model.kind.x=3", "single value"),
    ],
)
def test_a_bad_override_is_blamed(override, words):
    with pytest.raises(InputError, match=re.escape(words)):
        changed(override)
