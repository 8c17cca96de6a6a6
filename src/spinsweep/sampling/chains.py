"""A block of chains that one engine runs, and the conditions that may change between its sweeps."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spinsweep.arrays import Floats, Integers
from spinsweep.identity import chains_source
from spinsweep.model.disorder import Disorder
from spinsweep.model.hamiltonian import Model
from spinsweep.model.spins import spin_format
from spinsweep.sampling.numerics.disorder import Sample, draw_samples
from spinsweep.sampling.numerics.layout import Layout
from spinsweep.sampling.numerics.random_streams import Key, RandomStream, stream_key
from spinsweep.study.plan import Job


@dataclass(frozen=True)
class Conditions:
    betas: Floats
    field: float  # the uniform h
    widths: Floats  # of the Metropolis step at each temperature, for continuous spins


@dataclass(frozen=True)
class Chains:
    """Chain index = (sample × replicas + replica) × temperatures + t. A ladder is one replica of one sample."""

    model: Model
    betas: tuple[float, ...]
    replicas: int
    seed: int
    update: str = "heat_bath"
    start: str = "random"
    overrelaxation: int = 0
    disorder: Disorder | None = None
    samples: range = range(1)
    job: int = 0
    folded: bool = False

    @classmethod
    def of(cls, job: Job) -> "Chains":
        point, sampling = job.point, job.point.sampling
        samples = range(job.first_sample, job.first_sample + job.samples)
        return cls(
            point.model,
            point.betas,
            job.replicas,
            point.seed,
            sampling.update,
            sampling.start,
            sampling.overrelaxation,
            point.disorder,
            samples,
            job.index,
            job.folded,
        )

    @property
    def temperatures(self) -> int:
        return len(self.betas)

    @property
    def ladders(self) -> int:
        return len(self.samples) * self.replicas

    @property
    def count(self) -> int:
        return self.ladders * self.temperatures

    @property
    def lanes(self) -> int:
        """Chains in a word."""
        return 1 if self.folded else 32 // spin_format(self.model).bits

    @property
    def words(self) -> int:
        return -(-self.count // self.lanes)

    @property
    def has_vacancies(self) -> bool:
        return bool(self.disorder and self.disorder.vacancies)

    @cached_property
    def temperature_of(self) -> Integers:
        return np.arange(self.count) % self.temperatures

    @cached_property
    def sample_of(self) -> Integers:
        """Each chain's row in `terms`."""
        return np.arange(self.count) // (self.replicas * self.temperatures)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.model.geometry, self.folded)

    @cached_property
    def terms(self) -> Sample:
        """Couplings and fields for each sample, without the uniform field, which is a condition."""
        return draw_samples(replace(self.model, field=0.0), self.disorder, self.seed, self.samples)

    @cached_property
    def _source(self) -> str:
        return chains_source(self.seed, self.model, self.disorder, self.betas, self.job, self.samples.start)

    def key(self, stream: RandomStream, step: int = 0) -> Key:
        return stream_key(self._source, stream, step)
