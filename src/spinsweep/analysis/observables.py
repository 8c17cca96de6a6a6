"""Each observable as a function of moments."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from spinsweep.analysis import jackknife
from spinsweep.analysis.autocorrelation import Noise
from spinsweep.analysis.blocks import ROUNDING, squared_mean
from spinsweep.analysis.data import Floats, PointData

MEANS = {
    "energy": "energy",
    "magnetization": "magnetization",
    "order_parameter": "order",
    "m2": "order2",
    "m4": "order4",
    "overlap2": "overlap2",
    "overlap4": "overlap4",
    "link_overlap": "link_overlap",
}
# The moment, and the power of β that multiplies N times its variance.
RESPONSES = {
    "specific_heat": ("energy", 2),
    "uniform_susceptibility": ("magnetization", 1),
    "susceptibility": ("order", 1),
}
BINDERS = {"binder": ("order2", "order4"), "overlap_binder": ("overlap2", "overlap4")}
LENGTHS = {"correlation_length": ("order2", "wave2"), "overlap_correlation_length": ("overlap2", "overlap_wave2")}


def thermal_values(
    moments: Mapping[str, Floats], betas: Floats, sites: int, squares: Mapping[str, Floats] | None = None
) -> dict[str, Floats]:
    """The observables that are formed within one sample. `squares` may give better estimates of ⟨x⟩²."""
    values = {name: moments[moment] for name, moment in MEANS.items() if moment in moments}
    for name, (moment, power) in RESPONSES.items():
        if moment in moments:
            square = squares[moment] if squares else moments[moment] ** 2
            values[name] = betas**power * sites * (moments[moment + "2"] - square)
    return values


def binder(second: Floats, fourth: Floats) -> Floats:
    return 1 - _ratio(fourth, 3 * second**2, second > ROUNDING**2)


def sample_values(data: PointData) -> dict[str, Floats]:
    """(sample, temperature) values of the observables that are formed for each sample; empty without disorder."""
    if data.chain_means is None:
        return {}
    chains = dict(zip(data.moments, np.moveaxis(data.chain_means, -1, 0), strict=True))
    moments = {name: means.mean(axis=1) for name, means in chains.items()}
    squares = {moment: squared_mean(chains[moment]) for moment, _ in RESPONSES.values() if moment in chains}
    return thermal_values(moments, data.betas, data.sites, squares) | _helicity(data, moments)


def resampled_values(data: PointData, noises: dict[str, Noise]) -> dict[str, Floats]:
    """The jackknife's rows, (row, temperature), of every observable that applies."""
    if data.samples > 1 and data.chain_means is not None:
        rows = jackknife.over_samples(data.chain_means.mean(axis=1))
        moments = dict(zip(data.moments, np.moveaxis(rows, -1, 0), strict=True))
        values = {name: jackknife.over_samples(each) for name, each in sample_values(data).items()}
    else:
        moments = jackknife.over_time(data, noises)
        values = thermal_values(moments, data.betas, data.sites) | _helicity(data, moments)
        for name, each in sample_values(data).items():
            values[name] = values[name] - values[name][0] + each[0]
    for name in RESPONSES.keys() & values.keys():
        values[name] = values[name] - np.minimum(values[name][0], 0.0)  # rounding can take a zero variance below 0
    for name, (second, fourth) in BINDERS.items():
        if second in moments:
            values[name] = binder(moments[second], moments[fourth])
    for name, (peak, beside) in LENGTHS.items():
        if beside in moments and data.axis_cells and data.axis_cells > 1 and data.axis_reciprocal:
            scale = data.axis_reciprocal / np.pi * np.sin(np.pi / data.axis_cells)
            ratio = _ratio(moments[peak], moments[beside], moments[beside][0] > ROUNDING**2 * moments[peak][0])
            values[name] = _root(ratio - 1) / scale
        elif peak in moments:
            values[name] = np.full_like(moments[peak], np.nan)
    return values


def _helicity(data: PointData, moments: Mapping[str, Floats]) -> dict[str, Floats]:
    if "twist_cos" not in moments or not data.volume:
        return {}
    stiffness = moments["twist_cos"] - data.betas * data.sites * moments["twist_sin2"]
    return {"helicity": stiffness * data.sites / data.volume}


def _ratio(top: Floats, bottom: Floats, defined: NDArray[np.bool_]) -> Floats:
    quotient: Floats = np.divide(top, bottom, out=np.full_like(top, np.nan), where=defined & (bottom != 0))
    return quotient


def _root(rows: Floats) -> Floats:
    """The square root of a quantity that noise may take below zero: there it is 0, with the error's root."""
    value, error = rows[0], np.nan_to_num(jackknife.error(rows))
    slope = 0.5 / np.sqrt(np.maximum(value, error / 4 + 1e-300))
    return np.where(value >= -4 * error, np.sqrt(np.maximum(value, 0)) + (rows - value) * slope, np.nan)
