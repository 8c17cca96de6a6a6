"""What the trials share."""

import math
from importlib import resources
from typing import Any

import yaml

from spinsweep.analysis.data import PointData
from spinsweep.analysis.summary import summarise

Case = dict[str, Any]


def load_cases(name: str) -> dict[str, Case]:
    cases: dict[str, Case] = yaml.safe_load(resources.files("spinsweep.data").joinpath(f"{name}.yaml").read_bytes())
    return cases


def coldest_energy(data: PointData) -> tuple[float, float]:
    values = summarise(data).values
    error = float(values["energy_error"][0])
    if math.isnan(error):  # a lone chain's few measurements: their own spread is an upper bound
        error = float(data.series[:, :, 0, 0].std(ddof=1))
    return float(values["energy"][0]), error
