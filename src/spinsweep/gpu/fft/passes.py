"""The passes that transform one axis. Each pass is one dispatch, and reads and writes the data once.

A pass reads or writes its lines in one of these forms:

    complex     as they are
    real        with no imaginary part
    hermitian   read from the first half of a spectrum whose other half is its mirror image
    from_pairs  written as the half spectrum of a real line, which was read as half as many complex points
    to_pairs    read from a half spectrum, so that the results, as complex points, are a real line

Every pass is a forward transform: the inverse is the conjugate of the transform of the conjugate.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from spinsweep.gpu.fft.tiles import Tile, choose_tile, is_smooth, longest_line, roots, split


@dataclass
class Pass:
    """One Stockham step along the middle axis of [outer][position][inner]; see shaders/gpu/fft_lines.wgsl."""

    tile: Tile
    outer: int  # in one transform of the batch
    inner: int
    parts: int
    done: int
    length: int
    read_length: int
    write_length: int
    reads: str = "complex"
    writes: str = "complex"
    read_scale: complex = 1 + 1j  # for each component apart
    write_scale: complex = 1 + 1j
    tables: dict[str, NDArray[np.complex128]] = field(default_factory=dict)


def axis_passes(shape: tuple[int, ...], axis: int, kind: str, inverse: bool, slots: int) -> list[Pass]:
    """`shape` is the data's, with the full length on `axis`. `slots` complex numbers fit in workgroup memory."""
    outer, n, inner = math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])
    half = n // 2
    in_pairs = n % 2 == 0 and (
        kind == "c2r" or (kind == "r2c" and is_smooth(half) and half <= longest_line(True, slots))
    )
    length = half if in_pairs else n
    passes = (_stockham if is_smooth(length) else _bluestein)(outer, length, inner, slots)
    first, last = passes[0], passes[-1]
    scale = 1 / n if inverse else 1
    if kind == "r2c":
        last.write_length = half + 1
        if in_pairs:
            last.writes, last.tables["pair_turns"], scale = "from_pairs", roots(n)[:half], scale / 2
        else:
            first.reads = "real"
    elif kind == "c2r":
        first.read_length = half + 1
        if in_pairs:
            first.reads, first.tables["pair_turns"] = "to_pairs", roots(n)[:half]
        else:
            first.reads, last.writes = "hermitian", "real"
    last.write_scale *= scale
    if inverse and kind != "r2c":
        first.read_scale = first.read_scale.conjugate()
    if inverse and kind != "c2r":
        last.write_scale = last.write_scale.conjugate()
    return passes


def _stockham(outer: int, n: int, inner: int, slots: int) -> list[Pass]:
    is_rows = inner == 1 and n <= longest_line(True, slots)
    passes, done = [], 1
    for size in split(n, longest_line(is_rows, slots)):
        step = Pass(choose_tile(size, is_rows, slots), outer, inner, n // size, done, n, n, n)
        step.tables["twiddles"] = step.tile.twiddles()
        if done > 1:
            step.tables["turns"] = roots(n)
        passes.append(step)
        done *= size
    return passes


def _bluestein(outer: int, n: int, inner: int, slots: int) -> list[Pass]:
    """X = c (x c * conj c) with c[j] = exp(-iπj²/n): a convolution, done by two transforms of a power of two."""
    padded = 1 << (2 * n - 2).bit_length()
    chirp = np.exp(-1j * np.pi * (np.arange(n, dtype=np.int64) ** 2 % (2 * n)) / n)
    response = np.zeros(padded, complex)
    response[:n], response[:-n:-1] = chirp.conj(), chirp[1:].conj()
    there, back = _stockham(outer, padded, inner, slots), _stockham(outer, padded, inner, slots)
    there[0].length = there[0].read_length = back[-1].write_length = n
    there[0].tables["chirp"] = chirp
    there[-1].tables["weights"] = np.fft.fft(response) / padded
    back[-1].tables["weights"] = chirp.conj()
    there[-1].write_scale = back[-1].write_scale = 1 - 1j
    return there + back
