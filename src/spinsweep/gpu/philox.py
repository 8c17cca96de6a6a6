"""Philox4x32-10 (Salmon et al., SC11) in NumPy: the twin of shaders/gpu/philox.wgsl."""

import sys

import numpy as np
from numpy.typing import ArrayLike, NDArray

MULTIPLIERS = np.array([[0xD2511F53], [0xCD9E8D57]], np.uint64)
KEY_STEPS = np.arange(10, dtype=np.uint32)[:, None, None] * np.array([[0x9E3779B9], [0xBB67AE85]], np.uint32)
LOW, HIGH = (0, 1) if sys.byteorder == "little" else (1, 0)
BLOCK = 8192  # counters at a time, so that the ten rounds stay in the cache
FEW = 128  # up to this many counters, NumPy's calls cost more than their arithmetic


def round_keys(key: tuple[int, int]) -> NDArray[np.uint32]:
    return KEY_STEPS + np.array(key, np.uint32)[:, None]


def philox(c0: ArrayLike, c1: ArrayLike, c2: ArrayLike, c3: ArrayLike, key: tuple[int, int]) -> NDArray[np.uint32]:
    """Four random words for each counter: the shape is that of c0 to c3 broadcast, plus (4,)."""
    counter = [np.asarray(word) for word in (c0, c1, c2, c3)]
    result = np.empty((*np.broadcast(*counter).shape, 4), np.uint32)
    for i, word in enumerate(counter):
        result[..., i] = word
    keys = round_keys(key)
    flat = result.reshape(-1, 4)
    rounds = _ten_rounds_of_few if len(flat) <= FEW else _ten_rounds
    for start in range(0, len(flat), BLOCK):
        rounds(flat[start : start + BLOCK].T, keys)
    return result


def _ten_rounds(words: NDArray[np.uint32], keys: NDArray[np.uint32]) -> None:
    """In place, on (4, n) words: (c0, c2) <- high(q, p) ^ (c1, c3) ^ key and (c1, c3) <- low(q, p).

    p and q are the products of c0 and c2. Their halves are read as views, from two arrays in turn.
    """
    products = np.empty((2, 2, words.shape[1]), np.uint64)
    halves = products.view(np.uint32)[:, ::-1]
    even, odd = words[0::2].copy(), words[1::2]
    turns = [(products[i], halves[i, :, HIGH::2], halves[i, :, LOW::2]) for i in range(2)]
    for key, (product, high, low) in zip(keys, turns * 5, strict=True):
        product[...] = even
        product *= MULTIPLIERS
        np.bitwise_xor(high, odd, out=even)
        even ^= key
        odd = low
    words[0::2], words[1::2] = even, odd


def _ten_rounds_of_few(words: NDArray[np.uint32], keys: NDArray[np.uint32]) -> None:
    """The same on four Python integers, in which each counter has 64 bits: room for its products."""
    count = words.shape[1]
    c0, c1, c2, c3 = (int.from_bytes(row.tobytes(), "little") for row in words.astype("<u8"))
    ones = int.from_bytes((1).to_bytes(8, "little") * count, "little")
    low, (m0, m1) = ones * 0xFFFFFFFF, MULTIPLIERS.ravel().tolist()
    for k0, k1 in keys[..., 0].tolist():
        p, q = c0 * m0, c2 * m1
        c0, c1, c2, c3 = (q >> 32 ^ c1 ^ k0 * ones) & low, q, (p >> 32 ^ c3 ^ k1 * ones) & low, p
    packed = b"".join(word.to_bytes(8 * count, "little") for word in (c0, c1, c2, c3))
    words[...] = np.frombuffer(packed, "<u4")[::2].reshape(4, count)
