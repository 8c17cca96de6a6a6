"""One jackknife for any function of means.

A resampled quantity is an array whose row 0 comes from all the data and whose other rows each leave one block
out. Rows are scaled so that their squared distances from row 0 add up to the variance. A function of resampled
quantities is therefore resampled too, and rows from independent runs can be stacked.
"""

from collections.abc import Sequence

import numpy as np

from spinsweep.analysis.autocorrelation import Noise, shortfall
from spinsweep.analysis.blocks import equal_blocks, measurements
from spinsweep.analysis.data import PointData
from spinsweep.arrays import Floats, ceil_div
from spinsweep.observables import MOMENTS

TIME_BLOCKS = 64
FEWEST_BLOCKS = 16
SAMPLE_BLOCKS = 256


def resample(means: Floats, weights: Floats) -> Floats:
    """The rows for the weighted mean of independent blocks, which lie along the first axis."""
    means, weights = means[weights > 0], weights[weights > 0]
    shares = (weights / weights.sum()).reshape(-1, *[1] * (means.ndim - 1))
    mean: Floats = means[0] + (shares * (means - means[0])).sum(axis=0)
    if len(means) == 1:
        return mean[None]
    return np.concatenate([mean[None], mean - shares / np.sqrt(1 - shares) * (means - mean)])


def error(rows: Floats) -> Floats:
    """The standard error of row 0; NaN if there was only one block."""
    if len(rows) == 1:
        return np.full(rows.shape[1:], np.nan)
    spread: Floats = np.sqrt(((rows[1:] - rows[0]) ** 2).sum(axis=0))
    return spread


def stack(independent: Sequence[Floats]) -> list[Floats]:
    """Put independent quantities on common rows, each of which resamples only one of them."""
    total = 1 + sum(len(rows) - 1 for rows in independent)
    stacked, start = [], 1
    for rows in independent:
        stacked.append(np.repeat(rows[:1], total, axis=0))
        stacked[-1][start : start + len(rows) - 1] = rows[1:]
        start += len(rows) - 1
    return stacked


def over_samples(values: Floats) -> Floats:
    """The rows for the mean of (sample, ...) values."""
    starts = np.linspace(0, len(values), min(len(values), SAMPLE_BLOCKS) + 1).astype(int)
    counts = np.diff(starts).astype(float)
    return resample((np.add.reduceat(values, starts[:-1]).T / counts).T, counts)


def over_time(data: PointData, noises: dict[str, Noise]) -> dict[str, Floats]:
    """The rows, (row, temperature), of each moment of a point with one sample.

    All temperatures share their blocks, which keeps the correlation that tempering brings. Where a block is not
    long enough for a temperature, its rows are spread to the variance that longer blocks show.
    """
    groups, length = len(data.bins), measurements(data)
    needed = max((float(noises[name].length.max()) for name in ("energy", "order") if name in noises), default=0.0)
    count = 1 << (ceil_div(TIME_BLOCKS, groups) - 1).bit_length()
    while count > 1 and groups * count >= 2 * FEWEST_BLOCKS and length / count < 0.99 * needed:
        count //= 2
    means, weights = equal_blocks(data, count)
    rows = resample(means.reshape(-1, *means.shape[2:]), weights.ravel())
    moments = dict(zip(data.moments, np.moveaxis(rows, -1, 0), strict=True))
    block = float(data.bin_length.sum() / np.count_nonzero(weights))

    spreads = {}
    for name, noise in noises.items():
        whole = shortfall(noise.tau, length)
        seen = error(moments[name]) ** 2 * weights.sum()
        measured = np.divide(noise.power * whole, seen, out=np.ones_like(seen), where=seen > 1e-12 * noise.power)
        spreads[name] = np.sqrt(np.where(noise.length > 1.01 * block, measured, whole / shortfall(noise.tau, block)))
    student = 1 + 0.5 / max(len(rows) - 2, 1)  # so that a bar from few blocks still covers 68%
    spread = {name: spreads.get(MOMENTS[name].leader if name in MOMENTS else name, 1.0) for name in moments}
    return {name: own[0] + (own - own[0]) * student * spread[name] for name, own in moments.items()}
