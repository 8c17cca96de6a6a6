"""Physical units. Inside the engines k_B = 1: every energy is in the study's unit of temperature."""

from dataclasses import dataclass
from functools import cache

ENERGY_UNITS = ("meV", "eV", "mRy", "Ry", "J", "K")
TESLA = "T"


@cache
def joules(unit: str) -> float:
    """In one of ENERGY_UNITS; or for TESLA, the energy of a Bohr magneton in that field."""
    from scipy import constants  # slow to import, and most studies have no units

    # Measured constants keep the digits that editions of CODATA share, so that identities outlast a SciPy release.
    rydberg = round(constants.value("Rydberg constant times hc in eV"), 9) * constants.e
    magneton = float(f"{constants.value('Bohr magneton'):.7e}")
    sizes = (1e-3 * constants.e, constants.e, 1e-3 * rydberg, rydberg, 1.0, constants.k)
    return float(magneton if unit == TESLA else sizes[ENERGY_UNITS.index(unit)])


@dataclass(frozen=True)
class Units:
    """Each is one of ENERGY_UNITS; the field's may also be TESLA."""

    energy: str
    temperature: str = "K"
    field: str = TESLA

    @property
    def energy_scale(self) -> float:
        """One unit of energy, in the unit of temperature."""
        return joules(self.energy) / joules(self.temperature)

    @property
    def field_scale(self) -> float:
        """One unit of field, in the unit of temperature; a tesla acts on one Bohr magneton."""
        return joules(self.field) / joules(self.temperature)
