"""Material files give the Hamiltonian that they describe, however they are saved."""

import random
import time
from dataclasses import replace

import numpy as np
import pytest
from material_files import WRITERS, write_tb2j, write_vampire
from material_models import (
    crystal,
    energy,
    general_layer,
)

from spinsweep.model.formats.materials import read_material
from spinsweep.model.material import ARRAY_AXES, Material

LAYER = general_layer()
CUBIC = crystal(np.eye(3), [[0, 0, 0]], 2.0, -0.5)
each_format = pytest.mark.parametrize("format", WRITERS)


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
