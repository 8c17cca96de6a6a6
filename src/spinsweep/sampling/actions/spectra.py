"""The structure factor: every so many sweeps after the warm-up, and at least once."""

import numpy as np

from spinsweep.sampling.actions.base import Action, next_multiple
from spinsweep.sampling.record import Record, Stored


class StructureFactor(Action):
    def load(self, record: Stored) -> None:
        self.every, self.taken = self.point.structure_factor_every, int(record.get("spectra_taken", 0))
        if self.every:
            self.spectra = self.simulation.engine.spectra
        if self.taken:
            self.spectra.write(record["spectra"])

    def next_due(self, sweep: int) -> int | None:
        return next_multiple(sweep, self.every, self.sampling.warmup) if self.every else None

    def act(self, sweep: int) -> None:
        self.spectra.add(self.taken)
        self.taken += 1

    def finish(self) -> None:
        if self.every and not self.taken:
            self.act(self.simulation.sweeps_done)

    def save(self) -> Record:
        return {"spectra": self.spectra.read(), "spectra_taken": np.array(self.taken)} if self.taken else {}
