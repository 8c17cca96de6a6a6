"""Small jobs that run together on a device. Each keeps the spins that it has alone.

A cohort is jobs that are alike and equally far, and share their dispatches. On a card, cohorts overlap.
"""

from collections.abc import Hashable, Mapping, Sequence

from spinsweep.gpu import Context
from spinsweep.gpu.batch_kernels import stride_of
from spinsweep.gpu.batch_source import MOST_MEMBERS
from spinsweep.gpu.batching import StreamBatch
from spinsweep.sampling.batches import BatchSizer
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.engine import DeviceEngine
from spinsweep.sampling.job import JobRun, advance_together
from spinsweep.sampling.record import Stored
from spinsweep.study import Job

# Words of spins up to which a job's sweep is mostly the wait for its dispatches to start.
SMALL_ON_A_CARD = 1 << 20
SMALL_ON_A_PROCESSOR = 1 << 13
MOST_BYTES = 1 << 29  # of all the jobs' buffers
MOST_JOBS = 256  # of a batch; each also has its record on the host
LASTING_SWEEPS = 2  # for each dispatch. A shorter one takes no longer than the host does to begin a compute pass


def group_alike(jobs: Sequence[Job]) -> list[list[Job]]:
    """Small jobs that differ in no more than their scanned values, a batch at a time, and every other job alone."""
    groups: list[list[Job]] = []
    open_groups: dict[tuple[object, ...], list[Job]] = {}
    for job in jobs:
        key = _likeness(job)
        if job.state_bytes > 4 * SMALL_ON_A_CARD:
            groups.append([job])
        elif 0 < len(open_groups.get(key, ())) < MOST_MEMBERS:
            open_groups[key].append(job)
        else:
            open_groups[key] = [job]
            groups.append(open_groups[key])
    return groups


def group_for_device(jobs: Sequence[Job], context: Context | None) -> list[list[Job]]:
    """As `group_alike`, but a card takes small jobs of all sizes in one batch."""
    if not (context and can_overlap(context)):
        return group_alike(jobs)
    groups: list[list[Job]] = []
    batch: list[Job] = []
    for group in group_alike(jobs):
        if not gains_from_company(group[0], context):
            groups.append(group)
        elif 0 < len(batch) <= MOST_JOBS - len(group):
            batch += group
        else:
            groups.append(batch := group)
    return groups


def _likeness(job: Job) -> tuple[object, ...]:
    point = job.point
    return point.shape, point.model.sites, job.samples, job.replicas, len(point.betas), repr(point.sampling)


def can_overlap(context: Context) -> bool:
    """A software adapter runs one dispatch at a time."""
    return context.is_hardware


def gains_from_company(job: Job, context: Context | None) -> bool:
    if context is None or job.point.protocol or job.point.sampling.ensemble != "canonical":
        return False
    most = SMALL_ON_A_CARD if context.is_hardware else SMALL_ON_A_PROCESSOR
    return job.state_bytes <= 4 * most and not Chains.of(job).is_dense


class JobBatch:
    """Jobs that go on in step. All are opened before the first `advance`."""

    def __init__(self, context: Context) -> None:
        self._context, self._streams, self._sizer = context, StreamBatch(context), BatchSizer()
        self._cohorts: dict[int, list[JobRun]] = {}
        self._with_room: dict[Hashable, int] = {}  # the cohort that a job joins, by its likeness and its sweeps
        self._bytes = 0
        self.is_full = False

    def open(self, job: Job, record: Stored | None) -> JobRun:
        """The caller closes it, once it is done or the batch is given up."""
        key = _likeness(job), int(record["sweeps_done"]) if record else 0
        cohort = self._with_room.setdefault(key, len(self._cohorts))
        run = JobRun(job, self._context, record, self._streams.member(cohort))
        (runs := self._cohorts.setdefault(cohort, [])).append(run)
        assert isinstance(run.engine, DeviceEngine)
        sizes = list(map(stride_of, run.engine.buffer_sizes))
        if len(runs) >= min(MOST_MEMBERS, self._context.max_binding_bytes // max(sizes) - 1):
            del self._with_room[key]
        self._bytes += sum(sizes)
        self.is_full = self._bytes + sum(sizes) > MOST_BYTES
        return run

    def advance(self) -> list[tuple[JobRun, float]]:
        """As `JobRun.advance`, for all that are not done. Returns them, each with its share of the time taken."""
        before = {cohort: runs[0].sweeps_done for cohort, runs in self._cohorts.items()}
        advance_together(self._cohorts, self._sizer, self._merge)
        # A sweep costs a wait, which a cohort shares, and more with its spins.
        costs = [
            (run, (run.sweeps_done - before[cohort]) * (4 * SMALL_ON_A_CARD / len(runs) + run.job.state_bytes))
            for cohort, runs in self._cohorts.items()
            for run in runs
        ]
        for run, _ in costs:
            if run.done and isinstance(run.engine, DeviceEngine):
                self._streams.leave(run.engine.stream)
        left = {cohort: [run for run in runs if not run.done] for cohort, runs in self._cohorts.items()}
        self._cohorts = {cohort: runs for cohort, runs in left.items() if runs}
        total = sum(cost for _, cost in costs)
        return [(run, cost / total) for run, cost in costs]

    def _merge(self, sweeps: Mapping[int, int]) -> None:
        if sweeps and can_overlap(self._context):
            self._streams.merge(lambda cohort, dispatches: LASTING_SWEEPS * dispatches <= sweeps[cohort])
        else:
            self._streams.merge()

    def close(self) -> None:
        self._streams.close()
