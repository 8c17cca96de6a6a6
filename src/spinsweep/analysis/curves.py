"""An observable of one size as a function of β, with the jackknife's rows carried through."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from spinsweep.analysis import jackknife
from spinsweep.analysis.data import Floats

GOOD_FIT = 0.05  # the χ² probability that a polynomial needs
NEGLIGIBLE = 0.1  # or its largest residual, in errors: a reweighted curve is too smooth for χ²


@dataclass(frozen=True)
class Curve:
    betas: Floats  # ascending
    rows: Floats  # (row, β)
    converged: NDArray[np.bool_]

    @classmethod
    def of(cls, betas: Floats, rows: Floats, converged: NDArray[np.bool_]) -> "Curve":
        """From a point's descending β, leaving out what is undefined or has no error."""
        rows = np.where(np.isfinite(rows), rows, np.nan)
        keep = np.flatnonzero(jackknife.error(rows) > 0)[::-1]
        return cls(betas[keep], rows[:, keep], converged[keep])

    @classmethod
    def logarithm(cls, betas: Floats, rows: Floats, converged: NDArray[np.bool_]) -> "Curve":
        """Of ln(value), which bends far less near a critical point, wherever the value is clear of 0."""
        value = np.where(rows[0] > 3 * jackknife.error(rows), rows[0], np.nan)
        return cls.of(betas, np.log(value) + rows / value - 1, converged)

    def between(self, betas: Floats) -> tuple[Floats, Floats]:
        """Rows on straight lines between the points, and how far a bend may take the curve from those lines."""
        right = np.clip(np.searchsorted(self.betas, betas), 1, len(self.betas) - 1)
        gap = self.betas[right] - self.betas[right - 1]
        x = (betas - self.betas[right - 1]) / gap
        slopes = np.diff(self.rows[0]) / np.diff(self.betas)
        turns = np.abs(np.diff(slopes)) if len(slopes) > 1 else np.abs(slopes) * min(1.0, np.ptp(self.rows[0]))
        turns = np.r_[turns[0], turns, turns[-1]]
        bend = np.maximum(turns[right - 1], turns[right]) * gap * x * (1 - x) / 2
        return self.rows[:, right - 1] * (1 - x) + self.rows[:, right] * x, bend


@dataclass(frozen=True)
class Polynomial:
    """A curve near one β. Its last two rows are no resamples: they stand for the error of taking this degree."""

    centre: float
    scale: float
    coefficients: Floats  # (row, power), of (β - centre)/scale
    converged: bool  # whether the temperatures next to the centre have

    def at(self, beta: Floats | float) -> tuple[Floats, Floats]:
        """The value and the slope of each row, at one β or at one for each row."""
        x = (np.asarray(beta) - self.centre) / self.scale
        value = slope = np.zeros(len(self.coefficients))
        for coefficient in self.coefficients.T[3::-1]:
            value, slope = value * x + coefficient, slope * x + value
        return value, slope / self.scale


def fit_near(curve: Curve, centre: float) -> Polynomial:
    """The polynomial through the widest window about `centre` that one of degree 3 or less describes."""
    right = int(np.clip(np.searchsorted(curve.betas, centre), 1, len(curve.betas) - 1))
    distance = np.abs(curve.betas - centre)
    distance[right - 1 : right + 1] = -1.0  # the two points about the centre are always in
    nearest = np.argsort(distance, kind="stable")
    offsets, rows = curve.betas[nearest] - centre, curve.rows[:, nearest]
    count = len(nearest)
    while True:
        scale = float(np.abs(offsets[:count]).max())
        x = offsets / scale
        # In these variables the term of order k is below reach^k/2, so a narrow window hides the high ones.
        reach, precision = np.ptp(rows[0, :count]) / 2, (_sigma(rows[:, :count]) ** -2.0).sum() ** -0.5
        lowest = next((d for d in (1, 2) if reach ** (d + 1) / 2 < precision), 3)
        for degree in range(min(lowest, count - 1), min(3, count - 1) + 1):
            coefficients, probability = _polynomial(x, rows, count, degree)
            if probability > GOOD_FIT:
                break
        if probability > GOOD_FIT and (reach < 1.5 or count <= 5):
            break
        count = min(count - 1, round(0.8 * count))

    model = np.zeros(2)  # the error that the degree brings to the value and the slope at the centre
    if len(x) > degree + 1 and not degree == lowest < 3:
        more = min(max(count, degree + 3), len(x))
        model = _beyond_noise(_polynomial(x, rows, more, min(degree + 2, more - 1))[0] - coefficients)
    if count == degree + 1:
        # The polynomial passes through every point, so guess its next term from its last and the grid's step.
        step = min(abs(rows[0, 1] - rows[0, 0]), 1.0)
        if degree == 1:
            guess = np.abs(np.poly(x[:2])[:0:-1]) * reach * step / 4
        else:
            guess = _beyond_noise(_polynomial(x, rows, degree, degree - 1)[0] - coefficients) * step
        model = np.maximum(model, guess)
    coefficients = np.vstack([coefficients, coefficients[0] + np.eye(2, coefficients.shape[1]) * model[:, None]])
    return Polynomial(centre, scale, coefficients, bool(curve.converged[nearest[:2]].all()))


def _polynomial(x: Floats, rows: Floats, count: int, degree: int) -> tuple[Floats, float]:
    """The coefficients, padded to degree 5, that fit the first `count` points, and the fit's χ² probability."""
    design = np.vander(x[:count], degree + 1, increasing=True)
    coefficients, residuals = least_squares(design, rows[:, :count], _sigma(rows[:, :count]))
    exact = np.abs(residuals[0]).max() < NEGLIGIBLE
    return np.pad(coefficients, ((0, 0), (0, 5 - degree))), 1.0 if exact else goodness(residuals)[1]


def _sigma(rows: Floats) -> Floats:
    """Errors to weigh points by. One that is small by luck must not take over the fit."""
    errors = jackknife.error(rows)
    return np.maximum(errors, np.median(errors))


def _beyond_noise(change: Floats) -> Floats:
    """How much of a change in the first two coefficients is more than noise."""
    excess: Floats = np.sqrt(np.maximum(change[0] ** 2 - jackknife.error(change) ** 2, 0.0))[:2]
    return excess


def stack(sizes: list[list[Polynomial]]) -> list[list[Polynomial]]:
    """Put the polynomials of independent sizes on common rows. Those of one size stay correlated."""
    rows = jackknife.stack([np.stack([fit.coefficients for fit in fits], axis=1) for fits in sizes])
    return [
        [Polynomial(fit.centre, fit.scale, own[:, k], fit.converged) for k, fit in enumerate(fits)]
        for fits, own in zip(sizes, rows, strict=True)
    ]


def least_squares(design: Floats, rows: Floats, sigma: Floats) -> tuple[Floats, Floats]:
    """Each row's coefficients, and its residuals in units of `sigma`."""
    coefficients = (rows / sigma) @ np.linalg.pinv(design / sigma[:, None]).T
    return coefficients, (rows - coefficients @ design.T) / sigma


def goodness(residuals: Floats) -> tuple[float, float]:
    """χ² over its expected value, and its probability, from (row, datum) residuals.

    The rows give the expectation and the effective degrees of freedom, so data may be correlated.
    """
    deviations = residuals[1:] - residuals[0]
    expected = float((deviations**2).sum())
    if expected < 1e-12:
        return np.nan, 1.0
    dof = expected**2 / float(((deviations.T @ deviations) ** 2).sum())
    ratio = float(residuals[0] @ residuals[0]) / expected
    return ratio, float(chdtrc(dof, ratio * dof))
