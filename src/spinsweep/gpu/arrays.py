"""Reductions and FFTs of NumPy arrays: upload, run the device's plan, read back."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spinsweep.errors import InputError
from spinsweep.gpu.context import Context, Device, get_context
from spinsweep.gpu.fft.plan import FFTPlan, TransformTooLarge
from spinsweep.gpu.reductions import Reduction, result_dtype

# Arrays go to the device in pieces that fit any adapter's buffer. Being fixed, they keep a float sum's order fixed.
PIECE_BYTES = 256 << 20
PIECE_ITEMS = PIECE_BYTES // 8
WIDER = {"int8": "int32", "int16": "int32", "uint8": "uint32", "uint16": "uint32"}

Axes = Sequence[int] | None


def reduce(a: ArrayLike, op: str, *, device: Device = None) -> Any:
    """Reduces the last axis of `a` by `op`: "sum", "min", "max", "any" or "all". `device` is as for `get_context`.

    Integer sums are exact, in 64 bits; 16-bit floats are summed in float32; NaN propagates as in NumPy.
    """
    a, context = np.atleast_1d(a), get_context(device)
    stored = np.dtype(WIDER.get(a.dtype.name, a.dtype)).newbyteorder("=")
    result = result_dtype(context, op, stored)
    n = a.shape[-1]
    lanes = a.reshape(math.prod(a.shape[:-1]), n)
    partials = np.empty((len(lanes), max(1, math.ceil(n / PIECE_ITEMS))), result)
    step = max(1, PIECE_ITEMS // max(1, n))
    for first in range(0, max(1, len(lanes)), step):
        for column in range(partials.shape[1]):
            piece = lanes[first : first + step, column * PIECE_ITEMS : (column + 1) * PIECE_ITEMS]
            source, target = context.upload(np.asarray(piece, stored)), context.buffer(len(piece) * result.itemsize)
            stream = context.stream()
            Reduction(context, op, stored, len(piece), piece.shape[1], source, target).encode(stream)
            stream.submit()
            partials[first : first + step, column] = target.read(result, len(piece))
    with np.errstate(invalid="ignore", over="ignore"):
        values = getattr(partials, op)(axis=1)
        if op in ("min", "max"):
            values = values.astype(a.dtype.type)
    return values.reshape(a.shape[:-1])[()]


def fftn(a: ArrayLike, axes: Axes = None, *, device: Device = None) -> NDArray[Any]:
    """`numpy.fft.fftn` of `a` over `axes` (by default all), on `device` (as for `get_context`)."""
    a = _as_floats(a)
    return _transform(get_context(device), a, _axes(a, axes), "c2c", False)


def ifftn(a: ArrayLike, axes: Axes = None, *, device: Device = None) -> NDArray[Any]:
    """`numpy.fft.ifftn` of `a` over `axes` (by default all), on `device` (as for `get_context`)."""
    a = _as_floats(a)
    return _transform(get_context(device), a, _axes(a, axes), "c2c", True)


def rfftn(a: ArrayLike, axes: Axes = None, *, device: Device = None) -> NDArray[Any]:
    """`numpy.fft.rfftn` of the real `a` over `axes` (by default all), on `device` (as for `get_context`)."""
    a = _as_floats(a)
    if a.dtype.kind == "c":
        raise InputError(f"a: rfftn takes real values, not {a.dtype}. Use fftn, or pass a.real.")
    return _transform(get_context(device), a, _real_axes(a, axes), "r2c", False)


def irfftn(a: ArrayLike, s: Axes = None, axes: Axes = None, *, device: Device = None) -> NDArray[Any]:
    """`numpy.fft.irfftn` of `a` on `device`. `s` is the result's shape along `axes`; `a` is cut or padded to it."""
    a = _as_floats(a)
    axes = _real_axes(a, range(-len(s), 0) if axes is None and s is not None else axes)
    if s is None:
        s = [*(a.shape[axis] for axis in axes[:-1]), 2 * (a.shape[axes[-1]] - 1)]
    if len(s) != len(axes):
        raise InputError(f"s: {tuple(s)} does not match axes {axes}. Give one length for each axis.")
    lengths = [a.shape[axis] if n == -1 else operator.index(n) for axis, n in zip(axes, s, strict=True)]
    if min(lengths) < 1:
        raise InputError(f"s: {tuple(lengths)} has no points. Give lengths of 1 or more.")
    for axis, n in zip(axes, [*lengths[:-1], lengths[-1] // 2 + 1], strict=True):
        if a.shape[axis] != n:
            padding = [(0, max(0, n - a.shape[axis]) * (i == axis)) for i in range(a.ndim)]
            a = np.pad(a, padding).take(range(n), axis)
    return _transform(get_context(device), a, axes, "c2r", True, lengths[-1])


def _as_floats(a: ArrayLike) -> NDArray[Any]:
    """Single precision stays single, and integers become double, as in NumPy."""
    a = np.asarray(a)
    if a.dtype.name in ("float16", "bfloat16"):
        return a.astype(np.float32)
    if a.dtype.kind in "biu":
        return a.astype(np.float64)
    if a.dtype.name not in ("float32", "float64", "complex64", "complex128"):
        raise InputError(
            f"a: {a.dtype} cannot be transformed without narrowing. Cast it to single or double precision."
        )
    return a


def _axes(a: NDArray[Any], axes: Axes) -> tuple[int, ...]:
    listed = range(a.ndim) if axes is None else np.atleast_1d(axes).tolist()
    if not all(isinstance(axis, int) and -a.ndim <= axis < a.ndim for axis in listed):
        raise InputError(f"axes: {axes} are not all axes of an array of shape {a.shape}. Count from 0, or from -1.")
    return tuple(axis % a.ndim for axis in listed)


def _real_axes(a: NDArray[Any], axes: Axes) -> tuple[int, ...]:
    axes = _axes(a, axes)
    if not axes or len(set(axes)) < len(axes):
        raise InputError(f"axes: {axes} do not suit a real transform. Give at least one axis, and none twice.")
    return axes


def _transform(
    context: Context, a: NDArray[Any], axes: tuple[int, ...], kind: str, inverse: bool, n: int | None = None
) -> NDArray[Any]:
    """`n` is the last axis's length in the result of c2r."""
    if not axes:
        return a.copy()
    if len(set(axes)) == len(axes):
        ends = tuple(range(-len(axes), 0))
        try:
            result = _transform_ends(context, np.moveaxis(a, axes, ends), len(axes), kind, inverse, n)
            return np.moveaxis(result, ends, axes)
        except TransformTooLarge:
            if len(axes) == 1:
                raise
    # An axis given twice, or too much for one binding: take the last axis apart from the others.
    if kind == "c2r":
        return _transform(context, _transform(context, a, axes[:-1], "c2c", inverse), axes[-1:], kind, inverse, n)
    return _transform(context, _transform(context, a, axes[-1:], kind, inverse), axes[:-1], "c2c", inverse)


def _transform_ends(
    context: Context, a: NDArray[Any], rank: int, kind: str, inverse: bool, n: int | None
) -> NDArray[Any]:
    """Transform the last `rank` axes."""
    real_type, complex_type = np.dtype(a.real.dtype.name), np.result_type(a.dtype.name, np.complex64)
    shape = (*a.shape[-rank:-1], n or a.shape[-1])
    last = shape[-1] // 2 + 1 if kind == "r2c" else shape[-1]
    batch = a.reshape(math.prod(a.shape[:-rank]), *a.shape[-rank:])
    result = np.empty((len(batch), *shape[:-1], last), real_type if kind == "c2r" else complex_type)
    step = max(1, PIECE_BYTES // max(1, math.prod(shape) * complex_type.itemsize))
    for first in range(0, max(1, len(batch)), step):
        piece, done = batch[first : first + step], result[first : first + step]
        plan = FFTPlan(context, shape, len(piece), kind, inverse, real_type)
        source = context.upload(np.asarray(piece, real_type if kind == "r2c" else complex_type))
        target, stream = context.buffer(plan.target_bytes), context.stream()
        plan.bind(source, target).encode(stream)
        stream.submit()
        done[...] = target.read(done.dtype, done.size).reshape(done.shape)
    return result.reshape(*a.shape[:-1], last)
