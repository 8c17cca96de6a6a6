"""Runs one job on one engine, a little at a time, from the start or from a record."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

import numpy as np

from spinsweep.gpu import Context, Stream
from spinsweep.gpu.context import noting_shaders
from spinsweep.sampling.actions import ACTIONS_OF
from spinsweep.sampling.actions.base import Simulation
from spinsweep.sampling.actions.recorder import MeasurementRecorder
from spinsweep.sampling.batches import SWEEPS, BatchSizer
from spinsweep.sampling.engine import probed_sweep, run_sweeps
from spinsweep.sampling.kernels import open_engine
from spinsweep.sampling.measurement.charge import chains_as_recorded
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.memory import check_fits
from spinsweep.sampling.protocol.run import ProtocolRun
from spinsweep.sampling.record import Record, Stored
from spinsweep.sampling.starts import order_half
from spinsweep.sampling.verification import verify
from spinsweep.sampling.walkers import open_walkers
from spinsweep.study import Job

NEVER = 1 << 62


class JobRun(Simulation):
    def __init__(
        self, job: Job, context: Context | None, record: Stored | None = None, stream: Stream | None = None
    ) -> None:
        check_fits(job, context)
        record, chains = record or {}, chains_as_recorded(job, record or {})
        conditions, done = chains.conditions(chains.betas), int(record.get("sweeps_done", 0))
        with noting_shaders(set()) as shaders, ExitStack() as on_failure:
            ensemble = job.point.sampling.ensemble
            engine, sweeper = (
                open_walkers(chains, context) if ensemble == "multicanonical" else open_engine(chains, context, stream)
            )
            on_failure.callback(engine.close)
            most = job.point.sampling.measurements(max(done, job.total_sweeps)) if ensemble == "canonical" else None
            measurer = engine.measurer(MeasurementSpec(chains, job.point.order, most=most))
            tried = None if ensemble == "multicanonical" else sweeper  # walkers are tried as they are placed
            verify(engine, shaders, sweeper=tried, field=conditions.field, measurer=measurer, point=job.point)
            if record:
                engine.set_state(record["state"])
                conditions = replace(conditions, widths=np.array(record["widths"]))
            else:
                engine.start()
                order_half(engine, chains, job)
            recorder = MeasurementRecorder(measurer, record, job.point.sampling.measurements(done))
            super().__init__(job, chains, engine, sweeper, recorder, conditions, done, bool(record.get("stopped")))
            self.actions = [action(self) for action in ACTIONS_OF[ensemble]]
            for action in self.actions:
                action.load(record)
            on_failure.pop_all()
        self._due = [action.next_due(done) or NEVER for action in self.actions]
        self._look_ahead()
        self._total = job.total_sweeps
        self._configured: object = None
        self._batches = BatchSizer()

    @property
    def done(self) -> bool:
        return self.stopped or self.sweeps_done >= self._total

    def advance(self) -> None:
        """Does a batch of sweeps. An exception from inside leaves the job unfit to be recorded."""
        if not self.done:
            advance_together({0: [self]}, self._batches)

    def sweep_to(self, sweep: int) -> None:
        """No further than `next_due`."""
        if self._configured is not self.conditions:
            self.sweeper.configure(self.conditions)
            self._configured = self.conditions
        is_probed = False
        if sweep == self.next_due:
            for index in self._next:
                is_probed |= self.actions[index].counts_changes(sweep)
        run_sweeps(self.sweeper, self.sweeps_done, sweep - is_probed - self.sweeps_done)
        if is_probed:
            probed_sweep(self.sweeper, sweep - 1, self.recorder.measurer.remember)
            self.recorder.measurer.count_changes()
        self.sweeps_done = sweep

    def act(self) -> Sequence[int]:
        """Does what is due, and returns which actions those were."""
        sweep, due = self.sweeps_done, self._next
        if sweep != self.next_due:
            return ()
        for index in due:
            action = self.actions[index]
            action.act(sweep)
            self._due[index] = action.next_due(sweep) or NEVER
        self._look_ahead()
        return due

    def _look_ahead(self) -> None:
        """Finds the sweep at which actions are next due, and which those are."""
        due = self._due
        self.next_due = first = min(due)
        is_one = due.count(first) == 1
        self._next = [due.index(first)] if is_one else [index for index, time in enumerate(due) if time == first]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.engine.close()


def advance_together(
    cohorts: Mapping[int, Sequence[JobRun]],
    sizer: BatchSizer,
    merge: Callable[[Mapping[int, int]], None] = lambda sweeps: None,
) -> None:
    """Until a submit is full or a job is done. The jobs of a cohort are equally far, and all share a stream.

    In a step each cohort sweeps up to its next action, and then acts. `merge` follows either half, and hears how many
    sweeps each has made in it.
    """
    everyone = [run for runs in cohorts.values() for run in runs]
    with sizer.batch():
        is_done = False
        while not (sizer.is_full or is_done):
            sweeps = {}
            for key, runs in cohorts.items():
                before = runs[0].sweeps_done
                sweep = min(before + sizer.left((key, SWEEPS)), *[run.next_due for run in runs])
                for run in runs:
                    run.sweep_to(sweep)
                sweeps[key] = sweep - before
                sizer.spend((key, SWEEPS), sweep - before)
            merge(sweeps)
            for key, runs in cohorts.items():
                for index in {index for run in runs for index in run.act()}:
                    sizer.spend((key, index))
            merge({})
            is_done = any([run.done for run in everyone])  # noqa: C419 (a generator is slower)
        everyone[0].engine.submit()
    for run in everyone:
        run.recorder.binner.carry_on()
        for action in run.actions if run.done else ():
            action.finish()


def open_run(job: Job, context: Context | None, record: Stored | None = None) -> JobRun | ProtocolRun:
    return (ProtocolRun if job.point.protocol else JobRun)(job, context, record)


def run_job(job: Job, context: Context | None, record: Stored | None = None) -> Record:
    """To its end, with no checkpoints."""
    with open_run(job, context, record) as run:
        while not run.done:
            run.advance()
        return run.record()
