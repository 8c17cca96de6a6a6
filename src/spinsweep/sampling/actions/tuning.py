"""Tuning the Metropolis step of unit vectors, in the warm-up alone."""

from dataclasses import replace

from spinsweep.sampling.actions.base import Action, next_multiple
from spinsweep.updates.metropolis import tuned_widths

TUNINGS = 100


class Tuning(Action):
    def next_due(self, sweep: int) -> int | None:
        due = next_multiple(sweep, max(4, self.sampling.warmup // TUNINGS))
        return due if self.simulation.chains.has_widths and due <= self.sampling.warmup else None

    def counts_changes(self, sweep: int) -> bool:
        return True

    def act(self, sweep: int) -> None:
        before = self.simulation.conditions
        acceptance = self.recorder.take_changes() / self.recorder.accumulators.probed_spins
        self.simulation.conditions = replace(before, widths=tuned_widths(before.widths, acceptance))
