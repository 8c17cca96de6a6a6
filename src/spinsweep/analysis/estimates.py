"""Every observable that applies to a point: for each disorder sample, and with the jackknife's rows."""

from collections.abc import Mapping

import numpy as np

from spinsweep.analysis import jackknife
from spinsweep.analysis.autocorrelation import Noise
from spinsweep.analysis.blocks import squared_mean
from spinsweep.analysis.data import PointData
from spinsweep.arrays import Floats
from spinsweep.observables import OBSERVABLES, observables_of
from spinsweep.observables.base import Averages, Observable


def observables(data: PointData) -> dict[str, Observable]:
    return observables_of(bool(data.site_moments), data.sublattices)


def estimate(
    averages: Averages, among: Mapping[str, Observable] = OBSERVABLES, *, by_sample: bool
) -> dict[str, Floats]:
    """Those that are formed within one sample, or else the others."""
    chosen = (each for each in among.values() if each.by_sample == by_sample and each.moment in averages.moments)
    return {observable.name: observable.value(averages) for observable in chosen}


def sample_values(data: PointData) -> dict[str, Floats]:
    """(sample, temperature) values of the observables that are formed for each sample; empty without disorder."""
    if data.chain_means is None:
        return {}
    chains = dict(zip(data.moments, np.moveaxis(data.chain_means, -1, 0), strict=True))
    averages = _averages(data, {name: means.mean(axis=1) for name, means in chains.items()})
    squares = {name: squared_mean(means) for name, means in chains.items() if f"{name}2" in chains}
    return estimate(averages._replace(squares=squares), observables(data), by_sample=True)


def resampled_values(data: PointData, noises: dict[str, Noise]) -> dict[str, Floats]:
    """The jackknife's rows, (row, temperature), of every observable that applies."""
    known = observables(data)
    if data.samples > 1 and data.chain_means is not None:
        rows = jackknife.over_samples(data.chain_means.mean(axis=1))
        averages = _averages(data, dict(zip(data.moments, np.moveaxis(rows, -1, 0), strict=True)))
        values = {name: jackknife.over_samples(each) for name, each in sample_values(data).items()}
    else:
        averages = _averages(data, jackknife.over_time(data, noises))
        values = estimate(averages, known, by_sample=True)
        for name, each in sample_values(data).items():
            values[name] = values[name] - values[name][0] + each[0]
    for name in filter(lambda name: known[name].is_variance, values):
        values[name] = values[name] - np.minimum(values[name][0], 0.0)  # rounding can take a zero variance below 0
    return values | estimate(averages, known, by_sample=False)


def _averages(data: PointData, moments: Mapping[str, Floats]) -> Averages:
    cells, reciprocal = data.axis_cells or 1, data.axis_reciprocal
    step = reciprocal / np.pi * np.sin(np.pi / cells) if cells > 1 and reciprocal else None
    return Averages(moments, data.betas, data.sites, wave_step=step, volume=data.volume, site_moments=data.site_moments)
