"""The values that describe quenched disorder."""

from dataclasses import dataclass

GAUSSIAN_LIMIT = 7.0  # in widths; Box-Muller on 32 bits never gets past 6.8


@dataclass(frozen=True)
class Disorder:
    bonds: str = "none"  # or "bimodal", "gaussian"
    p: float = 0.5  # a bimodal bond's chance of being -J
    mean: float = 0.0  # of Gaussian bonds, whose width is J
    random_field: float = 0.0  # the width of a Gaussian field
    vacancies: float = 0.0  # each site's chance of being empty
    samples: int = 1

    @property
    def is_gaussian(self) -> bool:
        """Whether strengths take any real value. Their draws need log and cos, which processors round differently."""
        return self.bonds == "gaussian" or self.random_field > 0
