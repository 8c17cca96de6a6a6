"""The form for a new study in Prefect's UI: the common keys, each with a default that runs."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from spinsweep.study import Study
from spinsweep.study.faults import Source
from spinsweep.study.geometry import LatticeKind
from spinsweep.study.overrides import apply_overrides
from spinsweep.study.sections import ModelKind, RandomBonds


class StudyForm(BaseModel):
    """A study on a lattice. Any other key of a study file goes under More settings."""

    # Flat and without unions, which the UI draws poorly or sends wrongly. `Study` does the checking.
    model_config = ConfigDict(title="Study", extra="forbid")

    name: str = Field(default="new-study", description="The archive is named after it.")
    model: ModelKind = "ising"
    lattice: LatticeKind = "square"
    sizes: str = Field(default="8, 16", description="In unit cells, with commas between.")
    lowest_temperature: float = Field(default=2.0, title="Lowest temperature")
    highest_temperature: float = Field(default=2.6, title="Highest temperature")
    temperature_count: int = Field(default=8, title="Number of temperatures")
    coupling: float = Field(default=1.0, description="J: positive for a ferromagnet.")
    field: float = Field(default=0.0, description="The uniform field h.")
    random_bonds: RandomBonds = Field(default="none", title="Random bonds")
    samples: int = Field(default=1, description="Samples of the disorder.")
    warmup: int = Field(default=1000, title="Warm-up", description="Sweeps discarded.")
    sweeps: int = Field(default=10_000, description="Sweeps measured.")
    update: Literal["default", "heat_bath", "metropolis", "swendsen_wang"] = "default"
    seed: int = 0
    more_settings: str = Field(
        default="",
        title="More settings",
        description="One KEY=VALUE on each line, such as model.q=3 or sampling.tempering_every=10",
    )

    def study(self) -> Study:
        ends = {"start": self.lowest_temperature, "stop": self.highest_temperature}
        values: dict[str, Any] = {
            "name": self.name,
            "seed": self.seed,
            "model": {"kind": self.model, "coupling": self.coupling, "field": self.field},
            "lattice": {"kind": self.lattice, "sizes": self.sizes.strip("[] ").replace(",", " ").split()},
            "disorder": {"bonds": self.random_bonds, "samples": self.samples},
            "temperatures": ends["start"] if self.temperature_count == 1 else ends | {"count": self.temperature_count},
            "sampling": {"warmup": self.warmup, "sweeps": self.sweeps},
        }
        if self.update != "default":
            values["sampling"]["update"] = self.update
        overrides = [part.strip() for part in self.more_settings.splitlines() if part.strip()]
        with apply_overrides(values, overrides, Source()).explained():
            return Study.model_validate(values)
