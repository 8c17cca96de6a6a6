"""Small jobs share their dispatches, and each ends with the record that it has alone, bit for bit."""

from collections import Counter
from contextlib import ExitStack, closing
from weakref import WeakKeyDictionary

import numpy as np
import pytest
from running import jobs_of

from spinsweep import gpu
from spinsweep.gpu import batch_kernels, native, passed
from spinsweep.sampling import together
from spinsweep.sampling.job import run_job
from spinsweep.sampling.together import JobBatch, gains_from_company, group_alike, group_for_device

FIELDS = {"model.field": [0.1, 0.4, 0.9]}


def scan(kind, size, model=None, scan=FIELDS, every=4, disorder=None, **sampling):
    study = {"lattice": {"kind": kind, "sizes": [size]}, "model": model or {}, "temperatures": [0.7, 1.5, 3.0]}
    study |= {"sampling": {"warmup": 24, "sweeps": 70, "measure_every": 1, "replicas": 5, **sampling}}
    study |= {"disorder": disorder} if disorder else {}
    return jobs_of(**study, scan=scan, measure={"structure_factor_every": every})


SCANS = {
    "ising": lambda: scan("square", 8, tempering_every=3, anneal_from=5),
    "glass": lambda: scan(
        "cubic", 3, scan={"disorder.p": [0.2, 0.3, 0.5]}, disorder={"bonds": "bimodal", "samples": 3}, replicas=2
    ),
    "random field": lambda: scan("chain", 9, disorder={"random_field": 1, "vacancies": 0.1, "samples": 2}),
    "blume-capel": lambda: scan("square", 8, {"kind": "blume_capel"}, {"model.anisotropy": [0.5, 1, 1.5]}),
    "potts": lambda: scan("honeycomb", 3, {"kind": "potts", "q": 5}),
    "xy": lambda: scan("square", 8, {"kind": "xy"}, overrelaxation=1),
    "heisenberg": lambda: scan("triangular", 6, {"kind": "heisenberg", "coupling": -1}),
    "metropolis": lambda: scan("square", 8, {"kind": "xy"}, update="metropolis"),
    "tensors": lambda: scan("square", 5, {"kind": "heisenberg", "dmi": 0.4, "anisotropy": -0.2}),
    "clusters": lambda: scan("square", 8, update="swendsen_wang"),
    "clusters of vectors": lambda: scan("square", 12, {"kind": "xy"}, update="swendsen_wang"),
    "many directions": lambda: scan("square", 6, {"kind": "clock", "q": 50}),
}


@pytest.fixture
def dispatched(monkeypatch):
    """How often each kernel has been dispatched."""

    def counted(real):
        def dispatch(stream, bound, *rest):
            counts[bound.kernel.path] += 1
            real(stream, bound, *rest)

        return dispatch

    counts = Counter()
    for name in ("dispatch", "dispatch_batch"):
        monkeypatch.setattr(gpu.Stream, name, counted(getattr(gpu.Stream, name)))
    return counts


def run_together(jobs, context):
    with closing(JobBatch(context)) as batch, ExitStack() as stack:
        runs = [stack.enter_context(batch.open(job, None)) for job in jobs]
        records = {}
        while len(records) < len(runs):
            batch.advance()
            for index, run in enumerate(runs):
                if run.done and index not in records:
                    records[index] = run.record()
                    run.engine.close()
        return [records[index] for index in range(len(runs))]


def assert_as_alone(records, jobs, context):
    assert len({record["state"].tobytes() for record in records}) == len(jobs)
    for record, job in zip(records, jobs, strict=True):
        alone = run_job(job, context)
        assert record.keys() == alone.keys()
        for name in alone:
            np.testing.assert_array_equal(record[name], alone[name], err_msg=name)


def assert_all_merged(dispatched):
    """Every kernel that a job uses again and again, but for the trials and the last measurement."""
    often = [path for path, count in dispatched.items() if count > 45]
    assert often and all(
        path.endswith("batched") or dispatched[f"{path}, batched"] > dispatched[path] for path in often
    )


@pytest.mark.parametrize("name", SCANS)
def test_each_job_of_a_scan_keeps_its_record(context, dispatched, name):
    jobs = SCANS[name]()
    assert group_alike(jobs) == [list(jobs)] and all(gains_from_company(job, context) for job in jobs)
    records = run_together(jobs, context)
    assert_all_merged(dispatched)
    assert_as_alone(records, jobs, context)


@pytest.mark.parametrize("name", ["ising", "heisenberg"])
def test_at_the_baseline_and_with_the_dispatcher_of_cards(context, dispatched, monkeypatch, name):
    monkeypatch.setattr("spinsweep.sampling.device.dispatcher.use_shared_memory", lambda context: True)
    jobs, context = SCANS[name](), gpu.get_context(context, baseline=True)
    records = run_together(jobs, context)
    assert_all_merged(dispatched)
    assert dispatched["sampling/dispatch/resident.wgsl, batched"]
    assert_as_alone(records, jobs, context)


def test_a_full_batch_of_which_one_job_has_a_kernel_of_its_own(context, dispatched, monkeypatch):
    monkeypatch.setattr("spinsweep.sampling.device.dispatcher.use_shared_memory", lambda context: False)
    monkeypatch.setattr("spinsweep.sampling.device.dispatcher.has_slow_dispatches", lambda context: False)
    jobs = scan("square", 8, scan={"model.field": {"start": 0, "stop": 1, "count": 64}}, warmup=0, sweeps=20)
    records = run_together(jobs, context)
    assert dispatched["sampling/dispatch/by_colour.wgsl, batched"] >= 2 * 20 - batch_kernels.TRIALS
    some = [0, 1, 32, 62, 63]
    assert_as_alone([records[k] for k in some], [jobs[k] for k in some], context)


def test_jobs_that_reach_their_target_leave_and_the_others_go_on(context):
    fields = {"model.field": [0.1, 3, 0.2, 0.3]}
    jobs = scan("square", 8, scan=fields, every=50, sweeps=1100, warmup=200, target_error={"energy": 0.008})
    records = run_together(jobs, context)
    ends = [int(record["sweeps_done"]) for record in records]
    assert ends[1] < sorted(ends)[-2]
    assert_as_alone(records, jobs, context)


@pytest.mark.parametrize("wrong", ["0u & invocation.group.z", "no_such_name"], ids=["miscompiled", "refused"])
def test_a_batched_kernel_that_fails_is_not_used(context, dispatched, monkeypatch, wrong):
    monkeypatch.setattr("spinsweep.sampling.device.dispatcher.has_slow_dispatches", lambda context: False)
    right = batch_kernels.batch_source
    monkeypatch.setattr(batch_kernels, "_known", WeakKeyDictionary())
    monkeypatch.setattr(
        batch_kernels, "batch_source", lambda *given: right(*given).replace("invocation.group.z", wrong)
    )
    jobs = SCANS["ising"]()
    records = run_together(jobs, context)
    assert dispatched["sampling/dispatch/by_colour.wgsl, batched"] <= 1
    assert dispatched["gpu/reduce.wgsl, batched"] > 45
    assert_as_alone(records, jobs, context)


def test_a_batched_kernel_that_has_passed_is_not_tried_again(context, monkeypatch, tmp_path):
    trials, real = [], batch_kernels.BatchKernel.try_on
    monkeypatch.setattr(batch_kernels.BatchKernel, "try_on", lambda *given: trials.append(given[0]) or real(*given))
    monkeypatch.setenv("SPINSWEEP_CACHE_DIR", str(tmp_path))
    counts = []
    for _ in range(2):
        monkeypatch.setattr(batch_kernels, "_known", WeakKeyDictionary())  # as in a new process
        passed._passed.clear()
        run_together(SCANS["ising"](), context)
        counts.append(sum("sampling/dispatch/" in kernel.kernel.path for kernel in trials))
    assert counts[0] == counts[1] >= batch_kernels.TRIALS


def test_a_batch_is_full_when_its_buffers_take_too_much_room(context, monkeypatch):
    monkeypatch.setattr(together, "MOST_BYTES", 1)
    with closing(JobBatch(context)) as batch, batch.open(SCANS["ising"]()[0], None):
        assert batch.is_full


def mixed():
    """Of other sizes and timetables, as in a round of a search. One size has a single job."""
    return [
        *scan("square", 8, measure_every=8, tempering_every=16, every=16),
        *scan("square", 12, measure_every=6, warmup=40, sweeps=50, every=12),
        *scan("triangular", 6, {"kind": "heisenberg"}, {"model.field": [0.3]}, measure_every=8, sweeps=100, every=16),
    ]


@pytest.fixture
def as_on_a_card(monkeypatch):
    monkeypatch.setattr("spinsweep.sampling.device.dispatcher.use_shared_memory", lambda context: True)
    monkeypatch.setattr(together, "can_overlap", lambda context: True)


def test_jobs_of_different_sizes_begin_a_pass_together_and_keep_their_records(context, as_on_a_card, monkeypatch):
    def encode(encoder, dispatches):
        passes.append([bound.kernel for bound, *_ in dispatches])
        real(encoder, dispatches)

    passes, real, jobs = [], native.encode_dispatches, mixed()
    monkeypatch.setattr(native, "encode_dispatches", encode)
    monkeypatch.setattr("spinsweep.sampling.batches.BATCH_SECONDS", 1e3)  # so that a slow machine has whole steps
    assert group_for_device(jobs, context) == [jobs]
    records = run_together(jobs, context)
    sweeping = [{kernel for kernel in each[:3] if "resident" in kernel.path} for each in passes]
    assert sum(len(kernels) == 3 for kernels in sweeping) >= 3
    assert_as_alone(records, jobs, context)


def test_a_larger_job_is_put_down_for_more_of_the_time(context):
    jobs = [*scan("square", 8)[:1], *scan("square", 32)[:1]]
    with closing(JobBatch(context)) as batch, batch.open(jobs[0], None) as small, batch.open(jobs[1], None) as large:
        (first, less), (second, more) = batch.advance()
    assert first is small and second is large
    assert 0 < less < more and less + more == pytest.approx(1)


def test_a_card_takes_a_bounded_number_of_small_jobs_of_any_size(context, as_on_a_card):
    fields = {"model.field": {"start": 0, "stop": 1, "count": 100}}
    jobs = jobs_of(lattice={"kind": "square", "sizes": [4, 6, 8, 2048]}, temperatures=[2], scan=fields)
    groups = group_for_device(jobs, context)
    assert sorted(job.point.index for group in groups for job in group) == list(range(400))
    small = [group for group in groups if group[0].point.label < 2048]
    assert len(small) == 2 and len(groups) == 102
    assert all(len(group) <= together.MOST_JOBS for group in small)
    assert group_for_device(jobs, None) == group_alike(jobs)


def test_only_small_jobs_of_one_size_are_grouped():
    fields = {"model.field": {"start": 0, "stop": 1, "count": 70}}
    jobs = jobs_of(lattice={"kind": "square", "sizes": [4, 6, 2048]}, temperatures=[2], scan=fields)
    groups = group_alike(jobs)
    assert Counter((group[0].point.label, len(group)) for group in groups) == Counter(
        [(4, 64), (4, 6), (6, 64), (6, 6), *[(2048, 1)] * 70]
    )
    assert sorted(job.point.index for group in groups for job in group) == list(range(210))
    assert all(len({job.point.label for job in group}) == 1 for group in groups)
