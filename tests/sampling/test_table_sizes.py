"""Padding must not make a table larger than the device binds, where the job itself fits."""

import pytest
from running import assert_same_records, jobs_of, run_job

from spinsweep.sampling.device import clusters, tiles
from spinsweep.sampling.job import JobRun


def job_of(lattice, size, model=None, **sampling):
    sampling = {"warmup": 0, "sweeps": 1, "measure_every": 1, "replicas": 1} | sampling
    study = {"lattice": {"kind": lattice, "sizes": [size]}, "temperatures": 2.0, "measure": {"structure_factor": False}}
    return jobs_of(**study, model=model or {}, sampling=sampling)[0]


def largest_buffer(job, context):
    with JobRun(job, context) as run:
        return max(run.engine.buffer_sizes)


def test_a_long_chain_whose_sites_share_no_weights(context):
    job = job_of("chain", 200_001)
    assert largest_buffer(job, context) < 100 * 200_001
    assert_same_records(run_job(job, context), run_job(job, None))


def test_the_helicitys_levers(context, monkeypatch):
    job = job_of("pyrochlore", 20, {"kind": "xy"})
    unpadded = 4 * 4 * job.point.model.geometry.bond_count  # four rows
    monkeypatch.setattr(context, "max_binding_bytes", unpadded + 4096)
    with JobRun(job, context) as run:
        assert max(reader.buffers["levers"].nbytes for reader, _, _ in run.recorder.measurer.readers[-1:]) == unpadded


@pytest.mark.parametrize("items", [1 << 16, 1 << 18])
def test_the_joins_of_a_few_outer_bonds(context, monkeypatch, items):
    monkeypatch.setattr(tiles, "MOST_ON_A_PROCESSOR", 256)
    monkeypatch.setattr(tiles, "TILE_SIZES", (32, 256))
    monkeypatch.setattr(clusters, "ITEMS_AT_ONCE", items)
    job = job_of("square", 20, {"coupling": [1, 0.5, 0.2, 0.1, 0.1]}, update="swendsen_wang", replicas=1024)
    with JobRun(job, context) as run:
        sweeper = run.sweeper
        assert sweeper.outer_bonds % 128
        joined = sweeper.flatten.views[sweeper.flatten.kernel.names.index("joined")]
        assert joined.nbytes <= 4 * items * 513 / 512
