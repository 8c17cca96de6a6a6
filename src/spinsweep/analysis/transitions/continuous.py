"""A continuous transition: there the ratios do not depend on the size, and m², χ and the slopes are powers of it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import scipy  # its parts load on first use

from spinsweep.analysis.transitions.evidence import Size
from spinsweep.analysis.transitions.extrapolation import Corrections, extrapolate
from spinsweep.analysis.transitions.laws import Root, Statement, find_root
from spinsweep.analysis.transitions.local import RATIOS, Local, Reading
from spinsweep.arrays import Floats
from spinsweep.model.universality import Theory

NAMES = ("m2", "binder", "correlation_length", "susceptibility")
COMMON = 1.5  # the amplitude of the correction that all observables share
Measured = tuple[float, float]


def locate(sizes: Sequence[Size], theory: Theory, guess: float) -> Root | None:
    return find_root(sizes, NAMES, partial(scaling_law, theory), guess)


def scaling_law(theory: Theory, sizes: Sequence[Reading]) -> Statement | None:
    """Unless the class is sure, no exponent is assumed: a last constant is how far 2β/ν lies above the guess."""
    names = [name for name in NAMES[:3] if all(name in size.names for size in sizes)]
    if len(names) < 2:
        return None
    values, slopes, covariances = zip(*(size.of(names) for size in sizes), strict=True)
    lengths = np.array([size.length for size in sizes], float)
    logs = np.kron(np.log(lengths), np.eye(len(names))[0])
    design = np.tile(np.eye(len(names)), (len(sizes), 1))
    data = np.concatenate(values) + 2 * theory.universality.beta_over_nu * logs
    covariance = scipy.linalg.block_diag(*covariances)
    known = {name: ratio for name, ratio in _universal(theory).items() if name in names}
    for name, (value, error) in known.items():
        column = design[:, names.index(name)]
        data, covariance = data - value * column, covariance + error**2 * np.outer(column, column)
    design = design[:, [name not in known for name in names]]
    return Statement(
        data,
        np.concatenate(slopes),
        covariance,
        design if theory.is_sure else np.column_stack([design, -logs]),
        _corrections(theory, lengths / theory.reach, np.array(slopes)),
    )


def _corrections(theory: Theory, lengths: Floats, slopes: Floats) -> Corrections:
    """Besides each observable's own, one that moves them all as the control does: their agreeing proves nothing."""
    powers = theory.universality.corrections
    own = Corrections.in_powers(lengths, powers, slopes.shape[1])
    common = slopes / np.abs(slopes).max(axis=1, keepdims=True) * lengths[:, None] ** -powers[0]
    return Corrections(np.column_stack([own.shapes, COMMON * common.ravel()]), np.r_[own.powers, powers[0]])


def _universal(theory: Theory) -> dict[str, Measured]:
    """The class's ratios, as the logarithms that the evidence holds."""
    known = {}
    for name, (value, error) in zip(RATIOS, theory.torus_ratios, strict=False):
        is_binder = name == "binder"
        known[name] = (-np.log((value - 1) / 3) if is_binder else np.log(value), error / (value - is_binder))
    return known


def exponents(root: Root, theory: Theory) -> dict[str, Measured | None]:
    """1/ν, β/ν and γ/ν as measured, with errors that include that of the root."""
    decay = _power(root, theory, ["m2"], slopes=False)
    ratios, response = _shared(root.sizes, RATIOS), _shared(root.sizes, ["susceptibility"])
    return {
        "inverse_nu": _power(root, theory, ratios, slopes=True),
        "beta_over_nu": (-decay[0] / 2, decay[1] / 2) if decay else None,
        "gamma_over_nu": _power(root, theory, response, slopes=False) if response else None,
    }


def _power(root: Root, theory: Theory, names: Sequence[str], *, slopes: bool) -> Measured | None:
    found = []
    for control in (root.control, root.control + root.error, root.control - root.error):
        data, covariances, lengths = [], [], []
        for local in root.sizes:
            values, steepness, covariance = local.at(names, control, slopes=slopes)
            if slopes and (np.diag(covariance) > (steepness / 2.5) ** 2).any():
                continue
            data.append(np.log(np.abs(steepness)) if slopes else values)
            covariances.append(covariance / np.outer(steepness, steepness) if slopes else covariance)
            lengths.append(local.length)
        if len(lengths) < 2:
            break
        design = np.column_stack([np.repeat(np.log(lengths), len(names)), np.tile(np.eye(len(names)), (len(data), 1))])
        powers = theory.universality.corrections
        corrections = Corrections.in_powers(np.array(lengths) / theory.reach, powers, len(names))
        if fit := extrapolate(np.concatenate(data), scipy.linalg.block_diag(*covariances), design, corrections):
            found.append((float(fit.values[0]), float(fit.errors[0])))
    if len(found) < 3:
        return None
    return found[0][0], float(np.hypot(found[0][1], (found[1][0] - found[2][0]) / 2))


def _shared(sizes: Sequence[Local], names: Sequence[str]) -> list[str]:
    return [name for name in names if all(name in local.fits for local in sizes)]
