"""The finite-size scaling fit.

To first order in β - βc, scaling says that at βc a dimensionless ratio is the same at every size, that its slope
grows as L^(1/ν), and that the order parameter and the susceptibility go as L^(-β/ν) and L^(γ/ν). Fitting those four
statements to each size's own polynomial leaves the scaling functions free, so a wide grid does not bias it.
"""

from dataclasses import dataclass, replace

import numpy as np

from spinsweep.analysis import curves, jackknife
from spinsweep.analysis.curves import Polynomial
from spinsweep.arrays import Floats

EXPONENTS = ("nu", "beta_over_nu", "gamma_over_nu")


@dataclass(frozen=True)
class ScalingFit:
    sizes: list[int]
    values: Floats  # βc and the EXPONENTS; NaN where the data do not fix one
    errors: Floats
    noise: float  # the statistical part of βc's error
    chi2_per_dof: float
    converged: bool


def omega_of(kind: str, q: int | None, dimension: int, clean: bool) -> tuple[float, float]:
    """The exponent of the leading correction to scaling, and how far off that may be."""
    if clean and dimension == 2 and (kind in ("ising", "blume_capel") or q == 2 or (kind, q) == ("clock", 4)):
        return 1.75, 0.1  # exact: the regular part of χ is smaller by L^(-γ/ν); the margin is for the term in L^-2
    if clean and dimension == 3:
        return 0.8, 0.1  # Ising, XY and Heisenberg alike
    return 1.0, 0.4


def fit_scaling(sizes: list[int], fits: list[list[Polynomial]], omega: tuple[float, float]) -> ScalingFit | None:
    """`fits` has, for three or more ascending sizes, the logarithms of the ratios, the order parameter and χ.

    From four sizes on, each law has a correction in L^-ω, unless the data are too rough to fix one.
    """
    fits = curves.stack(fits)
    with np.errstate(all="ignore"):
        best = _estimate(sizes, fits, omega, corrected=False)
        if len(sizes) > 3 and np.isfinite((corrected := _estimate(sizes, fits, omega, corrected=True)).values[0]):
            known = np.isfinite(corrected.values)
            values = np.where(known, corrected.values, best.values)
            best = replace(corrected, values=values, errors=np.where(known, corrected.errors, best.errors))
    return best if np.isfinite(best.values[0]) else None


def _estimate(
    sizes: list[int], fits: list[list[Polynomial]], omega: tuple[float, float], corrected: bool
) -> ScalingFit:
    """Drops the smallest sizes for as long as that shifts βc, and counts the next shift in the errors."""
    correction = omega[0] if corrected else None
    rows, chi2 = _fit(sizes, fits, correction)
    while True:
        fewer, fewer_chi2 = _fit(sizes[1:], fits[1:], correction)
        shift, noise = (fewer - rows)[0], jackknife.error(fewer - rows)
        if len(sizes) == 3 + corrected or abs(shift[0]) < 2 * noise[0]:
            break
        sizes, fits, rows, chi2 = sizes[1:], fits[1:], fewer, fewer_chi2

    # A bias that falls as a power of L is a known multiple of the shift that dropping one size makes.
    logs = np.log(sizes)
    powers = omega[0] * (1 + corrected) + np.r_[max(1.0, rows[0, 1]), 0, 0, 0]
    multiple = 1 / (1 - np.exp(-powers * (logs[1:].mean() - logs.mean())))
    if corrected:
        variance = jackknife.error(rows) ** 2 + shift**2 + (multiple**2 - 1) * np.maximum(shift**2 - 4 * noise**2, 0)
        variance += (_fit(sizes, fits, omega[0] - omega[1])[0][0] - rows[0]) ** 2
    else:
        variance = jackknife.error(fewer) ** 2 + (multiple * shift) ** 2
    values, errors = np.where(np.isfinite(variance), rows[0], np.nan), np.sqrt(variance)
    inverse_nu = values[1] if values[1] > errors[1] else np.nan
    values[1], errors[1] = 1 / inverse_nu, errors[1] / inverse_nu**2
    converged = all(own[0].converged for own in fits)
    return ScalingFit(sizes, values, errors, float(jackknife.error(rows)[0]), chi2, converged)


def _fit(sizes: list[int], fits: list[list[Polynomial]], omega: float | None) -> tuple[Floats, float]:
    """The rows of (βc, 1/ν, β/ν, γ/ν), and χ²/dof."""
    ratios, centre = len(fits[0]) - 2, fits[0][0].centre
    logs = np.log(sizes)
    amplitudes = np.exp(-np.outer(logs - logs[0], [0.0] if omega is None else [0.0, omega]))
    ratio_amplitudes = np.kron(amplitudes, np.eye(ratios))
    value = _at(fits, centre)[0]
    sigma = jackknife.error(value[..., :ratios]).ravel()
    for _ in range(30):
        value, slope = _at(fits, centre)
        design = np.column_stack([-slope[0, :, :ratios].ravel(), ratio_amplitudes])
        solution, residuals = curves.least_squares(design, value[..., :ratios].reshape(len(value), -1), sigma)
        beta = centre + solution[:, 0]
        centre = float(beta[0])
        outside = any(not abs(centre - fit.centre) < 2 * fit.scale for own in fits for fit in own[:ratios])
        if outside or (settled := abs(solution[0, 0]) < 1e-4 * jackknife.error(beta)):
            break
    if outside or not settled:
        return np.full((len(value), 4), np.nan), np.nan

    value, slope = _at(fits, beta)
    scatter = [residuals]
    slopes = slope[..., :ratios].reshape(len(slope), -1)
    clear = slopes[0] > 3 * jackknife.error(slopes)
    design = np.column_stack([np.repeat(logs, ratios), ratio_amplitudes])[clear]
    steepening = np.full(len(beta), np.nan)
    if clear.any() and np.linalg.matrix_rank(design) > np.linalg.matrix_rank(design[:, 1:]):
        slopes = slopes[:, clear]
        steepening = _power(design, np.log(slopes[0]) + slopes / slopes[0] - 1, scatter)
    order, susceptibility = (_power(np.column_stack([logs, amplitudes]), value[..., k], scatter) for k in (-2, -1))
    return np.column_stack([beta, steepening, -order, susceptibility]), curves.goodness(np.hstack(scatter))[0]


def _at(fits: list[list[Polynomial]], beta: Floats | float) -> tuple[Floats, Floats]:
    """The values and slopes, (row, size, observable)."""
    value, slope = np.array([[fit.at(beta) for fit in own] for own in fits]).transpose(2, 3, 0, 1)
    return value, slope


def _power(design: Floats, logs: Floats, scatter: list[Floats]) -> Floats:
    """The rows of a power law's exponent. Its residuals join `scatter`."""
    solution, residuals = curves.least_squares(design, logs, jackknife.error(logs))
    scatter.append(residuals)
    return solution[:, 0]
