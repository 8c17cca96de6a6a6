import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spinsweep import gpu
from spinsweep.errors import InputError
from spinsweep.gpu import bits
from spinsweep.gpu.bernoulli import bernoulli, threshold


def unpack(words):
    return np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")


def check_encoding(context, p, n_bits, seed):
    words = gpu.encode_bits(p, n_bits, seed, device=context)
    assert words.dtype == np.uint32
    assert words.shape == (len(p), -(-n_bits // 32))
    assert not unpack(words)[:, n_bits:].any()
    for row, value in enumerate(p):
        quads = bernoulli(np.arange(n_bits // 128 + 1), row, 0, (seed % 2**32, seed >> 32), threshold(value))
        np.testing.assert_array_equal(unpack(words)[row, :n_bits], unpack(quads).ravel()[:n_bits])


def check_counts(context, rows, columns, words):
    a, b = (
        np.random.default_rng([n, i]).integers(2**32, size=(n, words), dtype=np.uint32)
        for i, n in enumerate([rows, columns])
    )
    np.testing.assert_array_equal(gpu.count_common_bits(a, b, device=context), np.bitwise_count(a[:, None] & b).sum(-1))


@given(st.lists(st.floats(0, 1), max_size=5), st.integers(0, 3000), st.integers(0, 2**64 - 1))
def test_encoded_bits_are_the_numpy_draw(either, p, n_bits, seed):
    check_encoding(either, p, n_bits, seed)


@given(st.integers(0, 40), st.integers(0, 40), st.integers(0, 3000))
def test_common_bits_match_numpy(either, rows, columns, words):
    check_counts(either, rows, columns, words)


def test_pieces_change_nothing(context, monkeypatch):
    monkeypatch.setattr(bits, "PIECE_QUADS", 16)
    monkeypatch.setattr(bits, "BLOCK_ROWS", 5)
    check_encoding(context, [0.3, 0.6], 5000, 1)
    check_encoding(context, [0.3] * 9, 500, 1)
    check_counts(context, 7, 11, 30)


def test_frequencies_are_the_probabilities(either):
    p, n = np.array([0, 1e-4, 1 / 512, 0.3, 0.5, 0.999, 1]), 2**22
    counts = np.bitwise_count(gpu.encode_bits(p, n, seed=1, device=either)).sum(1)
    assert np.all(abs(counts - n * p) <= 4 * np.sqrt(n * p * (1 - p)))


def test_the_two_estimate_a_matrix_product(either):
    rng, n = np.random.default_rng(0), 2**15
    a, b = rng.random((5, 8)), rng.random((8, 6))
    left = gpu.encode_bits(a.ravel(), n, seed=1, device=either).reshape(5, -1)
    right = gpu.encode_bits(b.T.ravel(), n, seed=2, device=either).reshape(6, -1)
    terms = a[:, :, None] * b
    error = np.sqrt((terms * (1 - terms)).sum(1) / n)
    assert error.max() < 0.01
    assert np.all(abs(gpu.count_common_bits(left, right, device=either) / n - a @ b) < 4 * error)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gpu.encode_bits([0.5, 1.5], 8, 0), r"p\[1\]: 1.5"),
        (lambda: gpu.encode_bits([np.nan], 8, 0), r"p\[0\]: nan"),
        (lambda: gpu.encode_bits([[0.5]], 8, 0), "one axis"),
        (lambda: gpu.encode_bits([0.5], -1, 0), "n_bits: -1"),
        (lambda: gpu.encode_bits([0.5], 8, 2**64), "seed"),
        (lambda: gpu.count_common_bits([[1, 2]], [[1]]), "1 words and a's have 2"),
        (lambda: gpu.count_common_bits([[0.5]], [[1]]), "a: float64"),
        (lambda: gpu.count_common_bits([[1]], [[2**32]]), "b: int64"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
