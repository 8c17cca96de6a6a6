"""Disorder samples. One depends on the seed, the geometry and its index alone."""

from dataclasses import dataclass

import numpy as np

from spinsweep.arrays import Array, Floats, ceil_div
from spinsweep.gpu.bernoulli import bernoulli, threshold
from spinsweep.gpu.philox import philox
from spinsweep.model import Disorder, Model, Sample, terms_of
from spinsweep.sampling.numerics.random_streams import Key, RandomStream, stream_key
from spinsweep.study import Point


def disorder_key(seed: int, model: Model, stream: RandomStream) -> Key:
    return stream_key(f"{seed}|{model.geometry.identity}", stream)


def draw_sample(point: Point, index: int) -> Sample:
    sample = draw_samples(point.model, point.disorder, point.seed, range(index, index + 1))
    return Sample({name: table[0] for name, table in sample.drawn.items()}, sample.occupied[0])


def draw_samples(model: Model, disorder: Disorder | None, seed: int, samples: range) -> Sample:
    """Without disorder the leading axis has length 1."""
    draws, disorder, count = _Draws(model, seed, samples), disorder or Disorder(), len(samples) if disorder else 1
    occupied, bonds, drawn = np.ones((count, model.sites), bool), model.geometry.bonds, {}
    if disorder.vacancies:
        occupied = ~draws.chosen("VACANCIES", model.sites, disorder.vacancies)
    for term in terms_of(model):
        if (table := term.draw(disorder, draws)) is not None:
            drawn[term.name] = table * (
                occupied[:, bonds.first] & occupied[:, bonds.second] if term.on_bonds else occupied
            )
    return Sample(drawn, occupied)


@dataclass(frozen=True)
class _Draws:
    model: Model
    seed: int
    samples: range

    def chosen(self, stream: str, items: int, chance: float) -> Array:
        """A Bernoulli draw with four items to a quad and 32 samples to a word."""
        key, index = disorder_key(self.seed, self.model, RandomStream[stream]), np.asarray(self.samples, np.uint32)
        words = np.arange(index[0] // 32, index[-1] // 32 + 1, dtype=np.uint32)
        quads = np.arange(ceil_div(items, 4), dtype=np.uint32)
        drawn = bernoulli(quads, words[:, None], 0, key, threshold(chance)).reshape(len(words), -1)[:, :items]
        return np.asarray((drawn[index // 32 - words[0]] >> (index % 32)[:, None]) & 1, bool)

    def normal(self, stream: str, items: int) -> Floats:
        key, index = disorder_key(self.seed, self.model, RandomStream[stream]), np.asarray(self.samples, np.uint32)
        uniform = (philox(np.arange(ceil_div(items, 4), dtype=np.uint32), index[:, None], 0, 0, key) + 0.5) / 2**32
        radius, angle = np.sqrt(-2 * np.log(uniform[..., :2])), 2 * np.pi * uniform[..., 2:]
        normal = np.concatenate([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)
        # Rounded, so that the last bits of log and cos, which differ between processors, do not show.
        return normal.reshape(len(index), -1)[:, :items].astype(np.float32).astype(np.float64)
