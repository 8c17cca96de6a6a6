"""Sweeps of dense Ising graphs in NumPy, site by site, and their energies. Sums of integers are exact in float64."""

import numpy as np
import scipy  # its parts load on first use

from spinsweep.arrays import Array, Floats, Integers, ceil_div
from spinsweep.gpu.philox import philox
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.host.colours import by_chain
from spinsweep.sampling.numerics import Conditions, RandomStream
from spinsweep.sampling.numerics.dense import EnergyScale, flip_limits

RUN = 128  # sites that share 32 counters


class DenseSweeper:
    """Site 128 r + 32 k + l has word k of the counter (step, chain, 32 r + l, 0)."""

    def __init__(self, chains: Chains, spins: Array) -> None:
        self.chains, self.spins = chains, spins

    def configure(self, conditions: Conditions) -> None:
        chains, dense = self.chains, self.chains.dense
        self.slopes = dense.slopes(conditions.betas)[chains.temperature_of]
        biases = dense.biases(chains.site_fields(conditions.field), conditions.clamped)
        self.whole, self.rest = (by_chain(chains, part) for part in biases)

    def sweep(self, first: int, count: int) -> None:
        chains, key = self.chains, self.chains.key(RandomStream.SWEEP, first)
        spins = _by_sample(chains, self.spins)
        for step in np.arange(first, first + count).astype(np.uint32):
            for start in range(0, chains.model.sites, RUN):
                run = slice(start, min(start + RUN, chains.model.sites))
                old = self.spins[run]
                counters = start // 4 + np.arange(min(32, len(old)))[:, None]
                random = philox(step, np.arange(chains.count), counters, 0, key)
                random = random.transpose(2, 0, 1).reshape(-1, chains.count)[: len(old)]
                limits = flip_limits(chains.update, random, self.slopes, old, self.whole[run], self.rest[run])
                _sweep_run(chains.dense.matrix[: len(spins), run], run, spins, _by_sample(chains, limits))
                old[...] = _by_chain(chains, spins[:, run])


def _sweep_run(rows: Array, run: slice, spins: Floats, limits: Floats) -> None:
    """The other sites' share of the local fields comes from one product of matrices."""
    rows = rows.astype(np.float64)
    own, within = spins[:, run], rows[:, :, run].copy()
    rows[:, :, run] = 0
    outer = rows @ spins
    for k in range(own.shape[1]):
        spin = own[:, k]
        spin[spin * (outer[:, k] + (within[:, k, None] @ own)[:, 0]) <= limits[:, k]] *= -1


def bond_energies(chains: Chains, spins: Array, scale: EnergyScale) -> Floats:
    """Of each chain, in quanta."""
    values, total = _by_sample(chains, spins), np.zeros(chains.count, np.int64)
    for start in range(0, chains.model.sites, RUN):
        run = slice(start, start + RUN)
        products = values[:, run] * (chains.dense.matrix[:, run].astype(np.float64) @ values)
        total += ((_by_chain(chains, products).astype(np.int64) + (1 << scale.shift >> 1)) >> scale.shift).sum(axis=0)
    return np.asarray(-0.5 * scale.factor * total)


def float_energies(chains: Chains, spins: Array, field: float) -> Floats:
    """H in float64 without its offset, from the (chain, site) spins of one sample."""
    bonds, sites, values = chains.model.geometry.bonds, chains.model.sites, spins.astype(np.float64)
    half = scipy.sparse.coo_array((chains.sample.couplings[0], (bonds.first, bonds.second)), (sites, sites)).toarray()
    fields = chains.site_fields(field) * chains.sample.occupied
    return np.asarray(-((values @ half + fields) * values).sum(axis=1))


def complete_link_overlaps(vectors: Floats, partners: Integers) -> Floats:
    """Σ q q' over all pairs is ((Σ q)² - Σ q²)/2, where q is a site's overlap."""
    overlaps = vectors[..., 0] * vectors[:, partners, 0]
    return np.asarray((overlaps.sum(axis=0) ** 2 - np.abs(overlaps).sum(axis=0))[None] / 2)


def _by_sample(chains: Chains, values: Array) -> Floats:
    """From (site, chain) to (sample, site, chain of the sample). A part's last sample is filled up with zeros."""
    each = min(chains.count, chains.replicas * chains.temperatures)
    filled = np.zeros((len(values), each * ceil_div(chains.count, each)))
    filled[:, : chains.count] = values
    return np.ascontiguousarray(filled.reshape(len(values), -1, each).swapaxes(0, 1))


def _by_chain(chains: Chains, values: Floats) -> Floats:
    return values.swapaxes(0, 1).reshape(values.shape[1], -1)[:, : chains.count]
