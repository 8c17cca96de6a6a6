"""128-bit integers as four uint32 limbs on the last axis, low first: the host's twin of gpu/int128.wgsl."""

import numpy as np

from spinsweep.arrays import Array, Floats, Integers, Words


def carried(limbs: Array) -> Words:
    """From int64 limbs of any size or sign, such as sums and differences of wide integers."""
    result = np.empty(limbs.shape, np.uint32)
    carry = np.zeros(limbs.shape[:-1], np.int64)
    for k in range(4):
        carry = carry + limbs[..., k]
        result[..., k] = carry & 0xFFFFFFFF
        carry = carry >> 32
    return result


def _halves(wide: Words) -> Array:
    return np.ascontiguousarray(wide).view(np.uint64)


def add(a: Words, b: Words) -> Words:
    result = _halves(a) + _halves(b)
    result[..., 1] += result[..., 0] < _halves(a)[..., 0]
    return np.asarray(result.view(np.uint32))


def subtract(a: Words, b: Words) -> Words:
    result = _halves(a) - _halves(b)
    result[..., 1] -= result[..., 0] > _halves(a)[..., 0]
    return np.asarray(result.view(np.uint32))


def limbs_of(values: Integers) -> Integers:
    zero = np.zeros_like(values)
    return np.stack([values & 0xFFFFFFFF, values >> 32, zero, zero], axis=-1)


def limbs_of_square(values: Integers) -> Integers:
    """values² >> 32, for 0 <= values < 2^62."""
    low, high = (values & 0xFFFFFFFF).astype(np.uint64), values >> 32
    middle = 2 * high.astype(np.uint64) * low + ((low * low) >> np.uint64(32))
    top = high * high + (middle >> np.uint64(32)).astype(np.int64)
    bottom = (middle & np.uint64(0xFFFFFFFF)).astype(np.int64)
    return np.stack([bottom, top & 0xFFFFFFFF, top >> 32, np.zeros_like(top)], axis=-1)


def to_float(wide: Words) -> Floats:
    negative, size = wide[..., 3] >= 1 << 31, wide.copy()
    size[negative] = subtract(np.zeros((1, 4), np.uint32), wide[negative])
    return np.asarray(np.where(negative, -1.0, 1.0) * sum(size[..., k] * 2.0 ** (32 * k) for k in range(4)))
