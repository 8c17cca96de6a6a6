"""How large an archive will be, roughly, from its plan alone."""

import math

from spinsweep.model.geometry.lattice import Lattice
from spinsweep.sampling.record import record_bytes
from spinsweep.study.plan import Job, Plan

GROUP_BYTES = 25_000  # HDF5's own structures for the datasets of one job, or of one point


def archive_bytes(plan: Plan) -> int:
    graph = plan.study.load_graph()
    size = 16 * graph.bond_count + 20 * graph.sites if graph else 0
    size += sum(record_bytes(job) + GROUP_BYTES for job in plan.jobs)
    return size + sum(_pooled_bytes(job) + GROUP_BYTES for job in plan.jobs if job.index == 0)


def _pooled_bytes(first: Job) -> int:
    """Bins, series and histograms are about as large as one job's; S(k) is complex, and values for samples grow."""
    point, temperatures = first.point, len(first.point.betas)
    samples, replicas = point.disorder.samples if point.disorder else 1, point.sampling.replicas
    groups = min(64, 16 * first.job_count, samples if point.disorder else replicas)
    size = temperatures * (5000 * groups + 16_384 * min(8, samples * replicas) + 49_152 * (samples == 1))
    if point.disorder:
        size += 96 * temperatures * samples * (replicas + 1)
    if isinstance(lattice := point.model.geometry, Lattice):
        padding = math.prod(1 if wraps else 2 for wraps in lattice.periodic)
        size += 4 * temperatures * lattice.basis_size * lattice.sites * padding * bool(point.structure_factor_every)
        size += 0 if lattice.is_checkerboard else lattice.sites
    return size
