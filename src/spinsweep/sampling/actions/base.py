"""What an action is, and what it acts on. `sweep` is the number of sweeps done, the warm-up included."""

from dataclasses import dataclass, field

import numpy as np

from spinsweep.sampling.actions.recorder import MeasurementRecorder
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.engine import Engine, Sweeper
from spinsweep.sampling.numerics import Conditions
from spinsweep.sampling.record import Record, Stored
from spinsweep.study import Job


@dataclass
class Simulation:
    """A job's chains on an engine. New `conditions` take effect from the next sweep."""

    job: Job
    chains: Chains
    engine: Engine
    sweeper: Sweeper
    recorder: MeasurementRecorder
    conditions: Conditions
    sweeps_done: int
    stopped: bool  # before the study's last sweep
    actions: list["Action"] = field(default_factory=list)

    def record(self) -> Record:
        record = {name: array for action in self.actions for name, array in action.save().items()}
        record |= {"sweeps_done": np.array(self.sweeps_done), "stopped": np.array(self.stopped)}
        return record | {"widths": self.conditions.widths.copy(), "state": self.engine.get_state()}


class Action:
    """Every job has one of each; one that the study does not ask for is never due."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self.point, self.sampling = simulation, simulation.job.point, simulation.job.point.sampling
        self.recorder, self.measurer = simulation.recorder, simulation.recorder.measurer

    def load(self, record: Stored) -> None:
        """Before the first sweep: from what `save` gave, or from an empty record."""

    def next_due(self, sweep: int) -> int | None:
        """When it next acts, after `sweep`."""
        return None

    def counts_changes(self, sweep: int) -> bool:
        """Whether, to act at `sweep`, it needs the count of the spins that the last sweep changed."""
        return False

    def act(self, sweep: int) -> None: ...

    def finish(self) -> None:
        """After the job's last sweep."""

    def save(self) -> Record:
        """Arrays of its own, with names from `record.AXES`."""
        return {}


def next_multiple(sweep: int, every: int, start: int = 0) -> int:
    """The first of start + every, start + 2 × every, ... that lies beyond `sweep`."""
    return start + every if sweep < start else sweep + every - (sweep - start) % every
