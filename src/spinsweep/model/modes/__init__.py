"""The order that a Hamiltonian favours, from the top eigenvectors of J(q) (Luttinger and Tisza)."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model.material import Material
from spinsweep.model.modes.amplitudes import patterns, top_space
from spinsweep.model.modes.peaks import MAX_MODES, Peaks, find_peaks
from spinsweep.model.modes.sizes import best_that_fit, fits, sizes_that_fit
from spinsweep.model.modes.spectrum import Spectrum, is_own_reverse, is_scalar
from spinsweep.model.modes.words import describe, wavevectors_text

__all__ = ["LeadingOrder", "Mode", "leading_order", "mean_field_temperature"]

_DEGENERATE = (
    "The top of J(q) is flat or highly degenerate, so no single order leads, and m is the uniform magnetization. "
    "Look at the structure factor, or name wavevectors in measure.order."
)


class Mode(NamedTuple):
    """m² sums |Σ conj(amplitudes[a])·S(cell, a) exp(-2πi wavevector·cell)|² / N² over the modes.

    Where nothing tells the spin components apart, amplitudes[a] has one entry, which applies to each of them.
    """

    wavevector: tuple[float, ...]
    amplitudes: tuple[tuple[complex, ...], ...]


class LeadingOrder(NamedTuple):
    modes: tuple[Mode, ...]
    description: str
    warnings: tuple[str, ...]
    is_degenerate: bool


def mean_field_temperature(material: Material) -> float:
    """k_B Tc in the material's unit of energy: the top eigenvalue of the bonds' J(q), over the spin's components."""
    exchange = replace(material, anisotropy=np.zeros_like(material.anisotropy))
    if not exchange.tensors.any():
        return 0.0
    return _search(exchange, is_scalar(exchange.tensors))[1].top / material.components


def leading_order(
    material: Material, shape: Sequence[int] | None = None, periodic: Sequence[bool] | None = None
) -> LeadingOrder:
    """The modes in which a perfect state has m = 1. With `shape` they fit its periodic axes, by default all."""
    scalar = is_scalar(material.tensors) and is_scalar(material.anisotropy)
    axes = len(material.vectors)
    lengths = np.array([0] * axes if shape is None else shape, np.int64)
    wraps = np.array([True] * axes if periodic is None else periodic, bool) & (lengths > 0)
    kept = wraps | (lengths != 1)  # an open axis of one cell has no bonds along it, and no waves
    kept[0] |= not kept.any()
    inner = _inside(material, np.where(wraps, 0, lengths), kept)
    lengths, wraps = lengths[kept], wraps[kept]
    uniform = _uniform(material.sites, axes, 1 if scalar else material.components)
    if not inner.tensors.any():
        return _degenerate(uniform)
    spectrum, peaks = _search(inner, scalar)
    if peaks.is_flat:
        return _degenerate(uniform)

    wavevectors, warnings = peaks.best, []
    if wraps.any():
        wavevectors = best_that_fit(spectrum, peaks, lengths, wraps)
        warnings = _misfit(_sorted(peaks.best), _sorted(wavevectors), lengths, wraps)
    wavevectors = _sorted(wavevectors)
    spaces: list[Array] = []
    for wavevector in wavevectors:
        spaces.append(top_space(spectrum, wavevector))
        if sum(map(len, spaces)) > MAX_MODES:
            return _degenerate(uniform, warnings)
    spaces = [patterns(spectrum, q, space) for q, space in zip(wavevectors, spaces, strict=True)]
    full = np.zeros((len(wavevectors), axes))
    full[:, kept] = wavevectors
    return LeadingOrder(_modes(full, spaces), describe(inner, wavevectors, spaces), tuple(warnings), False)


@lru_cache(maxsize=2)  # the mean-field temperature and every size of a study share one search
def _search(material: Material, scalar: bool) -> tuple[Spectrum, Peaks]:
    spectrum = Spectrum(material, scalar=scalar)
    return spectrum, find_peaks(spectrum)


def _inside(material: Material, open_lengths: Integers, axes: Array) -> Material:
    """Without the bonds that are longer than an open axis. A length of 0 sets no limit."""
    kept = ((np.abs(material.offsets) < open_lengths) | (open_lengths == 0)).all(axis=1)
    if kept.all() and axes.all():
        return material
    bonds = material.first[kept], material.second[kept], material.offsets[kept][:, axes], material.tensors[kept]
    return Material(material.vectors[axes], material.positions, *bonds, material.anisotropy, moments=material.moments)


def _sorted(wavevectors: Floats) -> Floats:
    """Of q and -q the one that comes first in [0, 1). Fractions stay exact, and other numbers keep six digits."""

    def reduced(value: float) -> float:
        fraction = Fraction(value % 1).limit_denominator(2**16)
        return float(fraction % 1) if abs(fraction - value % 1) < 1e-14 else round(value % 1, 6)

    chosen = {min(tuple(map(reduced, q.tolist())), tuple(map(reduced, (-q).tolist()))) for q in wavevectors}
    return np.array(sorted(chosen, reverse=True))


def _misfit(true: Floats, chosen: Floats, shape: Integers, periodic: Array) -> list[str]:
    is_fitting = fits(true, shape)[:, periodic].all(axis=1)
    if is_fitting.all():
        return []
    return [
        f"The leading order has q = {wavevectors_text(true[~is_fitting])}, which does not fit "
        f"{' × '.join(map(str, shape))} cells, so m is measured at q = {wavevectors_text(chosen)}. "
        f"Sizes that fit: {sizes_that_fit(true, shape, periodic)}."
    ]


def _modes(wavevectors: Floats, spaces: Sequence[Array]) -> tuple[Mode, ...]:
    """Each mode's squared amplitudes sum to the number of sites that order, and to twice that where -q is left out."""
    ordering = np.count_nonzero(np.linalg.norm(np.concatenate(spaces), axis=(0, 2)) > 1e-9)
    modes = []
    for wavevector, space in zip(wavevectors, spaces, strict=True):
        scaled = (space * np.sqrt(ordering * (1 if is_own_reverse(wavevector) else 2)) + 0j).round(6)
        for pattern in scaled.tolist():
            amplitudes = tuple(tuple(complex(value.real + 0.0, value.imag + 0.0) for value in site) for site in pattern)
            modes.append(Mode(tuple(wavevector.tolist()), amplitudes))
    return tuple(modes)


def _uniform(sites: int, axes: int, components: int) -> tuple[Mode, ...]:
    return tuple(Mode((0.0,) * axes, (tuple(row),) * sites) for row in np.eye(components, dtype=complex).tolist())


def _degenerate(uniform: tuple[Mode, ...], warnings: Sequence[str] = ()) -> LeadingOrder:
    return LeadingOrder(uniform, "no single order: J(q) has a degenerate top", (*warnings, _DEGENERATE), True)
