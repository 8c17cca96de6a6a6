"""The readings of a `MeasurementSpec` in NumPy. Those of two-state spins are exact, as is any discrete energy."""

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.observables.base import Snapshot
from spinsweep.observables.sums import WEIGHT_BITS
from spinsweep.sampling.host.colours import by_chain
from spinsweep.sampling.measurement.spec import MeasurementSpec


class Readings:
    """Each method gives (reading, chain) for each sum, from (site, chain) spins."""

    def __init__(self, spec: MeasurementSpec) -> None:
        self.kind, self.spec, chains = spec.chains.kind, spec, spec.chains
        self.occupied, self.couplings = (
            by_chain(chains, chains.sample.occupied),
            by_chain(chains, chains.sample.couplings),
        )
        self.terms = [(term, by_chain(chains, strengths).astype(np.float64)) for term, strengths in spec.terms()]
        self.weights = spec.site_weights(spec.waves + spec.overlap_waves) / 2**WEIGHT_BITS
        ladders = np.arange(chains.count).reshape(len(chains.samples), chains.replicas, -1)
        self.partners = np.roll(ladders, -1, axis=1).ravel()

    def energy(self, spins: Array) -> Integers:
        return self._scaled("energy", sum(_dot(strengths, term.energies(spins)) for term, strengths in self.terms))

    def all(self, spins: Array) -> dict[str, Integers]:
        spec, kind = self.spec, self.kind
        vectors = kind.vectors(spins) * self.occupied[..., None].astype(np.float64)
        sums = {"magnetization": (kind.magnetization(spins) * self.occupied).sum(axis=0, dtype=np.float64)[None]}
        sums |= _grouped(
            [wave.sum for wave in spec.waves[1:]], np.tensordot(self.weights[1 : len(spec.waves)], vectors, 1)
        )
        if spec.overlap_waves:
            own, other = vectors.transpose(1, 2, 0), vectors[:, self.partners].swapaxes(0, 1)
            overlaps = np.array([(own * weights) @ other for weights in self.weights[len(spec.waves) :]])
            sums |= _grouped([wave.sum for wave in spec.overlap_waves], overlaps.reshape(*overlaps.shape[:2], -1))
        for family in filter(lambda family: family.rows, spec.families):
            snapshot = Snapshot(spins, vectors, self.couplings, self.partners, self.occupied)
            sums |= _grouped(family.rows, family.read(snapshot)[..., None])
        return {"energy": self.energy(spins)[None]} | {name: self._scaled(name, sums[name]) for name in sums}

    def _scaled(self, name: str, sums: Array | int) -> Integers:
        return np.asarray(np.floor(np.ldexp(sums, self.spec.sums[name].bits)), np.int64)


def _dot(terms: Array, values: Array) -> Array:
    return np.asarray(np.einsum("ic,ic->c", np.broadcast_to(terms, values.shape), values), np.float64)


def _grouped(rows: list[str], sums: Array) -> dict[str, Array]:
    """From (row, chain, component)."""
    names = np.array(rows)
    return {str(name): sums[names == name].swapaxes(1, 2).reshape(-1, sums.shape[1]) for name in set(names)}
