"""Parallel tempering (Hukushima and Nemoto, J. Phys. Soc. Jpn. 65, 1604 (1996)), for even and odd pairs in turn."""

from spinsweep.sampling.actions.base import Action, next_multiple
from spinsweep.sampling.numerics.tempering import exchange_rates
from spinsweep.sampling.record import Stored


class Tempering(Action):
    conditions: object = None  # those that the swapper has

    def load(self, record: Stored) -> None:
        self.every = self.sampling.tempering_every or 0

    def next_due(self, sweep: int) -> int | None:
        return next_multiple(sweep, self.every) if self.every else None

    def act(self, sweep: int) -> None:
        if self.conditions is not self.simulation.conditions:
            self.conditions = self.simulation.conditions
            self.measurer.swapper.configure(
                exchange_rates(self.simulation.conditions.betas, self.recorder.spec.energy_unit)
            )
        if self.sampling.measurements(sweep) == self.sampling.measurements(sweep - 1):
            self.measurer.read_energies()
        self.measurer.swapper.swap(sweep, parity=sweep // self.every % 2, counted=sweep > self.sampling.warmup)
