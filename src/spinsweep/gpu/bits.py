"""Packed bits: Bernoulli streams, and the number of bits that two streams share."""

import operator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spinsweep.arrays import ceil_div
from spinsweep.errors import InputError
from spinsweep.gpu.bernoulli import ALWAYS
from spinsweep.gpu.context import Context, Device, get_context
from spinsweep.gpu.reductions import Reduction

GROUP_SIZE = 64
PIECE_QUADS = 1 << 22  # 64 MiB at a time, which fits any binding
TILE = 4  # an invocation counts for TILE x TILE pairs, so that each load serves TILE of them
SPAN = 256  # over this many quads
BLOCK_ROWS = 1024  # of each set in one dispatch


def encode_bits(p: ArrayLike, n_bits: int, seed: int, *, device: Device = None) -> NDArray[np.uint32]:
    """For each probability in `p`, `n_bits` Bernoulli bits: uint32 of shape (len(p), ceil(n_bits / 32)).

    Bit i of a row is bit i % 32 of word i // 32, and spare bits are zero. It depends on `seed` (below 2^64), the
    row's index and its probability alone, on any `device`.
    """
    probabilities = np.asarray(p, np.float64)
    if probabilities.ndim != 1:
        raise InputError(f"p: shape {probabilities.shape} is not a list of probabilities. Give one axis.")
    bad = np.flatnonzero(~((probabilities >= 0) & (probabilities <= 1)))
    if bad.size:
        raise InputError(f"p[{bad[0]}]: {probabilities[bad[0]]} is not a probability. Give a number from 0 to 1.")
    n_bits, seed = _whole_number("n_bits", n_bits, 39), _whole_number("seed", seed, 64)
    context = get_context(device)
    kernel = context.kernel("gpu/encode_bits.wgsl", group_size=GROUP_SIZE)
    thresholds = np.rint(probabilities * ALWAYS).astype("<u8")
    words = np.empty((len(thresholds), ceil_div(n_bits, 32)), np.uint32)
    quads = ceil_div(n_bits, 128)
    step = max(1, PIECE_QUADS // max(1, quads))
    for row in range(0, len(words), step):
        for quad in range(0, quads, PIECE_QUADS):
            piece = words[row : row + step, 4 * quad : 4 * (quad + PIECE_QUADS)]
            width = ceil_div(piece.shape[1], 4)
            count = len(piece) * width
            target, stream = context.buffer(16 * count), context.stream()
            bound = kernel.bind(thresholds=context.upload(thresholds[row : row + step]), quads=target)
            stream.dispatch(bound, ceil_div(count, GROUP_SIZE), (seed % 2**32, seed >> 32, row, quad, width, count))
            stream.submit()
            piece[...] = target.read(np.uint32).reshape(len(piece), -1)[:, : piece.shape[1]]
    if n_bits % 32:
        words[:, -1] &= (1 << n_bits % 32) - 1
    return words


def count_common_bits(a: ArrayLike, b: ArrayLike, *, device: Device = None) -> NDArray[np.int64]:
    """The bits set in `a[i] & b[j]`, for uint32 (rows, words), counted on `device`: int64 (len(a), len(b))."""
    a, b = _packed_rows("a", a), _packed_rows("b", b)
    if a.shape[1] != b.shape[1]:
        raise InputError(f"b: its rows have {b.shape[1]} words and a's have {a.shape[1]}. Pack both to one length.")
    context = get_context(device)
    counts = np.zeros((len(a), len(b)), np.int64)
    # Both sets' quads, and their counts for each span, must fit a piece.
    rows, columns = (max(TILE, min(len(x), BLOCK_ROWS)) for x in (a, b))
    step = 4 * min(PIECE_QUADS // max(rows, columns), SPAN * (4 * PIECE_QUADS // (rows * columns)))
    for i in range(0, len(a), rows):
        for j in range(0, len(b), columns):
            for word in range(0, a.shape[1], step):
                blocks = a[i : i + rows, word : word + step], b[j : j + columns, word : word + step]
                counts[i : i + rows, j : j + columns] += _count_block(context, *blocks)
    return counts


def _count_block(context: Context, a: NDArray[np.uint32], b: NDArray[np.uint32]) -> NDArray[np.int64]:
    quads, pairs = ceil_div(a.shape[1], 4), len(a) * len(b)
    spans = ceil_div(quads, SPAN)
    # As [quad][row], so that neighbouring invocations read neighbouring rows.
    first, second = (
        context.upload(np.pad(x, ((0, 0), (0, -x.shape[1] % 4))).reshape(len(x), quads, 4).transpose(1, 0, 2))
        for x in (a, b)
    )
    partials, totals, stream = context.buffer(4 * pairs * spans), context.buffer(8 * pairs), context.stream()
    kernel = context.kernel("gpu/count_common_bits.wgsl", group_size=GROUP_SIZE, tile=TILE, span=SPAN)
    groups = ceil_div(ceil_div(len(a), TILE) * ceil_div(len(b), TILE) * spans, GROUP_SIZE)
    stream.dispatch(kernel.bind(first=first, second=second, counts=partials), groups, (len(a), len(b), quads, spans))
    Reduction(context, "sum", np.uint32, pairs, spans, partials, totals).encode(stream)
    stream.submit()
    return totals.read(np.int64, pairs).reshape(len(a), len(b))


def _whole_number(name: str, value: int, bits: int) -> int:
    if not isinstance(value, int | np.integer) or not 0 <= value < 2**bits:
        raise InputError(f"{name}: {value!r} is out of range. Give an integer from 0 to 2^{bits} - 1.")
    return operator.index(value)


def _packed_rows(name: str, rows: ArrayLike) -> NDArray[np.uint32]:
    rows = np.asarray(rows)
    is_words = rows.dtype.kind in "iu" and (rows.dtype == np.uint32 or np.all((rows >= 0) & (rows < 2**32)))
    if rows.ndim != 2 or not is_words:
        raise InputError(f"{name}: {rows.dtype} of shape {rows.shape} is not packed rows. Give uint32 (rows, words).")
    return rows.astype(np.uint32, copy=False)
