"""The search of the Brillouin zone for the maxima of J(q): a grid, then Newton's method from its best points."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model.modes.spectrum import SMALL, Spectrum, is_own_reverse
from spinsweep.model.modes.ties import NOISE, slack, tied

MAX_MODES = 24
BUDGET = 0.8  # in the seconds of Spectrum.cost, for the grid and again for the climbs
STEP_COST = 2  # a step of a climb, in points of the grid
MAX_POINTS = 2**16
MAX_STARTS = 64
MAX_STEPS = 60
SAME = 2e-4  # maxima closer than this along every axis are one
_GRIDS = (1, 2, 4, 6, 12, 24, 48, 96, 192, 384)  # from 12 on they hold the halves, thirds and quarters


class Peaks(NamedTuple):
    top: float
    best: Floats  # the wavevectors that reach it within noise, one of each q and -q
    others: Floats  # lower maxima, from the highest down
    is_flat: bool


def find_peaks(spectrum: Spectrum) -> Peaks:
    counts = _grid_counts(spectrum)
    grid, values, is_local_top = _scan(spectrum, counts)
    most = int(np.clip(BUDGET / (5 * STEP_COST * spectrum.cost), 2, MAX_STARTS))
    depths = values.max() - values
    highest = np.argsort(np.round(depths / (100 * spectrum.rounding)), kind="stable")  # equal ones keep their order
    local_tops = highest[is_local_top[highest]][:MAX_STARTS]
    shallow = max(0.2 * depths.max(), 100 * spectrum.rounding)  # in a flat band every depth is rounding
    promising = local_tops[depths[local_tops] <= shallow][: (most + 1) // 2]
    found, heights = _climb(spectrum, grid[promising], counts)
    leader = found[heights.argmax()]
    level = grid[highest[values[highest] >= heights.max() - slack(spectrum, leader)][: 2 * MAX_MODES + 2]]

    # The other arms of a star come from the grid and from the lattice's symmetry.
    starts = distinct(np.concatenate([level, _images(spectrum, leader)]), 10 * SAME, besides=found)
    starts = tied(spectrum, starts[: 8 * most], leader)[: max(most, MAX_MODES // 2)]
    if not is_own_reverse(tidy(leader)):  # a spiral may have many equals between the grid's points
        starts = np.concatenate([starts, grid[highest[: most - len(promising)]]])
    if len(starts):
        more, more_heights = _climb(spectrum, starts, counts)
        found, heights = np.concatenate([found, more]), np.concatenate([heights, more_heights])

    found = distinct(tidy(found[np.argsort(-heights, kind="stable")]), SAME)
    best = tied(spectrum, found)
    # Noise turns a flat band into hills, but the ground between them stays level with their tops.
    is_flat = len(tied(spectrum, distinct(level, 0.03, besides=best)[: 2 * most], best[0], by_angles=True)) > 0
    others = distinct(np.concatenate([found, grid[local_tops]]), SAME, besides=best)
    return Peaks(float(max(heights.max(), values.max())), best, others, is_flat or len(best) > MAX_MODES)


def tidy(wavevectors: Floats) -> Floats:
    """A simple fraction where one is within noise, and else six digits."""
    tidied = wavevectors % 1
    is_fraction = np.zeros(wavevectors.shape, bool)
    for denominator in range(1, 13):
        numerators = np.rint(wavevectors * denominator)
        near = ~is_fraction & (np.abs(wavevectors - numerators / denominator) < NOISE * min(1, 4 / denominator**2))
        tidied[near] = numerators[near] % denominator / denominator
        is_fraction |= near
    return np.where(is_fraction, tidied, tidied.round(6)) + 0.0


def distinct(wavevectors: Floats, within: float, besides: Floats | None = None) -> Floats:
    """The first of each group of wavevectors that are near to each other or to each other's reverse."""
    known = 0 if besides is None else len(besides)
    every = wavevectors if besides is None else np.concatenate([besides, wavevectors])
    is_near = np.zeros((len(wavevectors), len(every)), bool)
    for gaps in (wavevectors[:, None] - every, wavevectors[:, None] + every):
        is_near |= (np.abs(gaps - np.rint(gaps)) < within).all(axis=2)
    return wavevectors[~np.tril(is_near, known - 1).any(axis=1)]


def _grid_counts(spectrum: Spectrum) -> Integers:
    """Four points to the shortest wave in J(q) and at least 12 an axis, as far as the budget goes."""
    wanted = np.where(spectrum.reach > 0, np.maximum(12, 4 * spectrum.reach), 2)
    steps = np.searchsorted(_GRIDS, wanted).clip(max=len(_GRIDS) - 1)
    points = min(MAX_POINTS, 2 * BUDGET / spectrum.cost)
    while steps.max() > 1 and math.prod(_GRIDS[step] for step in steps) > points:
        steps[steps == steps.max()] -= 1
    return np.array([_GRIDS[step] for step in steps])


def _scan(spectrum: Spectrum, counts: Integers) -> tuple[Floats, Floats, Array]:
    """Half of the grid, since J(-q) has the eigenvalues of J(q): wavevectors, values, and which are maxima."""
    indices = np.indices(tuple(counts)).reshape(len(counts), -1).T
    reverse = np.ravel_multi_index(tuple((-indices % counts).T), tuple(counts))
    half = np.flatnonzero(np.arange(len(indices)) <= reverse)
    grid = indices[half] / counts
    values = np.empty(len(indices))
    values[half] = values[reverse[half]] = spectrum.top_values(grid)
    field = values.reshape(tuple(counts))
    around = np.max([np.roll(field, shift, axis) for axis in range(len(counts)) for shift in (1, -1)], axis=0)
    return grid, values[half], (field >= around - spectrum.rounding).ravel()[half]


def _climb(spectrum: Spectrum, starts: Floats, counts: Integers) -> tuple[Floats, Floats]:
    """The maxima that are reached, and their heights. Every curvature is taken as downward, so each step goes up."""
    # A start on a point of symmetry has no slope, even where it is no maximum.
    points = starts + 0.02 * (-0.618) ** np.arange(spectrum.axes) / counts * (spectrum.reach > 0)
    heights, radii = np.full(len(points), -np.inf), np.full(len(points), 0.5 / counts.max())
    has_arrived, moving = np.zeros(len(points), bool), np.arange(len(points))
    level, spent = 1e3 * spectrum.rounding, 0.0  # a smaller curvature is none
    for done in range(1, MAX_STEPS + 1):
        values, slopes, hessians = spectrum.derivatives(points[moving])
        radii[moving] /= np.where(values < heights[moving] - spectrum.rounding, 2, 1)
        curvatures, directions = np.linalg.eigh(hessians)
        slopes = np.einsum("kij,ki->kj", directions, slopes)
        # Where the ground curves upward, the top is far however small the slope is.
        along = np.where(curvatures > level, 8, 1) * slopes / np.maximum(np.abs(curvatures), level)
        along = along.clip(-radii[moving, None], radii[moving, None])
        points[moving] += np.einsum("kij,kj->ki", directions, along)
        spent += len(moving) * STEP_COST * spectrum.cost
        stops = np.abs(along).max(axis=1) < (1e-7 if spectrum.size <= SMALL else 1e-4)
        heights[moving] = values + stops * (slopes * along).sum(axis=1) / 2
        has_arrived[moving] = stops & (curvatures[:, -1] < level + 1e-6 * np.abs(curvatures[:, 0]))  # not on a saddle
        moving = moving[~stops]
        if not len(moving) or (spent > 2 * BUDGET and done >= 8):
            break
    kept = has_arrived | (heights >= heights.max() - spectrum.rounding)
    return points[kept], heights[kept]


def _images(spectrum: Spectrum, wavevector: Floats) -> Floats:
    """The wavevector under every rotation and mirror that takes the lattice's vectors to short ones of equal metric."""
    axes, vectors = spectrum.axes, spectrum.material.vectors
    if axes > 3:
        return np.zeros((0, axes))
    metric = vectors @ vectors.T
    margins = 2 * NOISE * np.sqrt(np.outer(metric.diagonal(), metric.diagonal()))
    short = np.array(list(product((-1, 0, 1), repeat=axes)))
    squares = np.einsum("ki,ij,kj->k", short, metric, short)
    choices = [np.flatnonzero(np.abs(squares - metric[axis, axis]) <= margins[axis, axis]) for axis in range(axes)]
    maps = short[np.array(list(product(*choices)))]
    keeps_metric = (np.abs(maps @ metric @ maps.transpose(0, 2, 1) - metric) <= margins).all(axis=(1, 2))
    return np.asarray(maps[keeps_metric][:48] @ wavevector, np.float64)
