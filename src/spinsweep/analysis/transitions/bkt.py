"""A BKT transition, by the form of Weber and Minnhagen (Phys. Rev. B 37, 5986 (1988)).

At the transition the stiffness K = πΥ/T nears 2 as 2 + x, with 1/x = ln L + C. The next order of the renormalisation
group adds -ln(x)/2, and what follows it is a correction in x. Without a helicity, K is 1/2η, and η is the power by
which ⟨m²⟩ falls from one size to the next. At a clock model's lower transition η nears 4/q² in the same way.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import scipy  # its parts load on first use

from spinsweep.analysis.transitions.evidence import Size
from spinsweep.analysis.transitions.extrapolation import Corrections
from spinsweep.analysis.transitions.laws import Root, Statement, find_root
from spinsweep.analysis.transitions.local import Reading
from spinsweep.arrays import Floats
from spinsweep.model.universality import Theory

UPPER_ETA = 0.25
WINDINGS = 2e-4  # the share by which states that wind around the torus lower the helicity; it depends on the shape
TYPICAL_X = 0.25  # on lattices of tens of cells
LEAST_X = 0.02


def apparent_eta(eta: float) -> float:
    """What small lattices show at the transition."""
    return eta / (1 + TYPICAL_X / 2) if eta == UPPER_ETA else eta * (1 + TYPICAL_X / 2)


def locate(sizes: Sequence[Size], theory: Theory, eta: float, guess: float) -> Root | None:
    if eta == UPPER_ETA and theory.thickness:
        return find_root(sizes, ("stiffness", "binder", "correlation_length"), partial(_by_stiffness, theory), guess)
    return find_root(sizes, ("m2", "binder", "correlation_length"), partial(_by_decay, theory, eta), guess)


def _by_stiffness(theory: Theory, sizes: Sequence[Reading]) -> Statement | None:
    values, slopes, variances = (np.ravel(each) for each in zip(*(s.of(["stiffness"]) for s in sizes), strict=True))
    lengths = np.array([size.length for size in sizes], float)
    covariance = np.diag(variances) + (2 * WINDINGS) ** 2
    return _statement(values / (1 - WINDINGS) - 2, slopes, covariance, lengths / theory.reach, (2.0, 4.0))


def _by_decay(theory: Theory, eta: float, sizes: Sequence[Reading]) -> Statement | None:
    values, steepness, variances = zip(*(size.of(["m2"]) for size in sizes), strict=True)
    logs = np.log([size.length for size in sizes])
    fall = -np.diff(np.eye(len(sizes)), axis=0) / np.diff(logs)[:, None]
    shares, slopes = fall @ np.ravel(values) / eta, fall @ np.ravel(steepness) / eta
    if not (shares > 0).all():
        return None
    x, change = (2 / shares - 2, -2 / shares**2) if eta == UPPER_ETA else (2 * shares - 2, np.full(len(shares), 2.0))
    covariance = np.outer(change, change) * (fall @ scipy.linalg.block_diag(*variances) @ fall.T) / eta**2
    middles = np.exp((logs[1:] + logs[:-1]) / 2) / theory.reach
    # A term in L^-ω of ln m² shifts η by ω times as much, which is more the smaller η is.
    return _statement(x, change * slopes, covariance, middles, theory.universality.corrections, 2 / eta)


def _statement(
    x: Floats, slopes: Floats, covariance: Floats, lengths: Floats, powers: Sequence[float], scale: float = 1.0
) -> Statement:
    """The law, times x² to make it one for x itself, with 1/x - ln L + ln(x)/2 as the constant."""
    held = np.maximum(x, LEAST_X)  # below it the law goes on as a straight line, so that Newton's method returns
    change = 0.5 / held - 1 / held**2
    data = 1 / held - np.log(lengths) + np.log(held) / 2 + change * (x - held)
    lattice = Corrections.in_powers(lengths, powers)
    shapes = np.column_stack([scale * lattice.shapes, 2 * held / change])
    corrections = Corrections(shapes, np.r_[lattice.powers, 0.0])
    return Statement(data / change, slopes, covariance, 1 / change[:, None], corrections)
