"""What is particular to the files of TB2J, of Vampire and of UppASD."""

from dataclasses import replace

import numpy as np
import pytest
from material_files import JOULES_PER_MEV, MEV_PER_MILLIRYDBERG, edit, write_tb2j, write_uppasd, write_vampire
from material_models import TRIANGULAR, crystal, dm, energy, general_layer
from scipy import constants

from spinsweep.model.formats.materials import read_material

LAYER = general_layer()
SPIRAL = crystal(TRIANGULAR, [[0, 0], [1 / 3, 1 / 3]], lambda r: np.eye(3) + dm(0.3 * r + [0, 0, 0.1]))


def test_tb2j_trusts_tensors_only_as_far_as_its_header_does(tmp_path):
    collinear = read_material(write_tb2j(tmp_path, LAYER, " Input from collinear Siesta data."))
    assert collinear == read_material(write_tb2j(tmp_path, LAYER), terms=["isotropic", "single_ion"])
    assert "J_ani and DMI mean nothing" in " ".join(collinear.notes)
    path = write_tb2j(tmp_path, LAYER, " Input from non-collinear Siesta data.\n directory: merged/collinear")
    (warning,) = read_material(path).warnings
    assert "TB2J_merge.py" in warning
    assert not read_material(path, terms=["isotropic"]).warnings


def test_tb2j_notes_what_it_skips(tmp_path):
    extras = "[Testing!] Jprime: 5.1,  B: -1.2\n[Debug!] DMI2: (1 2 3)\n[Experimental!] DMI_NJt: (1 2 3)\n"
    extras += "Orbital contributions:\n isotropic J:\n [[1. 2.\n  3.]\n [4. 5. 6.]]\nDMI x:\n[[1.]]\nJani xy:\n[[2.]]\n"
    material = read_material(write_tb2j(tmp_path, LAYER, extras=extras))
    assert material == read_material(write_tb2j(tmp_path, LAYER))
    assert material.notes[:2] == (
        "Atoms without bonds are left out: O1.",
        "TB2J's extra entries are skipped: DMI2, DMI_NJt, Jprime, B, orbital matrices.",
    )


@pytest.mark.parametrize(("kind", "tensor"), [("isotropic", np.eye(3)), ("vectorial", np.diag([1, 2, 3]))])
def test_vampire_reads_short_and_normalised_rows(tmp_path, kind, tensor):
    written = crystal(np.eye(3), [[0, 0, 0], [0.5] * 3], tensor)
    path = write_vampire(tmp_path, written, kind)
    bare = read_material((tmp_path / "cell.ucf").rename(tmp_path / "Cell.UCF"))
    assert (energy(bare), bare.moments) == (pytest.approx(energy(written)), None)
    edit(tmp_path / "Cell.UCF", kind, f"normalised-{kind}")
    edit(tmp_path / "Cell.UCF", "e-22", "e+00", every=True)
    edit(tmp_path / "cell.mat", "", "material[1]:exchange-matrix[2]=3e-22\nmaterial[2]:exchange-matrix[1]=0.3 !zJ\n")
    assert energy(read_material(path)) == pytest.approx(3 * energy(written))


def test_vampire_follows_categories_and_warns_of_old_types(tmp_path):
    path = write_vampire(tmp_path, replace(LAYER, names=("Cr", "Cr")))
    edit(tmp_path / "cell.mat", "", "material[1]:unit-cell-category=2\nmaterial[2]:unit-cell-category=1\n")
    edit(tmp_path / "cell.mat", "2.5 !muB", str(2.5 * constants.value("Bohr magneton")))
    edit(tmp_path / "cell.ucf", "18 tensorial", "7 isotropic # an older try\n18 tensor")
    material = read_material(path)
    assert (material.names, material.moments) == (("Cr1", "Cr2"), pytest.approx([2.5, 3]))
    assert "lack a factor 2" in material.warnings[0]


@pytest.mark.parametrize(("maptype", "posfiletype"), [(1, "C"), (1, "D"), (2, "C"), (3, "D")])
def test_uppasd_maps_every_kind_of_row(tmp_path, maptype, posfiletype):
    material = read_material(write_uppasd(tmp_path, SPIRAL, maptype, posfiletype))
    assert energy(material) == pytest.approx(energy(SPIRAL))
    assert "2023-05-25" in material.notes[0]


@pytest.mark.parametrize(("maptype", "row"), [(2, "1 2 0 0 0 1\n2 1 0 0 0 1\n"), (3, "1 2 -1 0 0 1\n2 1 1 0 0 1\n")])
def test_uppasd_counts_offsets_from_folded_or_written_positions(tmp_path, maptype, row):
    path = write_uppasd(tmp_path, crystal([[1, 0, 0]], [[0], [1.25]], 1.0), maptype)
    (tmp_path / "jfile").write_text(row)
    assert read_material(path).bond_vectors == pytest.approx(np.array([[0.25, 0, 0]]))


@pytest.mark.parametrize(
    ("symmetry", "vectors", "fractions", "rows"),
    [
        (1, np.eye(3), [[0, 0, 0], [0.5] * 3], "1 1 .5 .5 .5 1\n1 1 1 0 0 2\n2 2 0 1 0 2"),
        (2, np.eye(3)[:2], [[0, 0]], "1 1 1 0 0 1\n1 1 1 1 0 2"),
        (3, TRIANGULAR, [[0, 0], [1 / 3, 1 / 3]], "1 2 0.5 0.288675 0 1\n1 1 1 0 0 2"),
    ],
)
def test_uppasd_expands_shells_over_symmetry_and_types(tmp_path, symmetry, vectors, fractions, rows):
    written = crystal(vectors, fractions, 2 * MEV_PER_MILLIRYDBERG, 4 * MEV_PER_MILLIRYDBERG)
    path = write_uppasd(tmp_path, written)
    edit(path, "Sym 0", f"SYM {symmetry}  Symmetry (0 for none)")
    edit(tmp_path / "posfile", "\n2 2 " if written.sites > 1 else "", "\n2 1 " if written.sites > 1 else "")
    (tmp_path / "jfile").write_text(rows)
    assert energy(read_material(path)) == pytest.approx(energy(written))


def test_uppasd_applies_scales_units_and_the_signs_of_moments(tmp_path):
    path = write_uppasd(tmp_path, SPIRAL)
    edit(path, "", "jij_scale 2\ndm_scale -2\n")
    assert energy(read_material(path)) == pytest.approx(2 * energy(replace(SPIRAL, tensors=SPIRAL.tensors.mT)))
    path = write_uppasd(tmp_path, SPIRAL)
    edit(path, "", "aunits Y\n")
    edit(tmp_path / "momfile", "2 1 2.0", "2 1 -2.0")
    material = read_material(path)
    assert energy(material) == pytest.approx(-energy(SPIRAL) / MEV_PER_MILLIRYDBERG * constants.k / JOULES_PER_MEV)
    assert (material.moments.tolist(), len(material.warnings)) == ([2, 2], 2)


def test_uppasd_reads_a_tensor_on_one_site_as_its_anisotropy(tmp_path):
    path = write_uppasd(tmp_path, crystal(np.eye(3), [[0, 0, 0]], np.diag([1, 1, 2])))
    edit(tmp_path / "jfile", "", "1 1 0 0 0  0 0 0  0 0 0  0 0 -0.1\n")
    assert read_material(path).anisotropy[0] == pytest.approx(np.diag([0, 0, 0.1 * MEV_PER_MILLIRYDBERG]))
