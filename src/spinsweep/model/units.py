"""Physical units. Inside the engines k_B = 1: every energy is in the study's unit of temperature."""

from dataclasses import dataclass

from scipy import constants

# Measured constants keep the digits that editions of CODATA share, so that identities outlast a SciPy release.
BOHR_MAGNETON = float(f"{constants.value('Bohr magneton'):.7e}")  # J/T
RYDBERG = round(constants.value("Rydberg constant times hc in eV"), 9)  # eV

JOULES: dict[str, float] = {
    "meV": 1e-3 * constants.e,
    "eV": constants.e,
    "mRy": 1e-3 * RYDBERG * constants.e,
    "Ry": RYDBERG * constants.e,
    "J": 1.0,
    "K": constants.k,
}
TESLA = "T"


@dataclass(frozen=True)
class Units:
    """Each is a key of JOULES; the field's may also be TESLA."""

    energy: str
    temperature: str = "K"
    field: str = TESLA

    @property
    def energy_scale(self) -> float:
        """One unit of energy, in the unit of temperature."""
        return JOULES[self.energy] / JOULES[self.temperature]

    @property
    def field_scale(self) -> float:
        """One unit of field, in the unit of temperature; a tesla acts on one Bohr magneton."""
        return (BOHR_MAGNETON if self.field == TESLA else JOULES[self.field]) / JOULES[self.temperature]
