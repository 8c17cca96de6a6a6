"""Measuring, every so many sweeps after the warm-up."""

from spinsweep.sampling.actions.base import Action, next_multiple
from spinsweep.sampling.measurement.accumulators import probes
from spinsweep.sampling.record import Record


class Measure(Action):
    def next_due(self, sweep: int) -> int:
        return next_multiple(sweep, self.sampling.measure_every, self.sampling.warmup)

    def counts_changes(self, sweep: int) -> bool:
        return probes(self.recorder.measured + 1) > probes(self.recorder.measured)

    def act(self, sweep: int) -> None:
        self.recorder.measure()

    def save(self) -> Record:
        return self.recorder.collect()
