"""A block of chains that one engine runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.identity import chains_source
from spinsweep.model.disorder import Disorder
from spinsweep.model.hamiltonian import Model
from spinsweep.model.kinds.base import SpinKind
from spinsweep.sampling.numerics.boltzmann import Conditions
from spinsweep.sampling.numerics.disorder import Sample, draw_samples
from spinsweep.sampling.numerics.field_classes import LocalFieldClasses, find_field_classes
from spinsweep.sampling.numerics.layout import Layout
from spinsweep.sampling.numerics.random_streams import Key, RandomStream, stream_key
from spinsweep.study.plan import Job
from spinsweep.updates.metropolis import first_widths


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
    def kind(self) -> SpinKind:
        return self.model.spin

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
        return 1 if self.folded else 32 // self.model.spin.bits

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
    def field_classes(self) -> LocalFieldClasses | None:
        return find_field_classes(self.model, self.disorder, self.layout)

    @cached_property
    def energy_bound(self) -> float:
        """The most that one spin's terms of H can come to, without the uniform field."""
        model = self.model
        if self.layout.torus and not self.disorder:
            return abs(model.coupling[0]) * model.geometry.max_degree + abs(model.anisotropy)
        bonds, strengths = model.geometry.bonds, np.abs(self.terms.couplings).max(axis=0)
        sums = np.bincount(bonds.first, strengths, model.sites) + np.bincount(bonds.second, strengths, model.sites)
        return float((sums + np.abs(self.terms.fields).max(axis=0)).max()) + abs(model.anisotropy)

    @property
    def has_widths(self) -> bool:
        return self.kind.bits == 32 and self.update == "metropolis"

    def conditions(self, betas: Sequence[float] | Floats) -> Conditions:
        values, field = np.array(betas, np.float64), self.model.field
        widths = first_widths(values, self.energy_bound + abs(field)) if self.has_widths else np.zeros_like(values)
        return Conditions(values, field, widths)

    def spins(self, state: Array) -> Array:
        """(chain, site), from the stored form."""
        return self.kind.from_state(state, self.model.sites)

    def ordered_state(self) -> Array:
        one = self.kind.to_state(np.repeat([[self.kind.ordered]], self.model.sites, axis=1))
        return np.repeat(one, self.count, axis=0)

    @cached_property
    def _source(self) -> str:
        return chains_source(self.seed, self.model, self.disorder, self.betas, self.job, self.samples.start)

    def key(self, stream: RandomStream, step: int = 0) -> Key:
        return stream_key(self._source, stream, step)
