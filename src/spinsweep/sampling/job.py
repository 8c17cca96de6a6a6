"""Runs one job on one engine, a little at a time, from the start or from a record."""

from dataclasses import replace
from typing import Self

import numpy as np

from spinsweep.gpu import Context
from spinsweep.sampling.actions import ACTIONS
from spinsweep.sampling.actions.base import Simulation
from spinsweep.sampling.actions.recorder import MeasurementRecorder
from spinsweep.sampling.batches import BatchSizer
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.engine import probed_sweep, run_sweeps
from spinsweep.sampling.kernels import open_engine
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.memory import check_fits
from spinsweep.sampling.record import Record, Stored
from spinsweep.study import Job

NEVER = 1 << 62


class JobRun(Simulation):
    def __init__(self, job: Job, context: Context | None, record: Stored | None = None) -> None:
        check_fits(job, context)
        record, chains = record or {}, Chains.of(job)
        self.engine, self._sweeper = open_engine(chains, context)
        try:
            conditions, done = chains.conditions(chains.betas), int(record.get("sweeps_done", 0))
            if record:
                self.engine.set_state(record["state"])
                conditions = replace(conditions, widths=np.array(record["widths"]))
            else:
                self.engine.start()
            measurer = self.engine.measurer(MeasurementSpec(chains, job.point.order))
            recorder = MeasurementRecorder(measurer, record, job.point.sampling.measurements(done))
            super().__init__(job, chains, self.engine, recorder, conditions, done, bool(record.get("stopped")))
            self.actions = [action(self) for action in ACTIONS]
            for action in self.actions:
                action.load(record)
        except BaseException:
            self.engine.close()
            raise
        self._due = [action.next_due(done) or NEVER for action in self.actions]
        self._configured: object = None
        self._batches = BatchSizer()

    @property
    def done(self) -> bool:
        return self.stopped or self.sweeps_done >= self.job.total_sweeps

    def advance(self) -> None:
        """Does a batch of sweeps. An exception from inside leaves the job unfit to be recorded."""
        if self.done:
            return
        with self._batches.batch(self.job.total_sweeps - self.sweeps_done) as sweeps:
            end = self.sweeps_done + sweeps
            while self.sweeps_done < end and not self.stopped:
                self._run_to(min(end, *self._due))
            self.engine.submit()
        if self.done:
            for action in self.actions:
                action.finish()

    def _run_to(self, sweep: int) -> None:
        """Sweeps, and then does what is due."""
        if self._configured is not self.conditions:
            self._sweeper.configure(self.conditions)
            self._configured = self.conditions
        due = [(index, self.actions[index]) for index, time in enumerate(self._due) if time == sweep]
        is_probed = any(action.counts_changes(sweep) for _, action in due)
        run_sweeps(self._sweeper, self.sweeps_done, sweep - is_probed - self.sweeps_done)
        if is_probed:
            probed_sweep(self._sweeper, sweep - 1, self.recorder.measurer.remember)
            self.recorder.measurer.count_changes()
        self.sweeps_done = sweep
        for index, action in due:
            action.act(sweep)
            self._due[index] = action.next_due(sweep) or NEVER

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.engine.close()


def run_job(job: Job, context: Context | None, record: Stored | None = None) -> Record:
    """To its end, with no checkpoints."""
    with JobRun(job, context, record) as run:
        while not run.done:
            run.advance()
        return run.record()
