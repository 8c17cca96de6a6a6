"""The section `Exchange:` of TB2J's exchange.out: a row for each pair of atoms, and the entries below it."""

import re
from array import array
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Floats, Integers
from spinsweep.model.formats.materials.listing import MAX_ROWS, TOO_MANY_BONDS
from spinsweep.model.formats.materials.text_file import Line, TextFile

_LAYOUT = "i j (R) J_iso (vector) distance"
_SIZES = {"j_iso": 1, "dmi": 3, "j_ani": 9}
_NAMES = {"j_iso": "J_iso", "dmi": "DMI", "j_ani": "J_ani"}
# Other estimates of the same terms, and their parts by orbital.
_EXTRAS = {
    "jprime": "Jprime, B",
    "dmi2": "DMI2",
    "dmi2notavailable": "DMI2",
    "dmi_njt": "DMI_NJt",
    "jani_njt": "Jani_NJt",
    "j_iso(bruno)": "J_iso(Bruno)",
}
_ORBITAL = re.compile(r"orbitalcontributions|isotropicj|dmi[xyz]|jani[xyz]{2}").fullmatch
_MATRIX_ROW = re.compile(r"[-+.\[\]\d\se]+", re.IGNORECASE).fullmatch
_TAG = re.compile(r"\[\w+!\]")


class Pairs(NamedTuple):
    lines: Integers
    atoms: Integers  # (row, 2)
    offsets: Floats
    exchange: Floats
    vectors: Floats
    dmi: Floats  # for every row or for none, as is `anisotropic`
    anisotropic: Floats
    skipped: set[str]


def without_brackets(text: str) -> str:
    return text.replace("(", " ").replace(")", " ").replace("[", " ").replace("]", " ").replace(",", " ")


def read_pairs(file: TextFile, lines: Iterator[Line], atoms: dict[str, int]) -> Pairs:
    if file.text.count("J_iso:") > MAX_ROWS:  # spares the reading of a file that must fail
        beyond = next(islice(re.finditer("J_iso:", file.text), MAX_ROWS, None))
        raise file.error(TOO_MANY_BONDS, file.text.count("\n", 0, beyond.start()) + 1)
    rows = array("d")  # the line, i, j, R, J_iso, the vector and the distance
    entries = {key: array("d") for key in _SIZES}
    owners: dict[str, list[int]] = {key: [] for key in _SIZES}  # the row above each entry
    keys: dict[str, str] = {}
    skipped: set[str] = set()
    count, in_orbitals = 0, False
    for line in lines:
        label, colon, rest = line.text.partition(":")
        if not colon:
            if (in_orbitals and _MATRIX_ROW(label)) or (not count and label.lower().split()[:2] == ["i", "j"]):
                continue
            rows.extend(_row(file, line, atoms))
            count, in_orbitals = count + 1, False
            if count > MAX_ROWS:
                raise file.error(TOO_MANY_BONDS, line.number)
            continue
        if label not in keys:
            keys[label] = _TAG.sub("", "".join(label.lower().split()))
        key = keys[label]
        in_orbitals = key not in _SIZES and bool(_ORBITAL(key))
        if key in _SIZES:
            if not count or owners[key][-1:] == [count - 1]:
                raise file.error(f"this {_NAMES[key]} has no row of its own; put `{_LAYOUT}` above it", line.number)
            entries[key].extend(_entry(file, key, Line(line.number, rest), lines))
            owners[key].append(count - 1)
        elif key in _EXTRAS or in_orbitals:
            skipped.add(_EXTRAS.get(key, "orbital matrices"))
        else:
            message = f"the entry {Line(0, label)} is not a term that spinsweep simulates; remove it to go without"
            raise file.error(message, line.number)
    if not count:
        raise file.cut_off("the first pair of atoms")

    table = np.array(rows).reshape(count, -1)
    numbers = table[:, 0].astype(np.int64)
    for key, owned in owners.items():
        if 0 < len(owned) < count:
            message = f"the pair has no {_NAMES[key]}, as the others do; if the file was cut off, copy it again"
            raise file.error(message, numbers[np.setdiff1d(np.arange(count), owned)[0]])
    if entries["j_iso"] and (wrong := np.abs(np.array(entries["j_iso"]) - table[:, 6]) > 2e-4).any():
        raise file.error("the row and the `J_iso:` below it differ; give both one value", numbers[wrong.argmax()])
    dmi, anisotropic = np.array(entries["dmi"]).reshape(-1, 3), np.array(entries["j_ani"]).reshape(-1, 3, 3)
    indices = table[:, 1:3].astype(np.int64)
    return Pairs(numbers, indices, table[:, 3:6], table[:, 6], table[:, 7:10], dmi, anisotropic, skipped)


def _row(file: TextFile, line: Line, atoms: dict[str, int]) -> list[float]:
    words = without_brackets(line.text).split()
    if len(words) != 10:
        raise file.error(f"{line} is not `{_LAYOUT}`; if the file was cut off, copy it again", line.number)
    for name in words[:2]:
        if name.capitalize() not in atoms:
            raise file.error(f"the atom {name[:40]!r} is not under `Atoms:`; use a name from there", line.number)
    pair = atoms[words[0].capitalize()], atoms[words[1].capitalize()]
    return [line.number, *pair, *file.numbers(words[2:], line.number)]


def _entry(file: TextFile, key: str, start: Line, lines: Iterator[Line]) -> list[float]:
    text = start.text
    if key == "j_ani":
        for _ in range(3):
            if text.endswith("]]") or (line := next(lines, None)) is None:
                break
            text += " " + line.text
    words = without_brackets(text).split()
    if len(words) != _SIZES[key] or (key != "j_iso" and text[-1] not in ")]"):
        wanted = "one number" if key == "j_iso" else f"{_SIZES[key]} numbers in brackets"
        raise file.error(f"{_NAMES[key]} needs {wanted}; if the file was cut off, copy it again", start.number)
    return file.numbers(words, start.number)
