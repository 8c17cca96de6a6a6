"""PointData made from given measurements, and processes whose statistics are known exactly."""

import dataclasses
import functools

import numpy as np
from scipy.signal import lfilter

from spinsweep.analysis.data import Histograms, PointData


def ar1(rng, tau, shape):
    """Stationary AR(1) series of unit variance along axis 1, with integrated time `tau` = 1/2 + Σρ."""
    rho = (2 * tau - 1) / (2 * tau + 1)
    noise = rng.standard_normal(shape)
    noise[:, 1:] *= np.sqrt(1 - rho**2)
    return lfilter([1.0], [1.0, -rho], noise, axis=1)


def point_data(energy, magnetization, betas, *, sites=16, groups=None, samples=1, cells=None, extra=None, **changes):
    """Bin (chain, time, temperature) measurements as the sampler does. `cells` asks for histograms."""
    chains, times, count = energy.shape
    m = magnetization
    moments = {"energy": energy, "energy2": energy**2, "magnetization": m, "magnetization2": m**2}
    moments |= {"order": abs(m), "order2": m**2, "order4": (m**2) ** 2} | (extra or {})
    table = np.stack(list(moments.values()), axis=-1)
    groups = groups or min(samples if samples > 1 else chains, 16)
    starts = np.arange(0, times, 1 << max(0, (times - 1).bit_length() - 6))
    lengths = np.diff(np.r_[starts, times])
    pooled = table.reshape(groups, -1, *table.shape[1:]).mean(axis=1)
    bins, bin_length = np.zeros((groups, 64, count, len(moments))), np.zeros((groups, 64), dtype=np.int64)
    bins[:, : len(starts)] = np.add.reduceat(pooled, starts, axis=1) / lengths[:, None, None]
    bin_length[:, : len(starts)] = lengths
    data = PointData(
        sites=sites,
        betas=np.asarray(betas, dtype=float),
        measure_every=1,
        samples=samples,
        replicas=chains // samples,
        moments=tuple(moments),
        bins=bins,
        bin_length=bin_length,
        group_chains=np.full(groups, chains // groups),
        series=np.stack([energy, abs(m)], axis=-1)[:8, -1024:],
        chain_means=table.mean(axis=1).reshape(samples, -1, count, len(moments)) if samples > 1 else None,
        histograms=_histograms(energy, abs(m), cells) if cells else None,
        overlap_histogram=None,
        acceptance=np.full(count, 0.5),
        swap_rate=None,
        round_trips=None,
        min_energy=sites * energy.min(axis=(0, 1)),
        sample_min_energy=sites * energy.reshape(samples, -1).min(axis=1),
        axis_cells=None,
        axis_reciprocal=None,
        volume=None,
        link_variance=None,
        free_entropy=np.log(2),
    )
    return dataclasses.replace(data, **changes)


def _histograms(energy, order, cells):
    start = energy.min(axis=(0, 1))
    width = np.maximum(np.ptp(energy, axis=(0, 1)), 1e-9) * 1.001 / cells
    sums = np.zeros((8, energy.shape[2], cells, 6))
    for block, t in np.ndindex(sums.shape[:2]):
        e, m = (np.array_split(x[..., t].ravel(), 8)[block] for x in (energy, order))
        cell = ((e - start[t]) / width[t]).astype(int)
        for k, x in enumerate((None, e, e**2, m, m**2, m**4)):
            sums[block, t, :, k] = np.bincount(cell, x, cells)
    return Histograms(start, width, sums)


@functools.cache
def torus_levels(side):
    """The (energy per site, magnetization per site, count) of the Ising states of a small square torus."""
    n = side * side
    spins = (1 - 2 * (np.arange(1 << n)[:, None] >> np.arange(n) & 1)).reshape(-1, side, side)
    energy = -(spins * (np.roll(spins, 1, 1) + np.roll(spins, 1, 2))).sum(axis=(1, 2))
    levels, counts = np.unique(np.stack([energy, spins.sum(axis=(1, 2))], axis=1), axis=0, return_counts=True)
    return levels[:, 0] / n, levels[:, 1] / n, counts


def torus_draws(rng, side, betas, chains, times, tau=0.5):
    """Exact draws of (energy, magnetization), each kept for a random time so that every observable has that τ."""
    energy, m, counts = torus_levels(side)
    weights = counts * np.exp(-np.outer(betas, energy + 2) * side**2)
    level = np.stack([rng.choice(len(w), (chains, times), p=w / w.sum()) for w in weights], axis=-1)
    fresh = rng.random(level.shape) >= (2 * tau - 1) / (2 * tau + 1)
    level = np.take_along_axis(level, np.maximum.accumulate(fresh * np.arange(times)[:, None], axis=1), axis=1)
    return energy[level], m[level]


def scaling_data(rng, size, betas, *, beta_c, nu, noise, correction=0.0, omega=0.83, shared=0.0, groups=32):
    """A size that obeys scaling with β/ν = 0.5 and γ/ν = 2, with a relative error `noise` on m².

    `correction` · L^-ω shifts the ratios; `shared` is the part of the variance that all temperatures have in common.
    """
    betas = np.sort(betas)[::-1]
    t = betas / beta_c - 1
    own, common = (rng.standard_normal((3, groups, 2, count)) for count in (len(betas), 1))
    kicks = noise * np.sqrt(2 * groups) * (np.sqrt(1 - shared) * own + np.sqrt(shared) * common)
    x = 0.8 * t * (1 - 0.5 * t) * size ** (1 / nu) + correction * size**-omega
    rise = np.arcsinh(x) + 0.1 * np.tanh(x) ** 2
    m2 = np.exp(rise) / size
    order = np.sqrt(m2 / (1 + 0.2 * np.exp(-np.tanh(x))))
    excess = 2 / (1 + 2.3 * np.exp(1.5 * rise)) * (1 + kicks[0] + 0.5 * kicks[1])  # m⁴/m²² - 1
    moments = {"energy": -1 + 0.01 * kicks[2], "energy2": 1.01 - 0.02 * kicks[2], "order": order * (1 + kicks[0] / 2)}
    moments |= {"order2": m2 * (1 + kicks[0]), "order4": m2**2 * (1 + excess + 2 * kicks[0])}
    moments["wave2"] = m2 / (1 + (2 * size * np.sin(np.pi / size) * 0.64 * np.exp(rise)) ** 2) * (1 - kicks[0] / 2)
    blank = np.zeros((groups, 2, len(betas)))
    return point_data(
        blank,
        blank,
        betas,
        sites=size**3,
        groups=groups,
        moments=tuple(moments),
        bins=np.stack(list(moments.values()), axis=-1),
        bin_length=np.full((groups, 2), 10**6),
        series=np.empty((0, 0, len(betas), 2)),
        axis_cells=size,
        axis_reciprocal=2 * np.pi,
    )
