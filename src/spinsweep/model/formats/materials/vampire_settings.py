"""Vampire's `input` and .mat files: lines of `key:word = value !unit`. The single-ion energy is -k (S·e)²."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Floats, Integers
from spinsweep.errors import InputError
from spinsweep.model.formats.materials.listing import BOHR_MAGNETON, MEV_PER_JOULE, MEV_PER_MILLIRYDBERG, uniaxial
from spinsweep.model.formats.materials.text_file import TextFile
from spinsweep.model.formats.numbers import real_number

MAX_JOULES = 1e-17  # Vampire's own limit on a constant
MAX_SETTINGS = 100_000

_RYDBERG = 1e3 * MEV_PER_MILLIRYDBERG / MEV_PER_JOULE
_JOULES = {"": 1.0, "J": 1.0, "zJ": 1e-21, "erg": 1e-7, "eV": 1e3 / MEV_PER_JOULE, "meV": 1 / MEV_PER_JOULE}
_JOULES |= {"Ryd": _RYDBERG, "mRyd": _RYDBERG / 1e3, "Ht": 2 * _RYDBERG}
_MAGNETONS = {"muB": 1.0, "": 1 / BOHR_MAGNETON, "J/T": 1 / BOHR_MAGNETON, "erg/G": 1e-3 / BOHR_MAGNETON}
_MAGNETONS |= {"eV/T": _JOULES["eV"] / BOHR_MAGNETON}

_COMMENT = re.compile(r"#.*")
_SETTING = re.compile(r"([a-z-]+)(?:\[(\d{1,6})\])?:([\w-]+)(?:\[(\d{1,6})\])?").fullmatch
_ALIASES = {
    "second-order-uniaxial-anisotropy-constant": "uniaxial-anisotropy-constant",
    "exchange-matrix-1st-nn": "exchange-matrix",
}
_READ = ("uniaxial-anisotropy-constant", "uniaxial-anisotropy-direction", "exchange-matrix")
_OTHER_TERMS = re.compile(
    r"anisotropy-(constant|tensor|file|vector)|dmi-constant|dzyaloshinskii|biquadratic|four-spin|kitaev"
    r"|exchange-matrix|alloy-(host|fraction)|host-alloy$|intermixing|non-magnetic"
).search
_OTHER_INPUT_TERMS = re.compile(r"^dipole:solver|enable-dipole|neel-anisotropy$|^exchange:").search
# These shape the bonds of Vampire's built-in crystals, and change nothing in a unit cell file.
_HARMLESS = re.compile(r"exchange:(.*-range|decay-.*|function)").fullmatch


class Setting(NamedTuple):
    line: int
    key: str
    material: int  # from 1, or 0
    word: str
    partner: int
    value: str
    unit: str

    @property
    def is_off(self) -> bool:
        return self.value.lower() == "false" or all(real_number(word) == 0 for word in self.value.split(","))


def _settings(file: TextFile) -> Iterator[Setting]:
    for count, line in enumerate(file.lines(_COMMENT)):
        if count == MAX_SETTINGS:
            raise file.error(f"has more than {MAX_SETTINGS:,} settings, which is the limit", line.number)
        name, _, rest = line.text.partition("=")
        if not (match := _SETTING("".join(name.lower().split()))):
            raise file.error(f"{line} is no setting; write `key:word = value`, or put # before it", line.number)
        value, _, unit = rest.partition("!")
        word = _ALIASES.get(match[3], match[3])
        yield Setting(line.number, match[1], int(match[2] or 0), word, int(match[4] or 0), value.strip(), unit.strip())


def _refusal(file: TextFile, name: str, line: int) -> InputError:
    return file.error(f"{name} is a term that spinsweep does not simulate; remove it to go without", line)


def read_input(file: TextFile) -> tuple[TextFile, "Materials", list[str]]:
    """The unit cell file, the materials, and the names of the settings that are not read."""
    named: dict[str, Setting] = {}
    unread = []
    for setting in _settings(file):
        name = f"{setting.key}:{setting.word}"
        if name in ("material:file", "material:unit-cell-file"):
            if named.setdefault(setting.word, setting).value != setting.value:
                raise file.error(f"{name} is also on line {named[setting.word].line}; keep one of them", setting.line)
        elif _OTHER_INPUT_TERMS(name) and not _HARMLESS(name) and not setting.is_off:
            raise _refusal(file, name, setting.line)
        else:
            unread.append(name)
    if "unit-cell-file" not in named:
        raise file.error("has no material:unit-cell-file; name a .ucf, or use lattice.kind for a built-in crystal")
    if "file" not in named:
        raise file.error("has no material:file; name the .mat file, or give the .ucf itself as lattice.file")
    cell, materials = (file.named(named[word].value, named[word].line) for word in ("unit-cell-file", "file"))
    return cell, Materials(materials), unread


class Materials:
    """A .mat file. Its materials count from 1, and the .ucf's categories from 0."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.settings: dict[tuple[int, str, int], Setting] = {}
        self.asked = {"num-materials", "material-element"}
        for setting in _settings(file):
            is_dilute = setting.word == "density" and real_number(setting.value) != 1
            is_random = setting.word == "uniaxial-anisotropy-direction" and "random" in setting.value.lower()
            if is_dilute or is_random:
                raise _refusal(file, f"{setting.word} = {setting.value[:40]}", setting.line)
            if setting.word not in _READ and _OTHER_TERMS(setting.word) and not setting.is_off:
                raise _refusal(file, setting.word, setting.line)
            earlier = self.settings.setdefault((setting.material, setting.word, setting.partner), setting)
            if setting.word in (*_READ, "atomic-spin-moment") and earlier[1:] != setting[1:]:
                raise file.error(f"{setting.word} is also on line {earlier.line}; keep one of them", setting.line)
        self.numbers = {material for material, _, _ in self.settings}

    def unread(self) -> list[str]:
        return [word for _, word, _ in self.settings if word not in self.asked]

    def sites(self, categories: Integers, notes: list[str]) -> tuple[tuple[str, ...], Floats | None, Floats]:
        """The names, the moments and the anisotropy of atoms of these categories."""
        distinct, index = np.unique(categories, return_inverse=True)
        materials = np.array([self._material(category) for category in distinct])[index].tolist()
        labels = [self._label(material) for material in materials]
        totals, seen = Counter(labels), Counter[str]()
        names = []
        for label in labels:
            seen[label] += 1
            names.append(label + "_" * label[-1].isdigit() + str(seen[label]) if totals[label] > 1 else label)
        moments = [self._moment(material) for material in materials]
        if None in moments:
            notes.append(f"Material {materials[moments.index(None)]} has no atomic-spin-moment, so none is read.")
        anisotropy = np.array([self._anisotropy(material) for material in materials])
        return tuple(names), None if None in moments else np.array(moments), anisotropy

    def exchange(self, first: Integers, second: Integers) -> Floats:
        """(row, 3): the constants in joules, along x, y and z, between atoms of these categories."""
        pairs, index = np.unique(np.stack([first, second], axis=1), axis=0, return_inverse=True)
        materials = {category: self._material(category) for category in np.unique(pairs)}
        constants = np.zeros((len(pairs), 3))
        for at, (own, other) in enumerate(pairs):
            if setting := self._get(materials[own], "exchange-matrix", materials[other]):
                constants[at] = self._values(setting, (1, 3), _JOULES, MAX_JOULES)
        if not constants.any():
            raise self.file.error("has no exchange-matrix, which normalised interactions multiply; add it")
        return constants[index.ravel()]

    def _get(self, material: int, word: str, partner: int = 0) -> Setting | None:
        self.asked.add(word)
        return self.settings.get((material, word, partner))

    def _material(self, category: int) -> int:
        stated = [
            setting for material in sorted(self.numbers) if (setting := self._get(material, "unit-cell-category"))
        ]
        claims = [setting for setting in stated if real_number(setting.value) == category + 1]
        if len(claims) > 1:
            message = f"line {claims[0].line} gives this unit-cell-category too; give each material its own"
            raise self.file.error(message, claims[1].line)
        if claims:
            return claims[0].material
        if category + 1 not in self.numbers or self._get(category + 1, "unit-cell-category"):
            message = f"describes no material for the atoms with material {category} in the .ucf"
            raise self.file.error(f"{message}; add material[{category + 1}], or copy the file again if it was cut off")
        return int(category) + 1

    def _label(self, material: int) -> str:
        setting = self._get(material, "material-name") or self._get(material, "material-element")
        return ("".join(setting.value.split()).strip("\"'") if setting else "").capitalize() or f"Material{material}"

    def _moment(self, material: int) -> float | None:
        if (setting := self._get(material, "atomic-spin-moment")) is None:
            return None
        (moment,) = self._values(setting, (1,), _MAGNETONS, 1e8)
        if moment < 0:
            raise self.file.error("the moment is negative; give its size", setting.line)
        return moment

    def _anisotropy(self, material: int) -> Floats:
        constant, direction = (self._get(material, f"uniaxial-anisotropy-{word}") for word in ("constant", "direction"))
        if constant is None:
            return np.zeros((3, 3))
        (joules,) = self._values(constant, (1,), _JOULES, MAX_JOULES)
        axis = self._values(direction, (3,), {"": 1.0}, np.inf) if direction else [0.0, 0.0, 1.0]
        return uniaxial(self.file, (direction or constant).line, -joules * MEV_PER_JOULE, axis)

    def _values(self, setting: Setting, counts: tuple[int, ...], units: dict[str, float], most: float) -> list[float]:
        words = setting.value.replace(",", " ").split()
        if len(words) not in counts:
            wanted = " or ".join(map(str, counts))
            raise self.file.error(f"{setting.word} has {len(words)} values; give {wanted}", setting.line)
        factor = {unit.lower(): factor for unit, factor in units.items()}.get(setting.unit.lower())
        fix = " or ".join(f"!{unit}" for unit in units if unit) or "none"
        if factor is None:
            raise self.file.error(
                f"the unit {setting.unit[:20]!r} does not suit {setting.word}; use {fix}", setting.line
            )
        values = [value * factor for value in self.file.numbers(words, setting.line)]
        if max(map(abs, values)) > most:
            raise self.file.error(f"{setting.word} is too large for its unit; end it with {fix}", setting.line)
        return values
