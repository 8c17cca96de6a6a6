from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from running import assert_same_records, jobs_of, measure, run_job

from spinsweep import InputError, Study
from spinsweep.analysis.summary import summarise
from spinsweep.diagnostics.advice import advise
from spinsweep.sampling.actions import recorder
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.job import JobRun
from spinsweep.sampling.kernels import open_engine
from spinsweep.sampling.measurement import accumulators
from spinsweep.sampling.measurement.pooling import lowest_spins, pool, target_missed
from spinsweep.sampling.memory import check_fits
from spinsweep.sampling.record import AXES, is_done
from spinsweep.study.cutting import JOB_BYTES
from spinsweep.study.plan import make_plan


def square(size=4, temperatures=(2.0, 2.5, 3.0), extra=None, **sampling):
    return {
        "lattice": {"kind": "square", "sizes": [size]},
        "temperatures": list(temperatures),
        "sampling": {"warmup": 21, "sweeps": 150, "measure_every": 2, "replicas": 3, **sampling},
        **(extra or {}),
    }


@pytest.mark.parametrize("disorder", [{}, {"bonds": "gaussian", "samples": 2}], ids=["clean", "glass"])
def test_stopping_anywhere_changes_nothing(engine, disorder, monkeypatch):
    monkeypatch.setattr(accumulators, "TRACE_ENTRIES", 200)
    monkeypatch.setattr(recorder, "UPDATES_FOR_A_TRACE", 1)
    extra = {"disorder": disorder, "measure": {"structure_factor_every": 40}}
    (job,) = jobs_of(**square(extra=extra, tempering_every=3, anneal_from=5.0))
    record = None
    while record is None or not is_done(job, record):
        with JobRun(job, engine, record) as run:
            for _ in range(4):
                run.advance()
            record = run.record()
        assert all(array.ndim == len(AXES[name]) for name, array in record.items())
    assert_same_records(record, run_job(job, engine))


def test_a_longer_job_carries_a_finished_one_on_and_merges_its_bins():
    (short,), (long,) = jobs_of(**square()), jobs_of(**square(sweeps=1111))
    assert short.identity == long.identity
    carried, fresh = run_job(long, None, run_job(short, None)), run_job(long, None)
    for name in ("state", "marks", "series", "lowest_states", "changed"):
        np.testing.assert_array_equal(carried[name], fresh[name])


def test_a_record_does_not_grow_with_the_run():
    sizes = []
    for sweeps in (100, 1000):
        (job,) = jobs_of(**square(sweeps=sweeps))
        sizes.append(sum(array.nbytes for array in run_job(job, None).values()))
    assert sizes[1] == pytest.approx(sizes[0], rel=0.001)


def test_bins_series_and_histograms_hold_the_same_measurements():
    data = measure(None, **square(sweeps=333, extra={"model": {"field": 0.3}}))
    assert data.bin_length.sum(axis=1).tolist() == [166] * 3
    means = np.average(data.bins.reshape(-1, 3, len(data.moments)), axis=0, weights=data.bin_length.ravel())
    sums = data.histograms.sums.sum(axis=(0, 2))
    for k, name in enumerate(("energy", "energy2", "order", "order2", "order4")):
        np.testing.assert_allclose(sums[:, k + 1] / sums[:, 0], means[:, data.moments.index(name)], rtol=1e-12)
    np.testing.assert_allclose(data.series[..., 0].mean(axis=(0, 1)), means[:, 0], rtol=1e-12)
    np.testing.assert_allclose(data.series[..., 0].min(axis=(0, 1)) * 16, data.min_energy, rtol=1e-6)


def test_acceptance_is_the_share_of_spins_that_change(engine):
    study = square(8, [1.0], {"model": {"coupling": 0}}, replicas=64)
    assert measure(engine, **study).acceptance == pytest.approx(0.5, abs=0.015)
    study["sampling"]["update"] = "metropolis"
    assert measure(engine, **study).acceptance == pytest.approx(0.75, abs=0.015)


def test_annealing_finds_the_ground_state_that_a_quench_misses(engine):
    def share_ordered(**sampling):
        data = measure(engine, **square(8, [0.2], warmup=300, sweeps=2, replicas=256, **sampling))
        return (data.bins[:, 0, 0, 0].mean() + 1.5) / -0.5  # a stripe has e = -1.5

    assert share_ordered(anneal_from=3.0) > 0.95 > 0.85 > share_ordered()


def test_the_lowest_energy_is_recomputed_beyond_float32(engine, tmp_path):
    weights = np.random.default_rng(1).integers(20_000_001, 90_000_000, 9)
    path = tmp_path / "ring.txt"
    path.write_text("9 9\n" + "".join(f"{k + 1} {(k + 1) % 9 + 1} {w}\n" for k, w in enumerate(weights)))
    (job,) = jobs_of(graph={"file": str(path)}, temperatures="auto", sampling={"warmup": 100, "sweeps": 200})
    record = run_job(job, engine)
    (spins,) = lowest_spins(job, record)
    best = 2 * weights.min() - weights.sum()
    assert pool([job], [record]).min_energy.min() == best == (weights * spins * np.roll(spins, -1)).sum()


def test_a_target_stops_the_job_at_a_doubling_or_is_missed():
    def run(target, cap):
        (job,) = jobs_of(**square(temperatures=[3.0], sweeps=cap, replicas=32, target_error={"energy": target}))
        record = run_job(job, None)
        error = summarise(pool([job], [record])).values["energy_error"][0]
        return int(record["sweeps_done"]) - 21, error <= target, target_missed(job, record)

    sweeps, within, missed = run(0.006, 100_000)
    assert sweeps in (1024, 2048) and within and not missed
    assert run(0.0001, 700) == (700, False, True)


def test_jobs_are_whole_ladders_within_the_byte_budget():
    jobs = jobs_of(**square(2048, np.linspace(2, 3, 7), replicas=100))
    assert [job.replicas for job in jobs] == [36, 36, 28]
    assert all(job.largest_buffer_bytes <= JOB_BYTES and not job.folded for job in jobs)
    (huge,) = jobs_of(**square(32768, [2.0], replicas=1))
    assert huge.folded and huge.state_bytes == JOB_BYTES


def test_a_job_that_cannot_fit_is_refused_with_its_size():
    (job,) = jobs_of(**square(32768, [2.0, 2.5], replicas=1))
    with pytest.raises(InputError, match=r"2 chains of 1,073,741,824 sites needs 256 MiB.*small card.*128 MiB"):
        check_fits(job, SimpleNamespace(name="a small card", max_binding_bytes=JOB_BYTES))


def test_advice_on_replicas_and_clusters():
    small, large = (make_plan(Study(**square(size, replicas=replicas))) for size, replicas in [(64, 2), (1024, 64)])
    assert "sampling.replicas" in advise(small, True)[0] and "at size 64" in advise(small, True)[0]
    assert advise(small, False) == []
    assert ["swendsen_wang" in line for line in advise(large, True)] == [True]


def test_an_update_without_a_kernel_is_an_error():
    (job,) = jobs_of(**square())
    with pytest.raises(InputError, match="no kernel does wolff for this ising model"):
        open_engine(replace(Chains.of(job), update="wolff"), None)
