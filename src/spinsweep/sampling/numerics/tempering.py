"""Replica exchange in fixed point, so that every device decides alike. sampling/state/tempering.wgsl is its twin."""

from decimal import Decimal, localcontext
from itertools import pairwise

import numpy as np

from spinsweep.arrays import Array, Floats, Integers, Words
from spinsweep.sampling.numerics.boltzmann import DECIMALS

LOG_BITS = 24


def exchange_rates(betas: Floats, energy_unit: float) -> Array:
    """For each t, (β_t - β_t+1) × energy_unit/ln 2 with LOG_BITS + 32 binary places, as uint64."""
    with localcontext(DECIMALS):
        scale = Decimal(energy_unit) / Decimal(2).ln() * 2 ** (LOG_BITS + 32)
        rates = [(Decimal(float(cold)) - Decimal(float(hot))) * scale for cold, hot in pairwise(betas)]
    return np.array([*(min(max(int(rate), 0), 1 << 62) for rate in rates), 0], np.uint64)


def minus_log2(random: Words) -> Integers:
    """-log2(random/2^32) with LOG_BITS binary places: each squaring of the mantissa gives one."""
    mantissa = (random | 1).astype(np.uint64)
    zeros = 32 - np.frexp(mantissa.astype(np.float64))[1].astype(np.int64)
    mantissa <<= zeros.astype(np.uint64)
    fraction = np.zeros_like(mantissa)
    for _ in range(LOG_BITS):
        square = mantissa * mantissa
        bit = square >> 63
        mantissa, fraction = square >> (31 + bit), 2 * fraction + bit
    return np.asarray(((zeros + 1) << LOG_BITS) - fraction.astype(np.int64))


def accepts(cold: Integers, hot: Integers, rates: Array, random: Words) -> Array:
    """With probability min(1, exp(-Δβ (E_hot - E_cold))), from total energies."""
    gap = np.maximum(hot - cold, 0).astype(np.uint64)
    cost = gap * (rates >> 32) + ((gap * (rates & 0xFFFFFFFF)) >> 32)
    return np.asarray(cost.astype(np.int64) < minus_log2(random))
