"""Runs one job on one engine, a little at a time, from the start or from a record."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np

from spinsweep.sampling.batches import BatchSizer
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.engine import probed_sweep, run_sweeps
from spinsweep.sampling.kernels import open_engine
from spinsweep.sampling.lowest import collect_lowest, restore_lowest
from spinsweep.sampling.measurement.accumulators import AccumulatorLayout
from spinsweep.sampling.measurement.pooling import pool
from spinsweep.sampling.measurement.recorder import MeasurementRecorder
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.memory import check_fits
from spinsweep.sampling.record import Record, Stored
from spinsweep.sampling.timetable import Timetable
from spinsweep.study.plan import Job
from spinsweep.updates.metropolis import tuned_widths

if TYPE_CHECKING:
    from spinsweep.gpu.context import Context


class JobRun:
    def __init__(self, job: Job, context: "Context | None", record: Stored | None = None) -> None:
        check_fits(job, context)
        self.job, self.chains, point = job, Chains.of(job), job.point
        self.spec = MeasurementSpec(self.chains, point.order)
        self.accumulators = AccumulatorLayout(self.spec, self.chains)
        self.timetable = Timetable(point.sampling, point.structure_factor_every, self.chains.has_widths)
        self.conditions = self.chains.conditions(point.betas)
        self._record: Record = {name: np.array(array) for name, array in (record or {}).items() if name != "state"}
        self.sweeps_done = int(self._record.get("sweeps_done", 0))
        self.stopped, self.target_met = (bool(self._record.get(name)) for name in ("stopped", "target_met"))
        self.spectra_taken = int(self._record.get("spectra_taken", 0))
        self._batches = BatchSizer()
        self.engine, self.sweeper = open_engine(self.chains, context)
        try:
            self._set_up(record)
        except BaseException:
            self.close()
            raise

    def _set_up(self, record: Stored | None) -> None:
        point, measured = self.job.point, self.timetable.measurements(self.sweeps_done)
        self.measurer = self.engine.measurer(self.spec)
        self.spectra = self.engine.spectra() if point.structure_factor_every else None
        if record:
            self.engine.set_state(record["state"])
            self.conditions = replace(self.conditions, widths=np.array(record["widths"]))
        else:
            self.engine.start()
        if self.spectra and self.spectra_taken:
            self.spectra.write(self._record["spectra"])
        restore_lowest(self.measurer, self.chains, self._record)
        self.recorder = MeasurementRecorder(self.measurer, self.accumulators, self._record, measured)
        self._configure()
        self._begin_stage()

    @property
    def done(self) -> bool:
        return self.stopped or self.sweeps_done >= self.timetable.total

    def advance(self) -> None:
        """Does a batch of sweeps. An exception from inside leaves the job unfit to be recorded."""
        if self.done:
            return
        with self._batches.batch(self._stage_end - self.sweeps_done) as sweeps:
            self._run_to(self.sweeps_done + sweeps)
            self.engine.submit()
        if self.sweeps_done == self._stage_end:
            self._end_stage()

    def record(self) -> Record:
        self.recorder.collect()
        record = self._record
        record |= {name: np.array(getattr(self, name)) for name in ("sweeps_done", "stopped", "target_met")}
        record["widths"] = self.conditions.widths
        if self.recorder.measured:
            record |= collect_lowest(self.measurer, self.spec)
        if self.spectra and self.spectra_taken:
            record |= {"spectra": self.spectra.read(), "spectra_taken": np.array(self.spectra_taken)}
        copy = {name: array.copy() for name, array in record.items()}
        return copy | {"state": self.engine.get_state()}

    def _run_to(self, stop: int) -> None:
        timetable, measurer, sweeper = self.timetable, self.measurer, self.sweeper
        while (first := self.sweeps_done) < stop:
            done = self.sweeps_done = min(stop, timetable.next_event(first))
            if timetable.counts_changes(done):
                run_sweeps(sweeper, first, done - 1 - first)
                probed_sweep(sweeper, done - 1, measurer.remember)
                measurer.count_changes()
            else:
                run_sweeps(sweeper, first, done - first)
            if measures := timetable.measures(done):
                self.recorder.measure()
            if timetable.transforms(done):
                self._transform()
            if (parity := timetable.exchange_parity(done)) is not None:
                if not measures:
                    measurer.read_energies()
                measurer.exchange(done, parity, done > timetable.warmup)
            if done <= timetable.warmup:
                self._warm_up(first, done)

    def _warm_up(self, first: int, done: int) -> None:
        if tunes := self.timetable.tunes(done):
            acceptance = self.recorder.take_changes() / self.accumulators.probed_spins
            self.conditions = replace(self.conditions, widths=tuned_widths(self.conditions.widths, acceptance))
        if tunes or self.timetable.anneal_step(first) != self.timetable.anneal_step(done):
            self._configure()

    def _configure(self) -> None:
        conditions = replace(self.conditions, betas=self.timetable.annealed(self.conditions.betas, self.sweeps_done))
        self.sweeper.configure(conditions)
        self.measurer.configure(conditions)

    def _transform(self) -> None:
        if self.spectra:
            self.spectra.add(self.spectra_taken)
            self.spectra_taken += 1

    def _begin_stage(self) -> None:
        self._stage_end = self.sweeps_done if self.done else self.timetable.stage_end(self.sweeps_done)
        self.recorder.aim_at(self.timetable.measurements(self._stage_end), self.job.point.sampling.measure_every)

    def _end_stage(self) -> None:
        self.recorder.fill_histograms()
        if targets := self.job.point.sampling.target_error:
            from spinsweep.analysis.summary import target_reached

            share = math.sqrt(self.job.job_count)
            data = pool([self.job], [self.record()])
            self.target_met = target_reached(data, {name: error * share for name, error in targets.items()})
            self.stopped = self.target_met and self.timetable.may_stop(self.sweeps_done)
        if not self.done:
            self._begin_stage()
        elif not self.spectra_taken:
            self._transform()

    def close(self) -> None:
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def run_job(job: Job, context: "Context | None", record: Stored | None = None) -> Record:
    """To its end, with no checkpoints."""
    with JobRun(job, context, record) as run:
        while not run.done:
            run.advance()
        return run.record()
