"""Integrated autocorrelation times, τ = 1/2 + Σρ in measurements: from a series by FFT, and from bins."""

from dataclasses import dataclass

import numpy as np

from spinsweep.analysis.blocks import SQUARES, equal_blocks, measurements, thermal_variance
from spinsweep.analysis.data import PointData
from spinsweep.arrays import Floats
from spinsweep.observables.sublattices import sum_name

WINDOW = 6  # Σρ stops at the first lag of at least this many τ (Sokal's rule)
BLOCK = 10  # blocks count as independent from this many τ


@dataclass(frozen=True)
class Noise:
    """How the mean of one moment scatters. Each array is (temperature,)."""

    power: Floats  # n times the variance of a mean of n ≫ τ measurements: 2τσ²
    dof: Floats  # the degrees of freedom behind `power`
    length: Floats  # the measurements of each chain in the blocks that gave it
    tau: Floats


def series_tau(series: Floats, centre: Floats) -> tuple[Floats, Floats]:
    """τ and its relative error from (chain, time, ..., observable); the error is infinite if no window fits.

    Observables share the longest of their windows, since a slow mode of one leaves a faint tail in the others.
    """
    chains, times = series.shape[:2]
    waves = np.fft.rfft(np.ascontiguousarray(np.moveaxis(series - centre, 1, -1)), 2 * times)
    power = (waves.real**2 + waves.imag**2).sum(axis=0)
    lags = np.arange(times // 4 + 1).reshape(-1, *[1] * (series.ndim - 2))
    covariance = np.moveaxis(np.fft.irfft(power), -1, 0)[: len(lags)] / (times - lags)
    moving = (np.ptp(series, axis=(0, 1)) > 0) & (covariance[0] > 0)  # a square may underflow
    rho = np.divide(covariance, covariance[0], out=np.zeros_like(covariance), where=moving)
    running = np.maximum(rho.cumsum(axis=0) - 0.5, 0.5)
    fits = lags >= WINDOW * running
    window = fits.argmax(axis=0).max(axis=-1, keepdims=True)
    error = np.sqrt(2 * (2 * window + 1) / (chains * times))
    found = fits.any(axis=0).all(axis=-1, keepdims=True) & moving
    return np.take_along_axis(running, window[None], axis=0)[0], np.where(found, error, np.inf)


def shortfall(tau: Floats, length: Floats | float) -> Floats:
    """The share of 2τσ² that blocks of a finite length show, for an exponential decay; at least a half."""
    share: Floats = np.clip(1 - (tau - 0.25 / tau) / length, 0.5, 1.0)
    return share


def block_scatter(data: PointData, count: int) -> tuple[Floats, int, float]:
    """n·var(block mean), (temperature, moment), for `count` blocks a group; its dof; and the blocks' length.

    Blocks scatter about the mean of all, so replicas that disagree count; with several samples, about their group's.
    """
    means, weights = equal_blocks(data, count)
    axes = (1,) if data.samples > 1 else (0, 1)
    w = weights[..., None, None]
    means = means - means[:1, :1]
    centre = (w * means).sum(axis=axes, keepdims=True) / np.maximum(w.sum(axis=axes, keepdims=True), 1)
    filled = np.count_nonzero(weights)
    dof = int(filled - centre.shape[0])
    return (w * (means - centre) ** 2).sum(axis=(0, 1)) / max(dof, 1), dof, float(data.bin_length.sum() / filled)


def replica_scatter(data: PointData) -> tuple[Floats, int, float] | None:
    """As `block_scatter`, between the replicas of each sample, which a group's bins pool."""
    if data.chain_means is None or data.replicas < 2:
        return None
    length = measurements(data)
    return length * data.chain_means.var(axis=1, ddof=1).mean(axis=0), data.samples * (data.replicas - 1), length


def bin_noise(data: PointData, mean: Floats) -> dict[str, Noise]:
    """The noise of each moment in SQUARES, the link overlap and each sublattice; empty if there is but one block.

    It is read at the shortest blocks that are BLOCK τ long, and beyond which it grows no more than by chance.
    """
    filled = int(np.count_nonzero(data.bin_length, axis=1).max())
    counts = [1 << power for power in range((filled - 1).bit_length(), -1, -1)]
    levels = [level for count in counts if (level := block_scatter(data, count))[1] > 0]
    between = replica_scatter(data)
    noises: dict[str, Noise] = {}
    slowest = np.zeros(len(data.betas))
    sublattices = [sum_name(a) for a in range(len(data.sublattices))]  # each may be far slower than their sum
    sublattices.append("topological_charge")  # as slow, and its square is not measured either
    for name in ("order", "energy", "magnetization", "overlap2", "link_overlap", *sublattices):
        # An overlap belongs to a pair of replicas, so replicas give no independent values of it.
        own = levels if between is None or "overlap" in name else [*levels, between]
        if name not in data.moments or not own:
            continue
        powers = np.array([power[:, data.moments.index(name)] for power, _, _ in own])
        dofs, lengths = np.array([level[1:] for level in own], dtype=float).T[..., None]
        variance = thermal_variance(data, mean, name) if name in SQUARES else np.inf
        if name in sublattices:  # their squares are not measured, so the shortest blocks stand for measurements
            variance = powers[0] / lengths[0] + 1e-100
        tau = np.maximum(powers / (2 * variance), 0.5)
        for _ in range(3):
            tau = np.maximum(powers / (2 * variance) / shortfall(tau, lengths), 0.5)
        powers = powers / shortfall(tau, lengths)
        least = powers * dofs / _rare_chi2(dofs)
        good = (lengths >= BLOCK * np.maximum(tau, slowest)) & (powers >= np.maximum.accumulate(least[::-1])[::-1])
        # Failing that, the longest blocks that are not too few to be believed.
        last = np.maximum(least.argmax(axis=0), np.flatnonzero(dofs[:, 0] >= min(3, dofs.max()))[-1])
        level = np.where(good.any(axis=0), good.argmax(axis=0), last)
        # Few blocks may agree by luck, while the next shorter ones are more precise and can only read low.
        column, shorter = np.arange(len(level)), np.where(dofs[level, 0] < 30, np.maximum(level - 1, 0), level)
        power, tau = (np.maximum(each[level, column], each[shorter, column]) for each in (powers, tau))
        noises[name] = Noise(power, dofs[level, 0], lengths[level, 0], tau)
        if name == "order":
            slowest = noises[name].tau
    return noises


def autocorrelation_times(data: PointData, mean: Floats, noises: dict[str, Noise]) -> tuple[Floats, Floats]:
    """τ of the energy and the order parameter and their errors, (temperature, 2), by the more precise way."""
    names = ("energy", "order")
    if not noises:
        unknown = np.full((len(data.betas), 2), np.nan)
        return unknown, unknown
    tau = np.stack([noises[name].tau for name in names], axis=1)
    dof = np.stack([noises[name].dof for name in names], axis=1)
    relative = np.sqrt(2 / dof)
    # The few chains that have a series do not stand for many samples.
    if data.samples == 1 and data.series.size:
        fine, error = series_tau(data.series, mean[:, [data.moments.index(name) for name in names]])
        sees_all = tau * dof / _rare_chi2(dof) < fine * (1 + 3 * error)  # else it misses a slow mode
        better = (error < relative) & sees_all
        tau, relative = np.where(better, fine, tau), np.where(better, error, relative)
    return tau, tau * relative


def _rare_chi2(dof: Floats | float) -> Floats:
    """What χ² exceeds once in a thousand times."""
    from scipy.special import chdtri  # slow to import, and `check` and `show` come here without needing it

    return np.asarray(chdtri(dof, 1e-3))
