"""Material files give the Hamiltonian that they describe, however they are saved."""

import random
import time
from dataclasses import replace

import numpy as np
import pytest
from material_files import (
    JOULES_PER_MEV,
    MEV_PER_MILLIRYDBERG,
    TRIANGULAR,
    WRITERS,
    crystal,
    dm,
    edit,
    general_layer,
    write_tb2j,
    write_uppasd,
    write_vampire,
)
from scipy import constants

from spinsweep.model.formats.materials import read_material
from spinsweep.model.material import ARRAY_AXES, Material

LAYER = general_layer()
CUBIC = crystal(np.eye(3), [[0, 0, 0]], 2.0, -0.5)
SPIRAL = crystal(TRIANGULAR, [[0, 0], [1 / 3, 1 / 3]], lambda r: np.eye(3) + dm(0.3 * r + [0, 0, 0.1]))
each_format = pytest.mark.parametrize("format", WRITERS)


def energy(material: Material) -> float:
    """Of a fixed disordered state, on five cells a side."""
    axes = tuple(range(len(material.vectors)))
    spins = np.random.default_rng(1).normal(size=(material.sites, *[5] * len(axes), 3))
    spins /= np.linalg.norm(spins, axis=-1, keepdims=True)
    total = sum((own @ tensor * own).sum() for own, tensor in zip(spins, material.anisotropy, strict=True))
    for a, b, offset, tensor in zip(material.first, material.second, material.offsets, material.tensors, strict=True):
        total -= (spins[a] @ tensor * np.roll(spins[b], -offset, axes)).sum()
    return float(total)


@each_format
def test_each_format_gives_the_hamiltonian_that_was_written(tmp_path, format):
    material = read_material(WRITERS[format](tmp_path, LAYER))
    assert (material.sites, material.bond_count) == (2, 9)
    assert energy(material) == pytest.approx(energy(LAYER), rel=1e-8)
    assert material.vectors == pytest.approx(LAYER.vectors)
    assert material.positions == pytest.approx(LAYER.positions)
    assert material.moments == pytest.approx([3, 2.5])
    assert material.names == (() if format == "uppasd" else ("Cr1", "Cr2"))
    assert material.description.lower().startswith(f"{format} file, 2 sites and 9 bonds a cell; terms: isotropic, ani")
    assert any("third axis" in note for note in material.notes)
    assert any("not read: " in note and "field" in note for note in material.notes) == (format != "tb2j")
    assert not material.warnings


def test_the_conventions_hold_for_files_typed_by_hand(tmp_path):
    """A chain with J = 2, Dz = 1/2 and a single-ion constant of 3 along z, in each program's own unit."""
    texts = {
        "exchange.out": "Cell (Angstrom):\n1 0 0\n0 9 0\n0 0 9\nAtoms:\nFe1 0 0 0 8 -2.2\n"
        "Single Ion Anisotropy (meV):\nAtom number k1 k1dir\nFe1 3.0 (0, 0, 2)\nExchange:\n"
        "Fe1 Fe1 (1, 0, 0) 2.0 (1, 0, 0) 1\n[Experimental!] DMI: (0 0 0.5)\n"
        "Fe1 Fe1 (-1, 0, 0) 2.0 (-1, 0, 0) 1\n[Experimental!] DMI: (0 0 -0.5)\n",
        "input": "material:file=a.mat\nmaterial:unit-cell-file=a.ucf\n",
        "a.ucf": "1 9 9\n1 0 0\n0 1 0\n0 0 1\n1\n0 0 0 0\n2 tensorial\n"
        "0 0 0 1 0 0 2e-21 5e-22 0 -5e-22 2e-21 0 0 0 2e-21\n1 0 0 -1 0 0 2e-21 -5e-22 0 5e-22 2e-21 0 0 0 2e-21\n",
        "a.mat": "material[1]:atomic-spin-moment=2.2 !muB\nmaterial[1]:uniaxial-anisotropy-constant=3 !zJ\n",
        "inpsd.dat": "cell 1 0 0\n0 9 0\n0 0 9\nposfile p\nmomfile m\nexchange j\ndm d\nanisotropy k\n",
        "p": "1 1 0 0 0",
        "m": "1 1 2.2 0 0 1",
        "j": "1 1 1 0 0 2d0 1.0\n1 1 -1 0 0 2d0 1.0",
        "d": "1 1 1 0 0 0 0 0.5\n1 1 -1 0 0 0 0 -0.5",
        "k": "1 1 3 0 0 0 1 0",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    zeptojoule, millirydberg = 6.241509074, 13.605693123
    factors = {
        "exchange.out": (2, -1),
        "input": (zeptojoule, -zeptojoule),
        "inpsd.dat": (2 * millirydberg, millirydberg),
    }
    for name, (bond, site) in factors.items():
        material = read_material(tmp_path / name)
        assert material.offsets.tolist() == [[1]]
        assert material.tensors[0] == pytest.approx(bond * np.array([[2, 0.5, 0], [-0.5, 2, 0], [0, 0, 2]]))
        assert material.anisotropy[0] == pytest.approx(site * np.diag([0, 0, 3]))
        assert material.moments == pytest.approx([2.2])


RESAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "mark": lambda text: text.rstrip().encode("utf-8-sig"),
    "upper": lambda text: text.upper().encode(),
    "lower": lambda text: text.lower().encode(),
    "tabs": lambda text: text.replace(" ", "\t ").encode(),
    "blank lines": lambda text: ("\n" + text).replace("\n", " \n\t\n  ").encode(),
}


@each_format
@pytest.mark.parametrize("change", RESAVED)
def test_the_way_of_saving_changes_nothing(tmp_path, format, change):
    path = WRITERS[format](tmp_path, LAYER)
    before = read_material(path)
    for file in tmp_path.iterdir():
        file.write_bytes(RESAVED[change](file.read_text()))
    after = read_material(path)
    assert (after.identity, after.warnings) == (before.identity, ())


@each_format
def test_the_order_and_direction_of_rows_change_nothing(tmp_path, format):
    order = random.Random(0).sample(range(9), 9)
    bonds = {"first": LAYER.second, "second": LAYER.first, "offsets": -LAYER.offsets, "tensors": LAYER.tensors.mT}
    shuffled = replace(LAYER, **{key: values[order] for key, values in bonds.items()})
    assert read_material(WRITERS[format](tmp_path, shuffled)) == read_material(WRITERS[format](tmp_path, LAYER))


@each_format
def test_terms_add_up_and_the_cutoff_keeps_whole_shells(tmp_path, format):
    path = WRITERS[format](tmp_path, LAYER)
    parts = [energy(read_material(path, terms=[term])) for term in ("isotropic", "anisotropic", "dmi")]
    assert sum(parts) == pytest.approx(energy(replace(LAYER, anisotropy=0 * LAYER.anisotropy)))
    plain = read_material(path, terms=["single_ion", "isotropic"], cutoff=2.309)  # 4/√3, rounded down
    assert plain.bond_count == 3
    assert np.array_equal(plain.tensors, plain.tensors[:, :1, :1] * np.eye(3))
    assert plain.anisotropy == pytest.approx(LAYER.anisotropy)
    assert "leaves out these terms of the file: anisotropic, dmi" in " ".join(plain.notes)


def test_axes_go_where_only_zeros_or_a_straddling_layer_cross_them(tmp_path):
    stack = crystal(np.diag([1, 1, 1.2]), [[0, 0, 0]], 1.0, 0.0)
    assert read_material(write_tb2j(tmp_path, stack)).offsets.tolist() == [[0, 1], [1, 0]]
    buckled = crystal(np.diag([1, 1, 10]), [[0, 0, 0.01], [0.5, 0.5, 0.99]], 1.0)
    layer = read_material(write_vampire(tmp_path, buckled))
    assert layer.offsets.shape == (4, 2)
    assert np.abs(layer.bond_vectors) == pytest.approx(np.tile([0.5, 0.5, 0.2], (4, 1)))
    dimer = read_material(write_tb2j(tmp_path, crystal(9 * np.eye(3), [[0, 0, 0], [0.1, 0, 0], [0.5] * 3], 1.0)))
    assert (dimer.sites, dimer.offsets.tolist()) == (2, [[0]])


def test_a_site_without_bonds_is_warned_of(tmp_path):
    lonely = crystal(np.diag([1, 9, 9]), [[0, 0, 0], [0, 0.5, 0.5]], 1.0)
    lonely = replace(lonely, tensors=lonely.tensors * (lonely.first == 0)[:, None, None])
    assert "No bond reaches Fe2" in read_material(write_vampire(tmp_path, lonely)).warnings[0]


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


@pytest.mark.slow
@each_format
def test_a_large_cell_reads_in_seconds(tmp_path, format):
    """100 sites with 300 neighbours each."""
    first, second, axis = (values.ravel() for values in np.meshgrid(range(100), range(50), range(3), indexing="ij"))
    positions = np.indices((4, 5, 5)).reshape(3, -1).T * 2.0
    bonds = first, (first + second) % 100, np.eye(3, dtype=int)[axis], np.tile(LAYER.tensors[0], (15_000, 1, 1))
    path = WRITERS[format](tmp_path, Material(np.diag([8.0, 10, 10]), positions, *bonds, np.zeros((100, 3, 3))))
    start = time.process_time()
    assert read_material(path).bond_count == 15_000
    assert time.process_time() - start < 5


def test_arrays_hold_the_whole_material(tmp_path):
    for material in (read_material(write_tb2j(tmp_path, LAYER, "")), CUBIC):
        arrays = material.to_arrays()
        assert all(values.ndim == len(ARRAY_AXES[key]) and values.dtype.kind in "ifS" for key, values in arrays.items())
        copy = Material.from_arrays(arrays)
        assert copy == material
        assert (copy.description, copy.notes, copy.warnings) == (
            material.description,
            material.notes,
            material.warnings,
        )


def test_identity_follows_what_changes_results():
    assert replace(LAYER, description="a", notes=("b",), warnings=("c",)).identity == LAYER.identity
    numbers = ("vectors", "positions", "first", "second", "offsets", "tensors", "anisotropy", "moments")
    changed = [replace(LAYER, **{key: getattr(LAYER, key) + 1}) for key in numbers]
    changed += [replace(LAYER, names=("Cr", "1Cr2")), replace(LAYER, moments=None), LAYER]
    assert len({material.identity for material in changed}) == len(changed)
