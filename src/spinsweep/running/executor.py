"""Sweeping jobs so that nothing is lost: checkpoints, signals, the time limit, and work reused from an archive."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from spinsweep.archive.checkpoint import Checkpoint, StoredJobs, read_checkpoint
from spinsweep.archive.provenance import describe_device, device_name
from spinsweep.archive.workspace import Workspace
from spinsweep.diagnostics.advice import advise
from spinsweep.errors import ArchiveError, TimeLimitReached
from spinsweep.gpu import Context
from spinsweep.gpu.lock import own_device
from spinsweep.model import keep_colours
from spinsweep.running.names import jobs_name
from spinsweep.running.options import Observer, Options
from spinsweep.running.stretches import Stretch, Stretches
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.kernels import sampler_version
from spinsweep.sampling.memory import check_fits
from spinsweep.sampling.together import gains_from_company
from spinsweep.signals import HeldSignals
from spinsweep.study import Job, Plan


def sweep_for(
    job: Job,
    checkpoint: Checkpoint | None,
    device: int | str | None,
    seconds: float,
    keep_going: Callable[[int], bool] | None = None,
) -> Checkpoint:
    """Carries a job on for about so long, touching no file: what a worker on another host runs.

    `keep_going` hears the sweeps done after each step, and may end the work early.
    """
    keep_colours(job.point.model.geometry, checkpoint.colours if checkpoint else None)
    with own_device(device) as context:
        check_fits(job, context)
        with closing(Stretches(context)) as stretches:
            stretches.open(job, checkpoint)
            stretch, end = stretches.active[0], time.monotonic() + seconds
            while not stretch.run.done:
                stretches.advance()
                if time.monotonic() >= end or (keep_going and not keep_going(stretch.run.sweeps_done)):
                    break
            return stretch.checkpoint()


class Run:
    """One attempt at a plan's jobs: where their checkpoints are, how far they are, and when to stop."""

    def __init__(self, plan: Plan, options: Options, workspace: Workspace, observer: Observer) -> None:
        self.plan, self.options, self.workspace, self.observer = plan, options, workspace, observer
        self._context: Context | None = None
        self._deadline = time.monotonic() + (float("inf") if options.time_limit is None else options.time_limit)
        self._total = float(sum(job.updates for job in plan.jobs))
        self._updates = dict.fromkeys(map(_key, plan.jobs), 0.0)
        self._has_swept = False
        self._due = math.inf  # the time by which all work so far must be on the disk

    def resume(self) -> list[Job]:
        """Takes stock of the checkpoints and of the archive to extend. Returns the jobs that have sweeps left."""
        old = StoredJobs(self.options.extend) if self.options.extend else None
        unfinished, resumed, reused, earlier_release = [], False, 0, None
        for job in self.plan.jobs:
            checkpoint = self.load(job)
            resumed |= checkpoint is not None
            is_reused = checkpoint is None and old and (checkpoint := old.get(job))
            if checkpoint:
                keep_colours(job.point.model.geometry, checkpoint.colours)
                self._count(job, checkpoint.sweeps_done, checkpoint.done)
                if is_reused:
                    self.workspace.save(job, checkpoint)
                    reused += 1
                if not checkpoint.done and checkpoint.history[-1]["sampler_version"] != sampler_version(Chains.of(job)):
                    earlier_release = checkpoint.history[-1]["release"]
            if not (checkpoint and checkpoint.done):
                unfinished.append(job)
        if old and (reused or not resumed):
            self.observer.note(f"Extending {old.path}: {reused} of {len(self.plan.jobs)} jobs start from its work.")
        if resumed:
            self.observer.note(f"Resuming from checkpoints, with {self._percent_done()} of the sweeps done.")
        if earlier_release:
            self.observer.note(
                f"This model's kernel has changed since release {earlier_release}. The chains carry on soundly, "
                "but not to the spins that an unbroken run would give."
            )
        return unfinished

    @contextmanager
    def own_device(self, jobs: Sequence[Job]) -> Iterator[None]:
        """Holds one device for all these jobs, once it is known that each fits."""
        with ExitStack() as stack:
            try:
                waiting = own_device(self.options.device, on_wait=self.observer.note, timeout=self.options.time_limit)
                context = stack.enter_context(waiting)
            except TimeoutError:
                raise TimeLimitReached(
                    "Stopped at the time limit, still waiting for the device. Repeat the command to resume."
                ) from None
            device = describe_device(context)
            self.observer.note(f"Device: {device_name(device)}")
            for job in jobs:
                check_fits(job, context)
            for line in advise(self.plan, device["is_hardware"]):
                self.observer.note(line)
            self._context = context
            yield

    def sweep(self, jobs: Sequence[Job]) -> None:
        """One group of `group_for_device`: as many at a time as gain from it and fit."""
        waiting = deque(jobs)
        while waiting:
            if self._has_swept:  # however short the limit, each attempt gets somewhere
                self.check_time()
            is_batch = len(waiting) > 1 and gains_from_company(waiting[0], self._context)
            with closing(Stretches(self._context, is_batch=is_batch)) as stretches:
                self._admit(waiting, stretches)
                with HeldSignals() as signals:
                    self._carry_on(stretches, signals)

    def _admit(self, waiting: deque[Job], stretches: Stretches) -> None:
        """The device then has their states, and the host holds no second copy."""
        while waiting and stretches.has_room:
            job = waiting.popleft()
            stretches.open(job, self.load(job))

    def _carry_on(self, stretches: Stretches, signals: HeldSignals) -> None:
        self._due = min(self._due, time.monotonic() + self.options.checkpoint_every)
        while stretches.active:
            stretches.advance()
            self._has_swept, runs = True, [stretch.run for stretch in stretches.active]
            for run in runs:
                self._count(run.job, run.sweeps_done, run.done)
            try:
                self._show([run.job for run in runs])
            except BaseException:
                self._keep(stretches, stretches.active)
                raise
            self._keep(stretches, [stretch for stretch in stretches.active if stretch.run.done])
            if signals.pending or time.monotonic() >= min(self._due, self._deadline):
                late = self.is_late
                self._keep(stretches, stretches.active)
                self.workspace.flush()
                signals.release()
                if late and stretches.active:
                    self.check_time()
                self._due = time.monotonic() + self.options.checkpoint_every

    def _keep(self, stretches: Stretches, some: Sequence[Stretch]) -> None:
        """Saves their checkpoints, and ends those that are done."""
        for stretch in list(some):
            self.workspace.save(stretch.run.job, stretch.checkpoint(), may_wait=True)
            if stretch.run.done:
                stretches.end(stretch)

    def load(self, job: Job) -> Checkpoint | None:
        """The job's checkpoint, if it has a sound one."""
        path = self.workspace.checkpoint(job)
        if not path.exists():
            return None
        try:
            return read_checkpoint(path, job)
        except ArchiveError as error:
            self.observer.warn(f"A checkpoint cannot be used, so its job is redone. {error}")
            path.unlink(missing_ok=True)
            return None

    def save(self, job: Job, checkpoint: Checkpoint) -> None:
        """Keeps what another host has swept. Threads may call it, each for its own job."""
        self.workspace.save(job, checkpoint)
        self.report(job, checkpoint.sweeps_done, checkpoint.done)

    def report(self, job: Job, sweeps_done: int, done: bool = False) -> None:
        self._count(job, sweeps_done, done)
        self._show([job])

    def _show(self, jobs: Sequence[Job]) -> None:
        self.observer.progress(min(sum(self._updates.values()), self._total), self._total, jobs_name(jobs))

    def slice_seconds(self) -> float:
        """How long another host may sweep before it hands a checkpoint back."""
        return max(0.0, min(self.options.checkpoint_every, self._deadline - time.monotonic()))

    @property
    def context(self) -> Context | None:
        """Of the device that the run owns."""
        return self._context

    @property
    def is_late(self) -> bool:
        return time.monotonic() >= self._deadline

    def check_time(self) -> None:
        if self.is_late:
            raise TimeLimitReached(
                f"Stopped at the time limit, with {self._percent_done()} of the sweeps done. "
                "Repeat the command to resume."
            )

    def _count(self, job: Job, sweeps_done: int, done: bool) -> None:
        self._updates[_key(job)] = job.updates * (1.0 if done else sweeps_done / job.total_sweeps)

    def _percent_done(self) -> str:
        return f"{int(100 * sum(self._updates.values()) / self._total)}%"


def _key(job: Job) -> tuple[int, int]:
    return job.point.index, job.index
