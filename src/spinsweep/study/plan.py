"""The plan: a study's points, cut into jobs. It depends on the study alone, never on the device."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from spinsweep.arrays import ceil_div
from spinsweep.errors import InputError
from spinsweep.identity import job_identity
from spinsweep.model import Lattice
from spinsweep.study.cutting import chain_bytes, cut
from spinsweep.study.points import Point, study_points
from spinsweep.study.rounds import first_round
from spinsweep.study.schema import Study
from spinsweep.study.solve_points import solve_points
from spinsweep.updates import refuse_update

MAX_JOBS = 100_000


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
        return self.samples * self.replicas * self.point.rungs

    @property
    def total_sweeps(self) -> int:
        sampling = self.point.sampling
        return sampling.warmup + sampling.sweeps * (len(self.point.betas) if sampling.ensemble == "population" else 1)

    @property
    def updates(self) -> int:
        return self.chains * self.point.model.sites * self.total_sweeps

    @property
    def state_bytes(self) -> int:
        spin = self.point.model.spin
        lanes = 1 if self.folded else 32 // spin.bits
        return ceil_div(self.chains, lanes) * lanes * self.point.model.sites * spin.bits * spin.planes // 8

    @property
    def largest_buffer_bytes(self) -> int:
        geometry = self.point.model.geometry
        if self.folded:
            return self.state_bytes
        by_formula = self.point.model.kind == "ising" and isinstance(geometry, Lattice) and geometry.is_checkerboard
        table = 0 if by_formula and not self.point.disorder else 16 * geometry.bond_count
        return max(self.state_bytes, table, round(self.chains * chain_bytes(self.point)))

    @property
    def device_bytes(self) -> int:
        """An estimate: the spins, their lowest and scratch copies, the bonds and the accumulators."""
        geometry = self.point.model.geometry
        tables = 0 if isinstance(geometry, Lattice) and geometry.is_checkerboard else 32 * geometry.bond_count
        disorder = round(self.chains * chain_bytes(self.point)) if self.point.disorder else 0
        return 4 * self.state_bytes + tables + disorder + 400 * self.chains

    @property
    def identity(self) -> str:
        """A hash of all that fixes this job's record but its length, so equal jobs can be carried on."""
        return job_identity(self)


@dataclass(frozen=True)
class Plan:
    study: Study
    points: tuple[Point, ...]
    jobs: tuple[Job, ...]

    def jobs_of(self, point: Point) -> list[Job]:
        return list(self._jobs_by_point.get(point.index, ()))

    @cached_property
    def _jobs_by_point(self) -> dict[int, list[Job]]:
        jobs: dict[int, list[Job]] = {}
        for job in self.jobs:
            jobs.setdefault(job.point.index, []).append(job)
        return jobs


def make_plan(study: Study) -> Plan:
    """Of a search, the plan of its first round."""
    if study.find:
        with study.source.explained():
            study = first_round(study)
    if study.solve:  # ground states need no jobs
        return Plan(study, tuple(solve_points(study)), ())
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
        jobs.extend(_jobs(point, MAX_JOBS - len(jobs)))
    return Plan(study, points, tuple(jobs))


def _jobs(point: Point, most: int) -> Iterator[Job]:
    (total, each, folded), sampling = cut(point), point.sampling
    count = ceil_div(total, each)
    if count > most:
        key = "disorder.samples" if point.disorder else "sampling.replicas"
        raise InputError(f"{key}: {total} at size {point.label} takes the study past {MAX_JOBS:,} jobs; ask for fewer")
    for index, first in enumerate(range(0, total, each)):
        size = min(each, total - first)
        block = (first, size, 0, sampling.replicas) if point.disorder else (0, 1, first, size)
        yield Job(point, index, *block, count, folded)
