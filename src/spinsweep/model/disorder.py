"""The values that describe quenched disorder."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Disorder:
    bonds: str = "none"  # or "bimodal", "gaussian"
    p: float = 0.5  # a bimodal bond's chance of being -J
    mean: float = 0.0  # of Gaussian bonds, whose width is J
    random_field: float = 0.0  # the width of a Gaussian field
    vacancies: float = 0.0  # each site's chance of being empty
    samples: int = 1
