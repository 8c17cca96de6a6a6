"""The readings of `gauge.Gauge` in NumPy. They are exact for two-state spins, and so is any discrete energy."""

import numpy as np

from spinsweep.sampling.arrays import Array, Integers
from spinsweep.sampling.gauge import WEIGHT_BITS, Gauge, Wave
from spinsweep.sampling.kinds.base import Kind


class Readings:
    """Each method gives (reading, chain) for each group, from (site, chain) spins."""

    def __init__(self, kind: Kind, gauge: Gauge) -> None:
        self.kind, self.gauge, chains = kind, gauge, kind.chains
        terms, rows = chains.terms, chains.sample_of if len(chains.samples) > 1 else slice(None)
        self.bonds = gauge.model.geometry.bonds
        self.occupied = terms.occupied[rows].T
        self.couplings = gauge.quantised(terms.couplings)[rows].T.astype(np.float64)
        self.fields = gauge.quantised(terms.fields + gauge.model.field * terms.occupied)[rows].T.astype(np.float64)
        self.anisotropy = gauge.quantised(gauge.model.anisotropy) * self.occupied
        self.weights = gauge.site_weights(gauge.waves + gauge.overlap_waves) / 2**WEIGHT_BITS
        ladders = np.arange(chains.count).reshape(len(chains.samples), chains.replicas, -1)
        self.partners = np.roll(ladders, -1, axis=1).ravel()

    def energy(self, spins: Array) -> Integers:
        kind = self.kind
        total = _dot(self.couplings, kind.pair(spins[self.bonds.first], spins[self.bonds.second]))
        total += _dot(self.fields, kind.along(spins))
        if (anisotropy := kind.anisotropy(spins)) is not None:
            total -= _dot(self.anisotropy, anisotropy)
        return self._scaled("energy", -total)

    def all(self, spins: Array) -> dict[str, Integers]:
        gauge, kind = self.gauge, self.kind
        vectors = kind.vectors(spins) * self.occupied[..., None].astype(np.float64)
        sums = {"magnetization": (kind.magnetization(spins) * self.occupied).sum(axis=0, dtype=np.float64)[None]}
        sums |= _grouped(gauge.waves[1:], np.tensordot(self.weights[1 : len(gauge.waves)], vectors, 1))
        if gauge.overlap_waves:
            own, other = vectors.transpose(1, 2, 0), vectors[:, self.partners].swapaxes(0, 1)
            overlaps = np.array([(own * weights) @ other for weights in self.weights[len(gauge.waves) :]])
            sums |= _grouped(gauge.overlap_waves, overlaps.reshape(*overlaps.shape[:2], -1))
            dots = (vectors[self.bonds.first] * vectors[self.bonds.second]).sum(axis=-1)
            sums["link"] = (dots * dots[:, self.partners]).sum(axis=0)[None]
        sums |= kind.further_sums(spins, gauge)
        return {"energy": self.energy(spins)[None]} | {name: self._scaled(name, sums[name]) for name in sums}

    def _scaled(self, group: str, sums: Array) -> Integers:
        return np.asarray(np.floor(np.ldexp(sums, self.gauge.groups[group].bits)), np.int64)


def _dot(terms: Array, values: Array) -> Array:
    return np.asarray(np.einsum("ic,ic->c", np.broadcast_to(terms, values.shape), values), np.float64)


def _grouped(waves: list[Wave], sums: Array) -> dict[str, Array]:
    """From (wave, chain, component)."""
    names = np.array([wave.group for wave in waves])
    return {str(name): sums[names == name].swapaxes(1, 2).reshape(-1, sums.shape[1]) for name in set(names)}
