"""Disorder samples. One depends on the seed, the geometry and its index alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spinsweep.arrays import Floats
from spinsweep.gpu.bernoulli import bernoulli, threshold
from spinsweep.gpu.philox import philox
from spinsweep.model.disorder import Disorder
from spinsweep.model.hamiltonian import Model
from spinsweep.sampling.numerics.random_streams import Key, RandomStream, stream_key
from spinsweep.study.points import Point


@dataclass(frozen=True)
class Sample:
    """The terms of H, zero where a site is empty. From `draw_samples`, each has a leading axis of samples."""

    couplings: Floats
    fields: Floats
    occupied: NDArray[np.bool_]


def disorder_key(seed: int, model: Model, stream: RandomStream) -> Key:
    return stream_key(f"{seed}|{model.geometry.identity}", stream)


def draw_sample(point: Point, index: int) -> Sample:
    drawn = draw_samples(point.model, point.disorder, point.seed, range(index, index + 1))
    return Sample(drawn.couplings[0], drawn.fields[0], drawn.occupied[0])


def draw_samples(model: Model, disorder: Disorder | None, seed: int, samples: range) -> Sample:
    """Without disorder the leading axis has length 1."""
    if disorder is None:
        return Sample(model.couplings[None], model.fields[None], np.ones((1, model.sites), bool))
    bonds = model.geometry.bonds
    couplings = np.tile(model.couplings, (len(samples), 1))
    fields = np.tile(model.fields, (len(samples), 1))
    if disorder.bonds == "bimodal":
        couplings[
            _chosen(disorder_key(seed, model, RandomStream.BOND_SIGNS), samples, couplings.shape[1], disorder.p)
        ] *= -1
    elif disorder.bonds == "gaussian":
        couplings *= _normal(disorder_key(seed, model, RandomStream.BOND_STRENGTHS), samples, couplings.shape[1])
        couplings += disorder.mean * bonds.weight
    if disorder.random_field:
        fields += disorder.random_field * _normal(disorder_key(seed, model, RandomStream.FIELDS), samples, model.sites)
    occupied = np.ones(fields.shape, bool)
    if disorder.vacancies:
        occupied = ~_chosen(disorder_key(seed, model, RandomStream.VACANCIES), samples, model.sites, disorder.vacancies)
        couplings *= occupied[:, bonds.first] & occupied[:, bonds.second]
        fields *= occupied
    return Sample(couplings, fields, occupied)


def _chosen(key: Key, samples: range, count: int, probability: float) -> NDArray[np.bool_]:
    """(sample, item): a Bernoulli draw with four items to a quad and 32 samples to a word."""
    index = np.asarray(samples, np.uint32)
    words = np.arange(samples[0] // 32, samples[-1] // 32 + 1, dtype=np.uint32)
    quads = np.arange(-(-count // 4), dtype=np.uint32)
    drawn = bernoulli(quads, words[:, None], 0, key, threshold(probability)).reshape(len(words), -1)[:, :count]
    return np.asarray((drawn[index // 32 - words[0]] >> (index % 32)[:, None]) & 1, bool)


def _normal(key: Key, samples: range, count: int) -> Floats:
    quads = np.arange(-(-count // 4), dtype=np.uint32)
    uniform = (philox(quads, np.asarray(samples, np.uint32)[:, None], 0, 0, key) + 0.5) / 2**32
    radius, angle = np.sqrt(-2 * np.log(uniform[..., :2])), 2 * np.pi * uniform[..., 2:]
    normal = np.concatenate([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)
    # Rounded, so that the last bits of log and cos, which differ between processors, do not show.
    return normal.reshape(len(samples), -1)[:, :count].astype(np.float32).astype(np.float64)
