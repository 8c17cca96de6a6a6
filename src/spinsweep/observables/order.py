"""The order parameter m: its moments, and the same at the nearest wavevectors, which give a correlation length."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from typing import cast

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model import Lattice, Model
from spinsweep.model.modes.spectrum import is_own_reverse
from spinsweep.observables.base import Averages, Family, Modes, Observable, Order, Snapshot, response
from spinsweep.observables.sums import WEIGHT_BITS, Moment, Sum, Wave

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
    projections: Sequence[Wave] = ()  # the waves that mix the spin's components, which are read as `rows`

    def declare(self) -> None:
        if self.system.order is not None:
            self.add_waves("order", "wave", self.system.order)
        if any(wave.projects for wave in self.waves):
            self.projections, self.waves = self.waves, []
            self.rows = [wave.sum for wave in self.projections]

    def add_waves(self, name: str, shifted: str, order: Order) -> None:
        sites, lattice = self.model.sites, self.model.geometry
        shape, axes = (lattice.shape, longest_axes(lattice)) if isinstance(lattice, Lattice) else ((), [])
        modes, per = _modes(order, self.model)
        bound = sites * math.sqrt(len(modes))
        self.sums[name] = Sum.up_to(bound, per)
        cosines = [Wave(name, vector, False, order == "staggered", None, amplitudes) for vector, amplitudes in modes]
        if pooled := math.sqrt(len(axes)):
            self.sums[shifted] = Sum.up_to(bound * pooled, per * pooled)
        for axis, wave in product(axes, tuple(cosines)):
            vector = tuple(q + (k == axis) / shape[k] for k, q in enumerate(wave.vector))
            cosines.append(replace(wave, sum=shifted, vector=vector, axis=axis))
        self.waves = [
            replace(wave, sine=sine)
            for wave in cosines
            for sine in ((False, True) if any(wave.vector) or np.imag(wave.amplitudes).any() else (False,))
        ]

    def projection_weights(self, waves: Sequence[Wave]) -> Integers:
        """(wave, component, site)"""
        assert isinstance(self.model.geometry, Lattice)
        return np.array([wave.weights(self.model.geometry.fractional, np.ones(1)) for wave in waves])

    @cached_property
    def host_weights(self) -> Floats:
        return np.asarray(self.projection_weights(self.projections) / 2**WEIGHT_BITS)

    def read(self, snapshot: Snapshot) -> Floats:
        return np.tensordot(self.host_weights, snapshot.vectors, ((1, 2), (2, 0)))


def order_among(families: Sequence[Family]) -> OrderParameter:
    return next(family for family in families if type(family) is OrderParameter)


def is_on_one_axis(order: Order) -> bool:
    """Whether vector spins order in one real pattern or its reverse, as Ising spins do."""
    if len(order) != 1 or not isinstance(order[0][0], tuple):
        return False
    ((vector, amplitudes),) = cast(Modes, order)
    return len(amplitudes[0]) > 1 and is_own_reverse(np.array(vector))


def _modes(order: Order, model: Model) -> tuple[Modes, float]:
    """With amplitudes that suit a `Wave`, and the size of their sums where m = 1."""
    lattice = model.geometry
    if isinstance(order, str):
        return (((0.0,) * (lattice.dimension if isinstance(lattice, Lattice) else 0), ()),), model.sites
    if not isinstance(order[0][0], tuple):
        return tuple((vector, ()) for vector in order), model.sites
    assert isinstance(lattice, Lattice)
    vectors, amplitudes = zip(*order, strict=True)
    lengths = np.linalg.norm(amplitudes, axis=2)
    # A mode's phase counts whole cells, and a wave's goes by the site's own position.
    phases = np.exp(-2j * np.pi * np.array(vectors) @ np.array(lattice.cell.basis).T)
    folded = (np.array(amplitudes) * phases[..., None] / lengths.max()).tolist()
    ordering_sites = math.prod(lattice.shape) * int(lengths.any(axis=0).sum())
    modes = tuple((vector, tuple(map(tuple, each))) for vector, each in zip(vectors, folded, strict=True))
    return modes, ordering_sites / float(lengths.max())


def longest_axes(lattice: Lattice) -> list[int]:
    """The longest periodic axes; of those, the ones whose reciprocal vector is as long as the first's."""
    longest = max((side for side, wraps in zip(lattice.shape, lattice.periodic, strict=True) if wraps), default=1)
    axes = [k for k, side in enumerate(lattice.shape) if lattice.periodic[k] and side == longest > 1]
    lengths = np.linalg.norm(lattice.reciprocal, axis=1)
    return [k for k in axes if math.isclose(lengths[k], lengths[axes[0]], rel_tol=1e-6)]
