"""The packed Bernoulli draw in NumPy: the twin of shaders/gpu/bernoulli.wgsl, which describes it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spinsweep.gpu.philox import philox

PLANES = 8
ALWAYS = 1 << 40


def threshold(p: float) -> int:
    """The 40-bit fraction nearest to the probability p. Scaling by a power of two is exact, on any CPU."""
    return round(min(max(p, 0), 1) * ALWAYS)


def bernoulli(a: ArrayLike, b: ArrayLike, c: ArrayLike, key: tuple[int, int], threshold: int) -> NDArray[np.uint32]:
    """Four words for each address (a, b, c), each bit set with probability threshold / 2^40."""
    shape = (*np.broadcast(a, b, c).shape, 4)
    if threshold >= ALWAYS:
        return np.full(shape, 0xFFFFFFFF, np.uint32)
    a, b, c = (word.reshape(-1) for word in np.broadcast_arrays(a, b, c))
    below = np.zeros((a.size, 4), np.uint32)
    equal = ~below
    low = threshold & 0xFFFFFFFF
    for plane in range(PLANES):
        if threshold % (2 << (32 + plane)) == 0:
            continue  # nothing is below a run of zeros, so one half costs one plane
        random = philox(a, b, c, plane, key)
        if threshold >> (32 + plane) & 1:
            below |= ~random
            equal &= random
        else:
            below &= ~random
            equal &= ~random
    quad, word = np.nonzero(equal if low else equal[:0])
    while quad.size:
        tied = equal[quad, word]
        bit = tied & -tied
        random = philox(a[quad], b[quad], c[quad], PLANES + np.bitwise_count(bit - 1), key)
        below[quad, word] |= bit * (random[np.arange(quad.size), word] < low)
        equal[quad, word] = tied ^ bit
        quad, word = quad[tied != bit], word[tied != bit]
    return below.reshape(shape)
