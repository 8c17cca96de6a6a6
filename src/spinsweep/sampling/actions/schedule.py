"""Annealing in the warm-up. It is linear in β, which every processor rounds alike."""

from dataclasses import replace

import numpy as np

from spinsweep.sampling.actions.base import Action, next_multiple
from spinsweep.sampling.record import Stored

MOST_STEPS = 200
COOLING_SHARE = 0.75  # of the warm-up; the rest settles at the final temperatures


class Annealing(Action):
    def load(self, record: Stored) -> None:
        cooling = int(COOLING_SHARE * self.sampling.warmup) if self.sampling.anneal_from else 0
        self.steps = min(MOST_STEPS, cooling)
        self.every = cooling // self.steps if cooling else 1
        self.act(self.simulation.sweeps_done)

    def next_due(self, sweep: int) -> int | None:
        return next_multiple(sweep, self.every) if sweep < self.steps * self.every else None

    def act(self, sweep: int) -> None:
        betas, step = np.array(self.point.betas), sweep // self.every
        if self.sampling.anneal_from and step < self.steps:
            first = np.minimum(betas, 1 / self.sampling.anneal_from)  # temperatures above `anneal_from` stay
            betas = first + (betas - first) * (step / self.steps)
        self.simulation.conditions = replace(self.simulation.conditions, betas=betas)
