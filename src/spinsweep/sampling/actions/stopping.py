"""Stages: a job is one, or with `target_error` a series of doubling lengths, after each of which it may stop."""

import math

import numpy as np

from spinsweep.sampling.actions.base import Action
from spinsweep.sampling.measurement.pooling import pool
from spinsweep.sampling.record import Record, Stored

FIRST_STAGE = 256  # measurements


class Stopping(Action):
    def load(self, record: Stored) -> None:
        self.target_met = bool(record.get("target_met"))
        sweep = self.simulation.sweeps_done
        self._aim_at(sweep if self.simulation.stopped else self.next_due(sweep))

    def next_due(self, sweep: int) -> int:
        sampling, total = self.sampling, self.simulation.job.total_sweeps
        stage = max(FIRST_STAGE, 1 << sampling.measurements(sweep).bit_length())
        return min(total, sampling.warmup + stage * sampling.measure_every) if sampling.target_error else total

    def act(self, sweep: int) -> None:
        simulation, job, count = self.simulation, self.simulation.job, self.recorder.measured
        self.recorder.fill_histograms()
        if targets := self.sampling.target_error:
            from spinsweep.analysis.summary import target_reached  # SciPy is slow to import

            shares = {name: error * math.sqrt(job.job_count) for name, error in targets.items()}
            self.target_met = target_reached(pool([job], [simulation.record()]), shares)
            # Not at a cap between two stages, so that a longer job would have done the same.
            ends_a_stage = (
                sweep == self.sampling.warmup + count * self.sampling.measure_every and count.bit_count() == 1
            )
            simulation.stopped = self.target_met and ends_a_stage and count >= FIRST_STAGE
        if not simulation.stopped and sweep < job.total_sweeps:
            self._aim_at(self.next_due(sweep))

    def save(self) -> Record:
        return {"target_met": np.array(self.target_met)}

    def _aim_at(self, sweep: int) -> None:
        self.recorder.aim_at(self.sampling.measurements(sweep), self.sampling.measure_every)
