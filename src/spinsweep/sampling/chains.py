"""A block of chains that one engine runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spinsweep.arrays import Array, Floats, Integers, ceil_div
from spinsweep.identity import chains_source
from spinsweep.model import Disorder, Model, Sample, SpinKind, Term, terms_of
from spinsweep.sampling.numerics import Conditions, Key, Layout, RandomStream
from spinsweep.sampling.numerics.dense import DenseCouplings, is_dense
from spinsweep.sampling.numerics.disorder import draw_samples
from spinsweep.sampling.numerics.few_weights import FewWeights, find_few_weights
from spinsweep.sampling.numerics.field_classes import LocalFieldClasses, find_field_classes
from spinsweep.sampling.numerics.random_streams import stream_key
from spinsweep.study import Job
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
    has_charge: bool = False  # the topological charge is measured

    @classmethod
    def of(cls, job: Job) -> "Chains":
        point, sampling = job.point, job.point.sampling
        samples = range(job.first_sample, job.first_sample + job.samples)
        return cls(
            point.model,
            point.betas[: point.rungs],
            job.replicas,
            point.seed,
            sampling.update,
            sampling.start,
            sampling.overrelaxation,
            point.disorder,
            samples,
            job.index,
            job.folded,
            has_charge=point.has_charge,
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

    @cached_property
    def words(self) -> int:
        return ceil_div(self.count, self.lanes)

    @property
    def has_vacancies(self) -> bool:
        return bool(self.disorder and self.disorder.vacancies)

    @cached_property
    def temperature_of(self) -> Integers:
        return np.arange(self.count) % self.temperatures

    @cached_property
    def sample_of(self) -> Integers:
        """Each chain's row in `sample`."""
        return np.arange(self.count) // (self.replicas * self.temperatures)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.model.geometry, self.folded)

    @cached_property
    def sample(self) -> Sample:
        return self.draw(self.samples)

    def draw(self, samples: range) -> Sample:
        """Without the uniform field, which is a condition."""
        return draw_samples(replace(self.model, field=0.0), self.disorder, self.seed, samples)

    def some_samples(self, samples: range) -> Sample:
        """Some of their own, which are drawn only if all have not been."""
        if "sample" not in vars(self):
            return self.draw(samples)
        rows = slice(samples.start - self.samples.start, samples.stop - self.samples.start)
        return Sample({name: table[rows] for name, table in self.sample.drawn.items()}, self.sample.occupied[rows])

    def site_fields(self, field: float) -> Floats:
        """(sample, site), with the applied field."""
        return self.sample.fields + self.model.on_sites(field)

    def sweep_terms(self, conditions: Conditions) -> list[tuple[Term, Floats]]:
        """With their (sample, item) strengths. An empty site's spin is swept too, though nothing reads it."""
        terms, everywhere = terms_of(replace(self.model, field=conditions.field)), np.ones((1, self.model.sites))
        return [(term, term.strengths(self.sample, everywhere)) for term in terms]

    @cached_property
    def field_classes(self) -> LocalFieldClasses | None:
        return find_field_classes(self.model, self.disorder, self.layout)

    @cached_property
    def by_formula(self) -> bool:
        """Whether all bonds are alike, and a formula gives the neighbours."""
        return bool(self.layout.torus) and not self.disorder and terms_of(self.model)[0].is_plain

    @property
    def vectors_in_quads(self) -> bool:
        """Whether unit vectors are updated four slots at a time."""
        return self.kind.bits == 32 and self.by_formula

    @cached_property
    def few_weights(self) -> FewWeights | None:
        return find_few_weights(self.model, self.disorder)

    @cached_property
    def is_dense(self) -> bool:
        return is_dense(self.model, self.update)

    @cached_property
    def dense(self) -> DenseCouplings:
        return DenseCouplings(self.model, self.sample.couplings)

    @cached_property
    def energy_bound(self) -> float:
        """The most that one spin's terms of H can come to, without the uniform field."""
        geometry, terms = self.model.geometry, terms_of(replace(self.model, field=0.0))
        if self.layout.torus and not self.disorder:
            return sum(abs(term.strength) * (geometry.max_degree if term.on_bonds else 1) for term in terms)
        by_site = np.zeros(geometry.sites)
        for term in terms:
            sizes = np.abs(term.strengths(self.sample, np.ones((1, 1)))).max(axis=0)
            ends = (geometry.bonds.first, geometry.bonds.second)
            by_site += sum(np.bincount(end, sizes, geometry.sites) for end in ends) if term.on_bonds else sizes
        return float(by_site.max())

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

    @cached_property
    def _source(self) -> str:
        return chains_source(self.seed, self.model, self.disorder, self.betas, self.job, self.samples.start)

    def key(self, stream: RandomStream, step: int = 0) -> Key:
        return stream_key(self._source, stream, step)
