"""Wavevectors on a finite lattice: along a periodic axis of L cells, only multiples of 1/L fit."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import islice, product

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model.modes.peaks import BUDGET, MAX_MODES, Peaks, distinct
from spinsweep.model.modes.spectrum import Spectrum
from spinsweep.model.modes.ties import slack, tied

MISFIT = 0.05  # a wave fits if it is this share of a turn from closing on itself
MAX_CANDIDATES = 4096


def fits(components: Floats, lengths: Integers) -> Array:
    """A spiral that is far longer than the lattice does not fit, although it hardly turns."""
    turns = np.abs(components - np.rint(components)) * lengths
    return np.asarray((np.abs(turns - np.rint(turns)) <= MISFIT) & ((turns == 0) | (turns > 0.5)))


def best_that_fit(spectrum: Spectrum, peaks: Peaks, shape: Integers, periodic: Array) -> Floats:
    """The allowed wavevectors with the top eigenvalue, sought around every maximum."""
    if not fits(peaks.best, shape)[:, periodic].all():
        most = int(np.clip(BUDGET / spectrum.cost, 2**spectrum.axes, MAX_CANDIDATES))
        candidates = np.array(list(islice(dict.fromkeys(_around(peaks, shape, periodic)), most)))
        values = spectrum.top_values(candidates)
        order = np.argsort(-values, kind="stable")[: 4 * MAX_MODES + 4]
        lowest = values.max() - slack(spectrum, candidates[order[0]])
        return tied(spectrum, distinct(candidates[order[values[order] >= lowest]], 1e-9))
    return distinct(np.where(periodic, np.rint(peaks.best * shape) % shape / shape, peaks.best), 1e-9)


def _around(peaks: Peaks, shape: Integers, periodic: Array) -> list[tuple[float, ...]]:
    """First the corners of the box around each maximum, then a wider box, since the axes may be skewed."""
    maxima = np.concatenate([peaks.best, peaks.others[:8]])
    around: list[tuple[float, ...]] = []
    for shifts in [(0, 1), (-1, 0, 1, 2)] if len(shape) <= 3 else [(0, 1)]:
        for wavevector in maxima.tolist():
            choices = [
                [(math.floor(q * length + 1e-9) + shift) % length / length for shift in shifts] if is_periodic else [q]
                for q, length, is_periodic in zip(wavevector, shape.tolist(), periodic, strict=True)
            ]
            around += product(*choices)
    return around


def sizes_that_fit(wavevectors: Floats, shape: Integers, periodic: Array) -> str:
    """In words: one phrase if every periodic axis needs the same, and else one for each axis that needs any."""
    axes = np.flatnonzero(periodic).tolist()
    length = int(shape[axes][~fits(wavevectors, shape)[:, axes].all(axis=0)].max())
    phrases = {axis: _lengths(wavevectors[:, axis], length) for axis in axes if wavevectors[:, axis].any()}
    if len(phrases) == len(axes) and len(set(phrases.values())) == 1:
        return phrases[axes[0]]
    return "; ".join(f"along axis {axis + 1}, {phrase}" for axis, phrase in phrases.items())


def _lengths(components: Floats, length: int) -> str:
    fractions = [Fraction(q).limit_denominator(12) for q in components.tolist()]
    if np.allclose(np.array(fractions, float), components, rtol=0, atol=1e-12):
        period = math.lcm(*(fraction.denominator for fraction in fractions))
        below = max(length // period, 1) * period
        return f"multiples of {period}, such as {_listed([below, below + period])}"
    lengths = np.arange(2, 2 * length + 4000)
    is_fitting = fits(components[:, None], lengths).all(axis=0)
    misfits = np.abs((components[:, None] * lengths + 0.5) % 1 - 0.5).max(axis=0)
    # Around a long spiral's pitch many lengths fit, and only the best of them is named.
    is_best = (misfits <= np.roll(misfits, 1)) & (misfits <= np.roll(misfits, -1))
    good = lengths[is_fitting & is_best]
    if not len(good):
        return f"none below {lengths[-1]:,}, so use open boundaries"
    return _listed(sorted(good[np.argsort(np.abs(good - length), kind="stable")[:3]].tolist()))


def _listed(lengths: Sequence[int]) -> str:
    *most, last = map(str, lengths)
    return f"{', '.join(most)} or {last}" if most else last
