"""Swendsen-Wang in NumPy."""

import numpy as np
import scipy  # its parts load on first use

from spinsweep.arrays import Array, Integers, ceil_div
from spinsweep.gpu.philox import philox
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.host.colours import by_chain
from spinsweep.sampling.numerics import BoltzmannWeights, Conditions, Key, RandomStream
from spinsweep.updates.swendsen_wang import BONDS, CLUSTERS, FIELDS, MIRRORS, style_of


class ClusterSweeper:
    def __init__(self, chains: Chains, spins: Array) -> None:
        self.chains, self.style, self.spins = chains, style_of(chains.kind), spins
        self.bonds = chains.model.geometry.bonds

    def configure(self, conditions: Conditions) -> None:
        self.rates, terms = BoltzmannWeights(conditions, self.chains.energy_bound), self.chains.sample
        self.couplings = by_chain(self.chains, self.rates.scaled(terms.couplings))
        self.fields = by_chain(self.chains, self.rates.scaled(self.chains.site_fields(conditions.field)))

    def sweep(self, first: int, count: int) -> None:
        key, style, spins = self.chains.key(RandomStream.CLUSTER, first), self.style, self.spins
        for step in np.arange(first, first + count).astype(np.uint32).tolist():
            mirrors = style.mirrors(philox(0, np.arange(self.chains.count), step, MIRRORS, key))
            projections = style.projections(spins, mirrors)
            gaps = self.couplings * style.bond_gaps(projections[self.bonds.first], projections[self.bonds.second])
            roots = self._roots(self._holds(gaps, step, BONDS, key))
            pinned = np.zeros(roots.size, bool)
            if self.fields.any():
                gaps = self.fields * style.field_gaps(projections, mirrors)
                pinned[roots[self._holds(gaps, step, FIELDS, key)]] = True
            random = self._random(len(spins), step, CLUSTERS, key).ravel()
            spins[...] = style.renewed(spins, mirrors, random[roots], pinned[roots])

    def _random(self, items: int, step: int, block: int, key: Key) -> Array:
        words = np.arange(ceil_div(self.chains.count, 4))
        random = philox(np.arange(items)[:, None], words, step, block, key)
        return random.reshape(items, 4 * len(words))[:, : self.chains.count]

    def _holds(self, gaps: Array, step: int, block: int, key: Key) -> Array:
        weights = self.rates.weights(gaps.astype(np.int32), self.chains.temperature_of)
        return np.asarray(self._random(len(gaps), step, block, key) // 2 >= weights)

    def _roots(self, held: Array) -> Integers:
        """For each (site, chain), the flat index of its cluster's smallest site."""
        sites, count = self.spins.shape[:2]
        bond, chain = np.nonzero(held)
        ends = tuple(side[bond].astype(np.int64) * count + chain for side in (self.bonds.first, self.bonds.second))
        graph = scipy.sparse.coo_array((np.ones(len(bond)), ends), (sites * count,) * 2)
        clusters, labels = scipy.sparse.csgraph.connected_components(graph, directed=False)
        smallest = np.full(clusters, sites * count)
        np.minimum.at(smallest, labels, np.arange(sites * count))
        return np.asarray(smallest[labels].reshape(sites, count))
