"""A material file that cannot be right is refused, with its line and the fix."""

import contextlib
import random
import re

import numpy as np
import pytest
from material_files import WRITERS, edit, write_tb2j, write_uppasd, write_vampire
from material_models import (
    crystal,
    general_layer,
)

from spinsweep.errors import InputError
from spinsweep.model.formats.materials import read_material, text_file

LAYER = general_layer()
CHAIN = crystal([[2, 0, 0]], [[0]], 4.0)
FORMAT_OF = {"exchange.out": "tb2j", **dict.fromkeys(("input", "cell.ucf", "cell.mat"), "vampire")}
MAT = "material[1]:"

# The file, what is replaced in it and by what, and the message.
FAULTS = [
    ("exchange.out", "[Testing!] DMI", "J_ring: 2\n[Testing!] DMI", "line 27: the entry 'J_ring' is not a term"),
    ("exchange.out", "J_iso:  2.0000", "J_iso:  3.0000", "line 25: the row and the `J_iso:` below it differ"),
    ("exchange.out", "DMI: ( 0.0000", "DMI: ( 0.5000", "line 25: the row disagrees with line 33"),
    ("exchange.out", "DMI: ( 0.0000", "DMI: ( nan", "line 27: found 'nan' where a number belongs"),
    ("exchange.out", "Fe1   Fe1", "Fe1   Co1", "line 25: the atom 'Co1' is not under"),
    ("exchange.out", "(  1,", "(  2,", "line 25: the cell, the atoms and R give the vector (4.000"),
    ("exchange.out", "(  1,", "( 65,", "line 25: an entry of R is 65; give a whole number from -64 to 64"),
    ("exchange.out", "O1", "Fe1", "line 19: the atom Fe1 comes a second time"),
    ("exchange.out", "2.00000000", "0", "line 10: the cell has no volume"),
    ("exchange.out", "2.00000000", "2,00000000", "line 11: found '2,00000000' where a number belongs"),
    ("cell.ucf", "2 tensorial", "3 tensorial", "line 13: the file ends before interaction 3 of the 3 of line 11"),
    ("cell.ucf", "2 tensorial", "1 tensorial", "line 13: '1 0 0 -1 0 0"),
    ("cell.ucf", "2 tensorial", "2 isotropic", "has 15 columns, not 7; write `id i j dx dy dz J`"),
    ("cell.ucf", "2 tensorial", "2 quartic", "line 11: '2 quartic' is not the number of interactions"),
    ("cell.ucf", "2 tensorial", "1000002 tensorial", "line 11: gives more than 500,000 bonds"),
    ("cell.ucf", "2 tensorial", "2 normalised-tensorial", "has no exchange-matrix"),
    ("cell.ucf", "\n1 1\n", "\n1025 1\n", "line 8: the number of atoms is 1025"),
    ("cell.ucf", "0 0 0 1 0 0", "0 0 1 1 0 0", "line 12: an atom's number is 1; give a whole number from 0 to 0"),
    ("cell.ucf", "0 0 0 1 0 0", "0 0 0 0 0 0", "line 12: the row joins a site to itself"),
    ("cell.ucf", "0 0 0 1 0 0", "0 0 0 2 0 0", "line 12: no row gives this bond in the other direction"),
    ("cell.ucf", "0 0 0 1 0 0", "0 0 0 -1 0 0", "line 13: the row repeats the bond of line 12"),
    ("cell.ucf", "e-22", "", "line 12: the exchange is over 1e-17 J; give it in joules"),
    ("cell.ucf", "\n0 0 0 0 0\n", "\n0 0 0 0 1\n", "add material[2]"),
    ("cell.mat", "", MAT + "cubic-anisotropy-constant=1e-24\n", "line 1: cubic-anisotropy-constant is a term"),
    ("cell.mat", "", MAT + "biquadratic-exchange[1]=1e-24\n", "line 1: biquadratic-exchange is a term"),
    ("cell.mat", "", MAT + "dmi-constant[1]=1e-24\n", "line 1: dmi-constant is a term"),
    ("cell.mat", "", MAT + "density=0.5\n", "line 1: density = 0.5 is a term"),
    ("cell.mat", "", MAT + "non-magnetic\n", "line 1: non-magnetic is a term"),
    ("cell.mat", "", MAT + "atomic-spin-moment=1 !muB\n", "line 5: atomic-spin-moment is also on line 1"),
    ("cell.mat", "!muB", "", "line 4: atomic-spin-moment is too large for its unit; end it with !muB"),
    ("cell.mat", "!muB", "!eV", "line 4: the unit 'eV' does not suit"),
    ("input", "", "dipole:solver = tensor\n", "line 1: dipole:solver is a term"),
    ("input", "cell.mat", "other.mat", "line 2: names the file 'other.mat', which is not there"),
    ("input", "material:unit", "#", "has no material:unit-cell-file"),
    ("inpsd.dat", "", "bq ./bqfile\n", "line 1: `bq` asks for biquadratic exchange"),
    ("inpsd.dat", "", "do_dip 1\n", "line 1: `do_dip` asks for the dipolar interaction"),
    ("inpsd.dat", "", "DO_RALLOY 1\n", "line 1: `do_ralloy` asks for a random alloy"),
    ("inpsd.dat", "Sym 0", "Sym 4", "line 6: `sym` is '4'; give 0 or 1 or 2 or 3"),
    ("inpsd.dat", "Sym 0", "Sym=1", "line 6: 'Sym=1' is no setting"),
    ("inpsd.dat", "exchange", "#", "has no `exchange`"),
    ("inpsd.dat", "     0 0 20\n", "", "line 5: 'Sym 0' has 2 columns, not 3"),
    ("jfile", "1 1 2 0 0", "1 1 3 0 0", "line 1: the row leads from site 1 to no site"),
    ("jfile", "1 1 2 0 0", "1 1 200 0 0", "line 1: the bond spans more than 64 cells"),
    ("jfile", "", "1 1 2 0 0 0.5\n", "line 1: the row repeats the bond of line 2 with another value"),
    ("jfile", "", "1 1 4 0 0 1 0 0 0 1 0 0 0 1\n", "line 1: the row holds a tensor; add `do_jtensor 1`"),
    ("jfile", "2 0 0 0.", "2.0 0 0 0,", "line 1: found '0,146997288703' where a number belongs; write a decimal point"),
    ("posfile", "", "1 1 1 0 0\n", "line 2: site 1 comes once too often"),
    ("posfile", "", "2 1 2 0 0\n", "line 1: the site lies on that of line 2"),
    ("momfile", "2.0", "0", "line 1: the moment is 0"),
]


@pytest.mark.parametrize(("name", "old", "new", "message"), FAULTS, ids=[fault[3] for fault in FAULTS])
def test_a_fault_is_named(tmp_path, name, old, new, message):
    path = WRITERS[FORMAT_OF.get(name, "uppasd")](tmp_path, CHAIN)
    edit(tmp_path / name, old, new)
    with pytest.raises(InputError, match=f"^lattice.file: {re.escape(str(tmp_path))}.*{re.escape(message)}"):
        read_material(path)


@pytest.mark.parametrize(("row", "term"), [("2 1 0", "cubic anisotropy"), ("1 1 0.1", "fourth-order anisotropy K2")])
def test_higher_anisotropy_is_refused(tmp_path, row, term):
    path = write_uppasd(tmp_path, LAYER)
    (tmp_path / "kfile").write_text(f"1 1 1 0 0 0 1 0\n2 {row} 0 0 1 0\n")
    with pytest.raises(InputError, match=f"kfile, line 2: .*{term}"):
        read_material(path)


def test_a_second_block_of_interactions_is_refused_unless_empty(tmp_path):
    path = write_vampire(tmp_path, CHAIN)
    text = (tmp_path / "cell.ucf").read_text()
    (tmp_path / "cell.ucf").write_text(text + "0 isotropic\n")
    assert read_material(path).bond_count == 1
    (tmp_path / "cell.ucf").write_text(text + "2 isotropic\n0 0 0 1 0 0 1e-22\n1 0 0 -1 0 0 1e-22\n")
    with pytest.raises(InputError, match=r"line 14: .*biquadratic"):
        read_material(path)


@pytest.mark.parametrize("name", ["exchange.out", "cell.ucf"])
def test_a_cut_within_the_last_bond_or_the_head_is_seen(tmp_path, name):
    WRITERS[FORMAT_OF[name]](tmp_path, CHAIN)
    text = (tmp_path / name).read_text().rstrip()
    for length in range(1, len(text) - 1, 5):
        (tmp_path / name).write_text(text[:length])
        with pytest.raises(InputError, match=rf"{name}, line \d+: "):
            read_material(tmp_path / name)


@pytest.mark.parametrize("format", WRITERS)
def test_damage_raises_nothing_but_input_errors(tmp_path, format):
    path, chance = WRITERS[format](tmp_path, LAYER), random.Random(0)
    texts = {file: file.read_text() for file in sorted(tmp_path.iterdir())}
    for _ in range(60):
        file = chance.choice(list(texts))
        words = re.split(r"(\s+)", texts[file])
        words[chance.randrange(len(words))] = chance.choice(
            ["", "\n", ",", "-1", "0", "1e9", "inf", "x", "(", "#", ":"]
        )
        file.write_text("".join(words))
        with contextlib.suppress(InputError):
            assert np.isfinite(read_material(path).tensors).all()
        file.write_text(texts[file])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "spirit"}, "lattice.format: 'spirit' is unknown"),
        ({"format": "vampire"}, "line 1: .* write `x y z`"),
        ({"terms": ["kitaev"]}, "lattice.terms: .* list any of isotropic"),
        ({"terms": ["dmi"]}, "lattice.terms: dmi cannot be read, since .* collinear"),
        ({"terms": ["single_ion"]}, "lattice.terms: single_ion leaves no coupling"),
        ({"cutoff": 1.0}, "lattice.cutoff: 1 leaves no bond; the shortest is 2"),
        ({"cutoff": float("nan")}, "lattice.cutoff: nan is no distance"),
    ],
)
def test_bad_options_name_their_key(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read_material(write_tb2j(tmp_path, CHAIN, "Input from collinear data"), **options)


def test_what_is_no_material_file_is_refused(tmp_path, monkeypatch):
    write_vampire(tmp_path, CHAIN)
    contents = {"empty": b"", "binary": b"PK\x03\x04\x14\x00\x00\x00", "prose": b"Dear all", "long.ucf": b"1 " * 6000}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    messages = {"empty": "is empty", "binary": "is not text", "prose": "no format", "long.ucf": "line 1: has over"}
    for name, message in (messages | {"absent": "does not exist", "": "not a file", "cell.mat": "`input`"}).items():
        with pytest.raises(InputError, match=message):
            read_material(tmp_path / name)
    monkeypatch.setattr(text_file, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="MiB, which is the limit"):
        read_material(tmp_path / "cell.ucf")
