"""lattice.file, from the study to the archive."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import tiny
from material_files import WRITERS, write_tb2j, write_vampire
from material_models import crystal, general_layer
from material_studies import MEV_PER_TESLA, bonds_of, energy_of, plain_energy, random_spins, unit
from running import observe

from spinsweep import InputError, Sampler, Study, open_archive
from spinsweep.cli import main
from spinsweep.model.material import Material

LAYER, SPINS = general_layer(), random_spins(4, 4, 2)
SHORT = {"warmup": 10, "sweeps": 40, "measure_every": 2, "replicas": 2}


def study_of(file, model=None, sampling=SHORT, temperatures=(20, 60), **lattice):
    keys = {"lattice": {"file": str(file), "sizes": [4], **lattice}, "temperatures": list(temperatures)}
    return Study(**keys, sampling=sampling, **({"model": model} if model else {}))


@pytest.mark.parametrize("program", WRITERS)
def test_a_file_gives_its_hamiltonian_in_mev_and_tesla(tmp_path, program):
    study = study_of(WRITERS[program](tmp_path, LAYER), {"field": 2, "field_direction": [1, 0, 1]})
    fields = 2 * MEV_PER_TESLA * np.outer(LAYER.moments, unit([1, 0, 1]))
    expected = plain_energy(SPINS, bonds_of(LAYER), LAYER.anisotropy, fields)
    assert energy_of(study, SPINS) == pytest.approx(expected, abs=1e-4)


def test_terms_and_a_cutoff_leave_the_rest_out(tmp_path):
    file = write_vampire(tmp_path, LAYER)
    isotropic = [(*ends, np.trace(m) / 3 * np.eye(3)) for *ends, m in bonds_of(LAYER)]
    expected = plain_energy(SPINS, isotropic)
    assert energy_of(study_of(file, terms=["isotropic"]), SPINS) == pytest.approx(expected, abs=1e-4)
    near = [each for each, r in zip(bonds_of(LAYER), LAYER.bond_vectors, strict=True) if np.linalg.norm(r) < 3]
    assert len(near) == 3
    expected = plain_energy(SPINS, near, LAYER.anisotropy)
    assert energy_of(study_of(file, cutoff=3, format="vampire"), SPINS) == pytest.approx(expected, abs=1e-4)


def test_the_files_of_tb2j_and_vampire_give_the_same_results(tmp_path):
    sampling = {"warmup": 60, "sweeps": 200, "measure_every": 2, "replicas": 16}
    lattices = ({"file": str(write(tmp_path, LAYER)), "size": 4} for write in (write_tb2j, write_vampire))
    first, second = (observe(None, lattice=each, temperatures=150, sampling=sampling) for each in lattices)
    for name, most_error in {"energy": 0.1, "m2": 0.01, "moment": 0.1}.items():
        error = np.hypot(first[f"{name}_error"], second[f"{name}_error"])
        assert error < most_error and abs(first[name] - second[name]) < 4 * error


def test_the_content_is_in_the_identity_and_the_path_is_not(tmp_path):
    here, there = (study_of(write_tb2j(tmp_path / name, LAYER)) for name in ("here", "there"))
    assert here.identity == there.identity
    assert study_of(tmp_path / "here/exchange.out", terms=["isotropic"]).identity != here.identity
    for change in ({"tensors": 2 * LAYER.tensors}, {"moments": LAYER.moments + 1}):
        assert study_of(write_tb2j(tmp_path / "here", replace(LAYER, **change))).identity != here.identity


def test_the_file_lies_beside_the_study_file(tmp_path):
    file = write_tb2j(tmp_path / "dft", LAYER)
    (tmp_path / "study.yaml").write_text("lattice:\n  file: dft/exchange.out\n  sizes: [4]\ntemperatures: [20, 60]\n")
    assert Study.from_file(tmp_path / "study.yaml").identity == study_of(file, sampling={}).identity


@pytest.mark.parametrize(
    "program", ["tb2j", *(pytest.param(name, marks=pytest.mark.slow) for name in ("vampire", "uppasd"))]
)
def test_the_archive_alone_reproduces_the_run(tmp_path, capsys, program):
    study = study_of(WRITERS[program](tmp_path / "dft", LAYER))
    energy = energy_of(study, SPINS)
    path = tiny.run(study, tmp_path / "a.h5").path
    shutil.rmtree(tmp_path / "dft")
    with pytest.raises(SystemExit) as end:
        main(["reproduce", str(path), "--device", "numpy"])
    assert not end.value.code and "identical" in capsys.readouterr().out
    assert open_archive(path).study.identity == study.identity
    assert energy_of(open_archive(path).study, SPINS) == energy


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"kind": "square"}, "kind.*file|file.*kind"),
        ({"model": {"kind": "potts", "q": 3}}, "heisenberg"),
        ({"sampling": {"update": "swendsen_wang"}}, "swendsen_wang"),
        ({"terms": ["biquadratic"]}, "lattice.terms"),
        ({"cutoff": 0.1}, "cutoff"),
        ({"sizes": [[4, 4, 4]]}, "lattice.sizes"),
    ],
    ids=str,
)
def test_what_does_not_suit_the_file_is_refused(tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        Sampler.from_study(study_of(write_tb2j(tmp_path, LAYER), **keys), device="numpy")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"lost\.out"):
        Sampler.from_study(study_of(tmp_path / "lost.out"), device="numpy")


def test_a_buckled_layer_is_two_dimensional(tmp_path):
    buckled = replace(LAYER, positions=LAYER.positions + np.array([[0, 0, 3], [0, 0, 4.5]]))
    expected = plain_energy(SPINS, bonds_of(LAYER), LAYER.anisotropy)
    assert energy_of(study_of(write_tb2j(tmp_path, buckled)), SPINS) == pytest.approx(expected, abs=1e-4)


def test_a_file_of_plain_exchange_takes_clusters(tmp_path):
    iron = crystal(2.87 * np.eye(3), [[0, 0, 0], [0.5, 0.5, 0.5]], 44)
    study = study_of(write_vampire(tmp_path, iron, "isotropic"), sampling={"update": "swendsen_wang"})
    assert energy_of(study, np.tile([0, 0, 1], (128, 1))) == pytest.approx(-128 * 4 * 44)


@pytest.mark.slow
def test_a_cell_of_100_sites_with_300_neighbours_each(tmp_path, device):
    random = np.random.default_rng(0)
    positions = np.indices((5, 5, 4)).reshape(3, -1).T.astype(float)
    first, step, axis = np.indices((100, 50, 3)).reshape(3, -1)
    second, offsets = (first + step + 1) % 100, np.eye(3, dtype=int)[axis]
    tensors = 0.1 * random.normal(size=(15_000, 3, 3))
    material = Material(np.diag([5.0, 5, 4]), positions, first, second, offsets, tensors, np.zeros((100, 3, 3)))
    sampling = {"warmup": 2, "sweeps": 1, "measure_every": 1, "replicas": 1}
    study = study_of(write_vampire(tmp_path, material), None, sampling, [5], sizes=[3])
    archive = tiny.run(study, tmp_path / "a.h5", device=device)
    spins = archive.states().values.reshape(3, 3, 3, 100, 3)
    expected = plain_energy(spins, bonds_of(material))
    assert expected / 2700 < -0.5  # random spins have 0 ± 0.014
    assert archive.rows[0]["energy"] == pytest.approx(expected / 2700, abs=1e-4)
    assert energy_of(study, spins, device) == pytest.approx(expected, rel=1e-5)
