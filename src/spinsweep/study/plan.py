"""The plan: a study's points, cut into jobs. It depends on the study alone, never on the device."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from spinsweep.errors import InputError
from spinsweep.model.disorder import Disorder
from spinsweep.model.hamiltonian import Model
from spinsweep.model.lattice import Lattice
from spinsweep.model.spins import spin_format
from spinsweep.study.points import Point, study_points
from spinsweep.study.schema import Study
from spinsweep.study.updates import refuse_update

JOB_BYTES = 128 << 20  # a job's largest buffer: WebGPU's baseline binding, and enough to fill a big card
JOB_CHAINS = 1 << 18
MAX_JOBS = 100_000
FOLD_SITES = 1 << 20
READINGS_FOR_A_COMPONENT = 16


@dataclass(frozen=True)
class Job:
    """A block of one point's chains: whole samples, or whole replicas without disorder."""

    point: Point
    index: int
    first_sample: int
    samples: int
    first_replica: int
    replicas: int
    job_count: int
    folded: bool

    @property
    def chains(self) -> int:
        return self.samples * self.replicas * len(self.point.betas)

    @property
    def total_sweeps(self) -> int:
        return self.point.sampling.warmup + self.point.sampling.sweeps

    @property
    def updates(self) -> int:
        return self.chains * self.point.model.sites * self.total_sweeps

    @property
    def state_bytes(self) -> int:
        spin = spin_format(self.point.model)
        lanes = 1 if self.folded else 32 // spin.bits
        return -(-self.chains // lanes) * lanes * self.point.model.sites * spin.bits * spin.planes // 8

    @property
    def largest_buffer_bytes(self) -> int:
        geometry = self.point.model.geometry
        if self.folded:
            return self.state_bytes
        by_formula = self.point.model.kind == "ising" and isinstance(geometry, Lattice) and geometry.is_checkerboard
        table = 0 if by_formula and not self.point.disorder else 16 * geometry.bond_count
        return max(self.state_bytes, table, round(self.chains * _chain_bytes(self.point)))

    @property
    def device_bytes(self) -> int:
        """An estimate: the spins, their lowest and scratch copies, the bonds and the accumulators."""
        geometry = self.point.model.geometry
        tables = 0 if isinstance(geometry, Lattice) and geometry.is_checkerboard else 32 * geometry.bond_count
        disorder = round(self.chains * _chain_bytes(self.point)) if self.point.disorder else 0
        return 4 * self.state_bytes + tables + disorder + 400 * self.chains

    @property
    def identity(self) -> str:
        """A hash of all that fixes this job's record but its length, so equal jobs can be carried on."""
        point = self.point
        disorder = point.disorder and replace(point.disorder, samples=1)
        sampling = replace(point.sampling, sweeps=0, replicas=self.replicas)
        values = (point.seed, model_values(point.model), disorder, point.betas, sampling, point.order)
        place = (self.index, self.first_sample, self.samples, self.first_replica, self.folded)
        return hashlib.sha256(repr((values, place, point.structure_factor_every)).encode()).hexdigest()


@dataclass(frozen=True)
class Plan:
    study: Study
    points: tuple[Point, ...]
    jobs: tuple[Job, ...]

    def jobs_of(self, point: Point) -> list[Job]:
        return [job for job in self.jobs if job.point.index == point.index]


def make_plan(study: Study) -> Plan:
    points = tuple(study_points(study))
    jobs: list[Job] = []
    for point in points:
        if point.disorder and point.model.loop_energy:
            raise study.source.error(
                f"size {point.label} is so short that a periodic bond joins a site to itself, which disorder does "
                "not allow; lengthen that side, or make its boundary open",
                "lattice.sizes",
            )
        if refusal := refuse_update(point.model, point.disorder, point.sampling.update):
            raise study.source.error(refusal, "sampling.update")
        jobs.extend(_cut(point, MAX_JOBS - len(jobs)))
    return Plan(study, points, tuple(jobs))


def model_values(model: Model) -> tuple[object, ...]:
    """What tells one model from another, in a form whose repr is the same everywhere."""
    numbers = [float(value) + 0.0 for value in (*model.coupling, model.field, model.anisotropy)]
    return model.kind, model.q, model.geometry.identity, numbers


def folds(model: Model, disorder: Disorder | None, update: str, chains: int) -> bool:
    """Whether each chain is cut into 32 strips, one for each lane, because 32 chains cannot share a word."""
    lattice = model.geometry
    if model.kind != "ising" or disorder or update == "swendsen_wang" or not isinstance(lattice, Lattice):
        return False
    if not (lattice.is_checkerboard and len(lattice.shape) == 2) or lattice.shape[0] % 64 or lattice.shape[1] % 8:
        return False
    return lattice.sites >= FOLD_SITES and (chains <= 16 or 4 * lattice.sites > JOB_BYTES)


def _chain_bytes(point: Point) -> float:
    """One chain's share of the job's largest buffer."""
    model, disorder, spin = point.model, point.disorder, spin_format(point.model)
    geometry = model.geometry
    aligned = isinstance(geometry, Lattice) and geometry.is_checkerboard and geometry.sites % 8 == 0
    slots = model.sites if aligned else model.sites + 3 * min(model.sites, geometry.max_degree + 1)
    shares = [
        slots * spin.bits * spin.planes / 8,
        8 * READINGS_FOR_A_COMPONENT * spin.components ** (2 if disorder else 1),
    ]
    if point.sampling.update == "swendsen_wang":
        shares.append(4 * slots)  # cluster labels
    if disorder:
        shares.append(slots * min(geometry.max_degree, 64) / 8)  # packed bond signs
        packed = model.kind == "ising" and point.sampling.update != "swendsen_wang"
        if not packed or disorder.bonds == "gaussian" or disorder.random_field:
            shares.append(4 * (geometry.bond_count + 2 * slots) / (len(point.betas) * point.sampling.replicas))
    return max(shares)


def _cut(point: Point, most: int) -> Iterator[Job]:
    sampling, temperatures = point.sampling, len(point.betas)
    folded = isinstance(point.order, str) and folds(
        point.model, point.disorder, sampling.update, temperatures * sampling.replicas
    )
    capacity = min(JOB_CHAINS, int(JOB_BYTES / _chain_bytes(point)))
    lanes = 1 if folded else 32 // spin_format(point.model).bits
    capacity = max(lanes, capacity - capacity % lanes)
    if point.disorder:
        total, each = point.disorder.samples, max(1, capacity // (temperatures * sampling.replicas))
    else:
        total, each = sampling.replicas, max(1, capacity // temperatures)
    count = -(-total // each)
    if count > most:
        key = "disorder.samples" if point.disorder else "sampling.replicas"
        raise InputError(f"{key}: {total} at size {point.label} takes the study past {MAX_JOBS:,} jobs; ask for fewer")
    for index, first in enumerate(range(0, total, each)):
        size = min(each, total - first)
        block = (first, size, 0, sampling.replicas) if point.disorder else (0, 1, first, size)
        yield Job(point, index, *block, count, folded)
