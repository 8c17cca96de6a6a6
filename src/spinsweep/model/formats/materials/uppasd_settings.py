"""UppASD's inpsd.dat: a key, its values and free text on each line."""

import re
from itertools import islice

import numpy as np

from spinsweep.arrays import Floats
from spinsweep.model.formats.materials.listing import checked_cell
from spinsweep.model.formats.materials.text_file import Line, TextFile

COMMENT = re.compile(r"[#!%].*")
MAX_SETTINGS = 100_000
_OFF = ("0", "N", "F", ".F")
_TERM_FILES = {
    "bq": "biquadratic exchange",
    "biqdm": "the biquadratic DMI",
    "pd": "pseudo-dipolar exchange",
    "sa": "a separate symmetric anisotropic exchange",
    "chir": "the scalar chirality",
    "fourx": "four-spin exchange",
    "ring": "ring exchange",
}
_TERM_SWITCHES = {
    "do_dip": "the dipolar interaction",
    "do_ewald": "the dipolar interaction",
    "demag": "a demagnetising field",
    "do_ralloy": "a random alloy",
    "do_lsf": "longitudinal spin fluctuations",
    "ind_mom_flag": "induced moments",
    "do_fixed_mom": "fixed moments",
    "exc_inter": "exchange that depends on the state",
    "ea_model": "random exchange",
    "rdm_model": "random DMI",
    "random_anisotropy": "random anisotropy",
    "do_cluster": "an embedded cluster",
    "do_ld": "lattice dynamics",
}


class Settings:
    """Of two lines with one key the last counts, as in UppASD."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.lines = list(islice(file.lines(COMMENT), MAX_SETTINGS + 1))
        if len(self.lines) > MAX_SETTINGS:
            raise file.error(f"has more than {MAX_SETTINGS:,} settings, which is the limit", self.lines[-1].number)
        self.values: dict[str, Line] = {}  # what follows each key
        self.repeated: set[str] = set()
        self.asked: set[str] = set()
        for line in self.lines:
            if line.text[0].isalpha():
                key, *rest = line.text.split(maxsplit=1)
                if not key.replace("_", "").isalnum() and _is_known(key.lower()):
                    raise file.error(f"{line} is no setting; put a space between the key and its value", line.number)
                if key.lower() in self.values:
                    self.repeated.add(key.lower())
                self.values[key.lower()] = Line(line.number, "".join(rest))
        for key, term in (_TERM_FILES | _TERM_SWITCHES).items():
            if (key in _TERM_FILES and key in self.values) or self.is_on(key):
                message = f"`{key}` asks for {term}, which spinsweep does not simulate; remove it to go without"
                raise file.error(message, self.values[key].number)

    def unread(self) -> list[str]:
        return [key for key in self.values if key not in self.asked]

    def word(self, key: str, default: str = "") -> str:
        self.asked.add(key)
        if key not in self.values:
            return default
        if not (words := self.values[key].words):
            raise self.file.error(f"`{key}` has no value; give one on the same line", self.values[key].number)
        return words[0].strip("\"'")

    def is_on(self, key: str) -> bool:
        return not self.word(key, "N").upper().startswith(_OFF)

    def choice(self, key: str, allowed: str) -> str:
        """One of the characters in `allowed`, whose first is the default."""
        if (word := self.word(key, allowed[0]).upper()) not in list(allowed):
            raise self.file.error(f"`{key}` is {word[:40]!r}; give {' or '.join(allowed)}", self.values[key].number)
        return word

    def factor(self, key: str) -> float:
        word = self.word(key)
        return self.file.numbers([word], self.values[key].number)[0] if word else 1.0

    def named(self, key: str) -> TextFile:
        if not (name := self.word(key)):
            raise self.file.error(f"has no `{key}`; add `{key} ./name`, or copy the file again if it was cut off")
        line = self.values[key]
        whole = line.text.strip("\"'")  # a name may hold spaces, or free text may follow it
        is_whole = len(whole) < 200 and (self.file.path.parent / whole).is_file()
        return self.file.named(whole if is_whole else name, line.number)

    def cell(self) -> Floats:
        self.asked.add("cell")
        if (start := self.values.get("cell")) is None:
            raise self.file.error("has no `cell`; add it, with three vectors on three lines")
        values: list[float] = []
        for line in [start, *(line for line in self.lines if line.number > start.number)]:
            if len(values) < 9 and line.text:
                count = 9 if not values and _starts_with_numbers(line, 9) else 3
                values += self.file.row(line, count, "x y z` on each of the three lines of `cell")
        if len(values) < 9:
            raise self.file.cut_off("the third vector of `cell`")
        return checked_cell(self.file, start.number, np.reshape(values, (3, 3)) * self.factor("scalefac"))


def _starts_with_numbers(line: Line, count: int) -> bool:
    return len(line.words) >= count and all(word[0] in "+-.0123456789" for word in line.words[:count])


def _is_known(word: str) -> bool:
    """Whether a word such as `Sym=1` hides a key of the Hamiltonian, which must not be lost in silence."""
    key = word.replace("=", " ").replace(":", " ").replace(";", " ").replace(",", " ").split()[0]
    keys = ("sym", "dm", "anisotropy", "aunits", "maptype", "posfiletype", "do_jtensor", "jij_scale", "dm_scale")
    return key in (*keys, *_TERM_FILES, *_TERM_SWITCHES)
