"""The section that gives a study physical units."""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from spinsweep.model.units import ENERGY_UNITS, TESLA, Units
from spinsweep.study.faults import Fault, shown
from spinsweep.study.section import Section, reads
from spinsweep.study.values import read_word

_WORDS = {"kelvin": "K", "tesla": TESLA, "joule": "J", "rydberg": "Ry", "mryd": "mRy", "ryd": "Ry"}


def _read_unit(names: tuple[str, ...], value: Any) -> str:
    word = read_word(value)
    name = ({name.lower(): name for name in names} | _WORDS).get(word.removesuffix("s"))
    if name not in names:
        raise Fault(f"{shown(value)} is not known here; use one of {', '.join(names)}")
    return name


_Energy = Annotated[str, reads(partial(_read_unit, ENERGY_UNITS), Literal[*ENERGY_UNITS])]
_Field = Annotated[str, reads(partial(_read_unit, (TESLA, *ENERGY_UNITS)), Literal[*ENERGY_UNITS, *[TESLA]])]


class UnitsSection(Section):
    """Physical units. Without them k_B = 1."""

    main_key = "energy"

    energy: _Energy = Field(description="Of couplings, anisotropies and results.")
    temperature: _Energy = Field(default="K", description="K, or a unit of energy.")
    field: _Field = Field(default=TESLA, description="T, or a unit of energy.")

    def system(self) -> Units:
        return Units(self.energy, self.temperature, self.field)
