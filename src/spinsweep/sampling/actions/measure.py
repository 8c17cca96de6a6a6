"""Measuring, every so many sweeps after the warm-up."""

from spinsweep.sampling.actions.base import Action, next_multiple
from spinsweep.sampling.measurement.accumulators import LAST_PROBE, PROBE_EVERY
from spinsweep.sampling.record import Record


class Measure(Action):
    def next_due(self, sweep: int) -> int:
        return next_multiple(sweep, self.sampling.measure_every, self.sampling.warmup)

    def counts_changes(self, sweep: int) -> bool:
        return self.recorder.measured % PROBE_EVERY == 0 and self.recorder.measured < LAST_PROBE

    def act(self, sweep: int) -> None:
        self.recorder.measure()

    def save(self) -> Record:
        return self.recorder.collect()
