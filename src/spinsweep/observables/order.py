"""The order parameter m: its moments, and the same at the nearest wavevectors, which give a correlation length."""

import math
from functools import partial

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model import Lattice
from spinsweep.observables.base import Averages, Family, Observable, Order, response
from spinsweep.observables.sums import Moment, Sum, Wave

ROUNDING = 1e-6  # sums over sites may be float32, so equal states can differ by this share of their value


def binder(name: str, of: Averages) -> Floats:
    second, fourth = of.moments[f"{name}2"], of.moments[f"{name}4"]
    return 1 - _ratio(fourth, 3 * second**2, second > ROUNDING**2)


def correlation_length(name: str, shifted: str, of: Averages) -> Floats:
    """From the jackknife's rows. Noise may take its square below zero: there it is 0, with the error's root."""
    peak, beside = of.moments[name], of.moments.get(shifted)
    if beside is None or not of.wave_step:
        return np.full_like(peak, np.nan)
    rows = _ratio(peak, beside, beside[0] > ROUNDING**2 * peak[0]) - 1
    value, error = rows[0], np.nan_to_num(np.sqrt(((rows[1:] - rows[0]) ** 2).sum(axis=0)))
    slope = 0.5 / np.sqrt(np.maximum(value, error / 4 + 1e-300))
    return np.where(value >= -4 * error, np.sqrt(np.maximum(value, 0)) + (rows - value) * slope, np.nan) / of.wave_step


def _ratio(top: Floats, bottom: Floats, defined: Array) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.full_like(top, np.nan), where=defined & (bottom != 0)))


class OrderParameter(Family):
    name = "order"
    moments: tuple[Moment, ...] = (
        Moment("order", "order", "root", "order"),
        Moment("order2", "order", "square", "order"),
        Moment("order4", "order", "fourth", "order"),
        Moment("wave2", "wave", "square", "order"),
    )
    observables: tuple[Observable, ...] = (
        Observable("order_parameter", "Order parameter", "⟨|m|⟩", 20, "order"),
        Observable("m2", "Second moment of the order parameter", "⟨m²⟩", 30, "order2"),
        Observable("m4", "Fourth moment of the order parameter", "⟨m⁴⟩", 31, "order4"),
        response("susceptibility", "Susceptibility", "χ", 21, "order", 1, "1/energy"),
        Observable("binder", "Binder cumulant", "U", 22, "order2", partial(binder, "order"), by_sample=False),
        Observable(
            *("correlation_length", "Correlation length", "ξ/L", 23, "order2"),
            partial(correlation_length, "order2", "wave2"),
            by_sample=False,
            needs_torus=True,
        ),
    )

    def declare(self) -> None:
        if self.system.order is not None:
            self.add_waves("order", "wave", self.system.order)

    def add_waves(self, name: str, shifted: str, order: Order) -> None:
        sites, lattice = self.model.sites, self.model.geometry
        shape, axes = (lattice.shape, longest_axes(lattice)) if isinstance(lattice, Lattice) else ((), [])
        vectors = [(0.0,) * len(shape)] if isinstance(order, str) else list(order)
        self.sums[name] = Sum.up_to(sites * math.sqrt(len(vectors)), sites)
        modes: list[tuple[str, tuple[float, ...], int | None]] = [(name, vector, None) for vector in vectors]
        if pooled := math.sqrt(len(axes)):
            self.sums[shifted] = Sum.up_to(sites * math.sqrt(len(vectors)) * pooled, sites * pooled)
        for axis in axes:
            for vector in vectors:
                modes.append((shifted, tuple(q + (k == axis) / shape[k] for k, q in enumerate(vector)), axis))
        self.waves = [
            Wave(own, vector, sine, order == "staggered", axis)
            for own, vector, axis in modes
            for sine in ((False, True) if any(vector) else (False,))
        ]


def longest_axes(lattice: Lattice) -> list[int]:
    """The longest periodic axes; of those, the ones whose reciprocal vector is as long as the first's."""
    longest = max((side for side, wraps in zip(lattice.shape, lattice.periodic, strict=True) if wraps), default=1)
    axes = [k for k, side in enumerate(lattice.shape) if lattice.periodic[k] and side == longest > 1]
    lengths = np.linalg.norm(lattice.reciprocal, axis=1)
    return [k for k in axes if math.isclose(lengths[k], lengths[axes[0]], rel_tol=1e-6)]
