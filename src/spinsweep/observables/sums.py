"""Sums over one chain's sites or bonds, in fixed point.

A reading is such a sum, scaled by a power of two to at most 2^30 in size. One sum may have several readings, such as
the components of the order parameter. Integers make every later sum exact, whatever its order.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Array, Floats, Integers

VALUE_BITS = 30
WEIGHT_BITS = 18  # of a phase factor

Amplitudes = tuple[tuple[complex, ...], ...]  # by basis site, then by spin component


@dataclass(frozen=True)
class Sum:
    """reading = floor(sum/quantum × 2^bits); dividing the sum by `per` gives the value per site."""

    bits: int
    per: float
    quantum: float = 1.0

    @classmethod
    def up_to(cls, bound: float, per: float, quantum: float = 1.0) -> "Sum":
        mantissa, exponent = math.frexp(max(bound / quantum, 1.0))
        return cls(VALUE_BITS - exponent + (mantissa == 0.5), per, quantum)

    @property
    def unit(self) -> float:
        """The value per site of a reading of 1."""
        return math.ldexp(self.quantum / self.per, -self.bits)


@dataclass(frozen=True)
class Wave:
    """One weighted sum over sites: cos or sin of 2π vector·r, with r in cells, times the sublattice's sign.

    With `amplitudes` the weight is the real or the imaginary part of amplitude × exp(2πi vector·r). Each basis site has
    one amplitude, which applies to every component of its spin, or one for each component: then the spin is projected.
    """

    sum: str
    vector: tuple[float, ...] = ()
    sine: bool = False
    staggered: bool = False
    axis: int | None = None  # the axis along which it is one step away from the ordering wavevector
    amplitudes: Amplitudes = ()  # no site's are longer than 1

    @property
    def projects(self) -> bool:
        return bool(self.amplitudes) and len(self.amplitudes[0]) > 1

    def weights(self, fractional: Floats, signs: Array) -> Integers:
        """(site,), or (component, site) if it projects."""
        turns = fractional @ np.array(self.vector) % 1.0 if any(self.vector) else np.zeros(len(fractional))
        if self.amplitudes:
            by_component = np.array(self.amplitudes).T
            waves = by_component[:, None] * np.exp(2j * np.pi * turns).reshape(-1, len(self.amplitudes))
            phase = (waves.imag if self.sine else waves.real).reshape((len(waves), -1) if self.projects else -1)
        else:
            phase = (np.sin if self.sine else np.cos)(2 * np.pi * turns) * (signs if self.staggered else 1)
        return np.asarray(np.rint(phase * 2**WEIGHT_BITS), np.int64)


class Moment(NamedTuple):
    """`form` is of a sum's readings v: sum is v itself, then root |v|, square |v|² and fourth |v|⁴/2^32."""

    name: str
    sum: str
    form: str
    leader: str  # the moment whose correlations in time it shares; powers of one quantity must share theirs
