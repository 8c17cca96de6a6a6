"""Bins merged into longer blocks, and the thermal variance that their scatter is compared with."""

import numpy as np

from spinsweep.analysis.data import PointData
from spinsweep.arrays import Floats
from spinsweep.observables.order import ROUNDING

SQUARES = {"energy": "energy2", "order": "order2", "magnetization": "magnetization2", "overlap2": "overlap4"}


def measurements(data: PointData) -> float:
    """The measurements of each chain, averaged over chains."""
    return float(np.average(data.bin_length.sum(axis=1), weights=data.group_chains))


def grand_mean(data: PointData) -> Floats:
    """(temperature, moment). Taken about the first bin, so that a constant comes back exactly."""
    weights = data.bin_length * data.group_chains[:, None]
    mean: Floats = data.bins[0, 0] + np.tensordot(weights / weights.sum(), data.bins - data.bins[0, 0], 2)
    return mean


def block_means(data: PointData, edges: Floats) -> tuple[Floats, Floats]:
    """Cut each group's run at `edges`, given as shares of its length.

    Returns the means, (group, block, temperature, moment), and the measurements that each holds over all its
    chains, (group, block). A block that no bin falls in has weight 0.
    """
    length = data.bin_length
    middle = (length.cumsum(axis=1) - length / 2) / np.maximum(length.sum(axis=1, keepdims=True), 1)
    inside = (middle[:, None] >= edges[:-1, None]) & (middle[:, None] < edges[1:, None])
    shares = inside * (length * data.group_chains[:, None])[:, None].astype(float)
    weights = shares.sum(axis=2)
    origin = data.bins[0, 0]
    means = (shares / np.maximum(weights, 1)[..., None]) @ (data.bins - origin).reshape(*length.shape, -1)
    return means.reshape(*weights.shape, *origin.shape) + origin, weights


def equal_blocks(data: PointData, count: int) -> tuple[Floats, Floats]:
    """`block_means` for `count` equal blocks in each group."""
    return block_means(data, np.linspace(0.0, 1.0, count + 1))


def squared_mean(chains: Floats) -> Floats:
    """⟨x⟩² from (sample, replica, ...) chain means: products of different replicas carry no bias."""
    replicas = chains.shape[1]
    square: Floats = chains.mean(axis=1) ** 2
    return square - chains.var(axis=1, ddof=1) / replicas if replicas > 1 else square


def thermal_variance(data: PointData, mean: Floats, name: str) -> Floats:
    """The variance of one measurement of a moment in SQUARES within a sample, kept above rounding noise."""
    first, second = data.moments.index(name), data.moments.index(SQUARES[name])
    if data.samples > 1 and data.chain_means is not None:
        square = squared_mean(data.chain_means[..., first]).mean(axis=0)
    else:
        square = mean[:, first] ** 2
    variance: Floats = np.maximum(mean[:, second] - square, ROUNDING**2 * np.abs(mean[:, second]) + 1e-100)
    return variance
