"""FFT plans: the passes of every axis, with their kernels, tables and scratch memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from spinsweep.arrays import ceil_div
from spinsweep.errors import DeviceError, InputError
from spinsweep.gpu.buffers import VIEW_ALIGNMENT, Buffer, View, window
from spinsweep.gpu.context import Context
from spinsweep.gpu.fft.passes import Pass, axis_passes
from spinsweep.gpu.kernels import Bound, Kernel
from spinsweep.gpu.streams import Stream

KINDS = ("c2c", "r2c", "c2r")
SCRATCH_BYTES = 256 << 20  # a larger batch is transformed in pieces


class TransformTooLarge(DeviceError):
    """One transform of a batch does not fit a storage binding."""


@dataclass(frozen=True)
class BoundFFT:
    """A plan with its source and target."""

    dispatches: list[tuple[Bound, int, tuple[int, ...]]]

    def encode(self, stream: Stream) -> None:
        for dispatch in self.dispatches:
            stream.dispatch(*dispatch)


class FFTPlan:
    """`batch` transforms over all axes of `shape`, in C order and with NumPy's signs and scaling.

    `shape` is that of the full data; the complex side of r2c and c2r has n // 2 + 1 points on its last axis.
    `inverse` defaults to true for c2r alone. `dtype` is the precision: float32 or float64.
    """

    def __init__(
        self,
        context: Context,
        shape: Sequence[int],
        batch: int = 1,
        kind: str = "c2c",
        inverse: bool | None = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        self.context, self.shape, self.batch, self.kind = context, tuple(map(int, shape)), int(batch), kind
        self.inverse = kind == "c2r" if inverse is None else inverse
        self.dtype = np.dtype(dtype)
        self._check()
        self._passes = self._plan_passes()
        self.source_bytes = self.batch * math.prod(self._reads(self._passes[0]))
        self.target_bytes = self.batch * math.prod(self._writes(self._passes[-1]))
        self._piece = self._choose_piece()
        self._kernels = [self._compile(step) for step in self._passes]
        self._tables = [self._upload_tables(step) for step in self._passes]
        # Passes write to these in turn, and the last to the target.
        between = [self._piece * math.prod(self._writes(step)) for step in self._passes[:-1]]
        self._scratch = [context.buffer(max(sizes)) for sizes in (between[0::2], between[1::2]) if sizes]

    def bind(self, source: Buffer | View, target: Buffer | View) -> BoundFFT:
        """Attach two different buffers. The source is left as it is."""
        for name, buffer, needed in ("source", source, self.source_bytes), ("target", target, self.target_bytes):
            if buffer.nbytes < needed:
                raise InputError(f"{name}: {buffer.nbytes:,} bytes are too few. This plan needs {needed:,}.")
        dispatches: list[tuple[Bound, int, tuple[int, ...]]] = []
        for first in range(0, self.batch, self._piece):
            count = min(self._piece, self.batch - first)
            places = [(source, first), *((self._scratch[i % 2], 0) for i in range(len(self._passes) - 1))]
            places.append((target, first))
            for i, step in enumerate(self._passes):
                points, read_base = _part(*places[i], count, *self._reads(step))
                results, write_base = _part(*places[i + 1], count, *self._writes(step))
                lines = count * step.outer * step.parts * step.inner
                params = lines, step.inner, step.parts, step.done, step.length, step.read_length, step.write_length
                bound = self._kernels[i].bind(points=points, results=results, **self._tables[i])
                dispatches.append((bound, ceil_div(lines, step.tile.lines), (*params, read_base, write_base)))
        return BoundFFT(dispatches)

    def free(self) -> None:
        for buffer in (*self._scratch, *(buffer for tables in self._tables for buffer in tables.values())):
            buffer.free()

    def _check(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"kind: {self.kind!r} is not a transform. Use one of {', '.join(KINDS)}.")
        if not self.shape or min(self.shape) < 1:
            raise InputError(f"shape: {self.shape} has no points. Give at least one axis, each of 1 or more.")
        if self.batch < 0:
            raise InputError(f"batch: {self.batch} is negative. Give the number of transforms.")
        if self.dtype not in (np.float32, np.float64):
            raise InputError(f"dtype: {self.dtype} is not a precision of the FFT. Use float32 or float64.")
        if self.dtype == np.float64:
            self.context.require_float64()

    def _plan_passes(self) -> list[Pass]:
        slots = self.context.max_workgroup_bytes // (2 * self.dtype.itemsize)
        *leading, n = self.shape
        spectrum = self.shape if self.kind == "c2c" else (*leading, n // 2 + 1)
        last = axis_passes(self.shape, len(leading), self.kind, self.inverse, slots)
        others = [
            step
            for axis in reversed(range(len(leading)))
            if leading[axis] > 1
            for step in axis_passes(spectrum, axis, "c2c", self.inverse, slots)
        ]
        return others + last if self.kind == "c2r" else last + others

    def _reads(self, step: Pass) -> tuple[int, int]:
        """The items that a pass reads for one transform, and the bytes in each."""
        return step.outer * step.read_length * step.inner, self.dtype.itemsize * (1 if step.reads == "real" else 2)

    def _writes(self, step: Pass) -> tuple[int, int]:
        return step.outer * step.write_length * step.inner, self.dtype.itemsize * (1 if step.writes == "real" else 2)

    def _choose_piece(self) -> int:
        """How many transforms a dispatch takes."""
        sizes = [math.prod(side(step)) for step in self._passes for side in (self._reads, self._writes)]
        # A piece that starts between two views' offsets needs a longer view.
        is_aligned = all(size % VIEW_ALIGNMENT == 0 for size in sizes)
        room = self.context.max_binding_bytes - (0 if is_aligned else VIEW_ALIGNMENT)
        if max(sizes) > room:
            raise TransformTooLarge(
                f"{self.context.name}: an FFT of shape {self.shape} needs {max(sizes):,} bytes in one binding, "
                f"which holds at most {room:,}."
            )
        return max(1, min(self.batch, min(room, SCRATCH_BYTES) // max(sizes)))

    def _compile(self, step: Pass) -> Kernel:
        return self.context.kernel(
            "gpu/fft.wgsl",
            real=f"f{8 * self.dtype.itemsize}",
            tile=step.tile,
            butterflies=step.tile.butterflies(),
            reads=step.reads,
            writes=step.writes,
            tables=sorted(step.tables),
            is_split=step.parts > 1,
            is_cut=step.write_length < step.tile.size * step.parts,
        )

    def _upload_tables(self, step: Pass) -> dict[str, Buffer]:
        """The tables were computed in float64, and are rounded once."""
        tables: dict[str, Any] = {"scales": [step.read_scale, step.write_scale], **step.tables}
        precision = np.result_type(self.dtype, np.complex64)
        return {name: self.context.upload(np.asarray(table, precision)) for name, table in tables.items()}


def _part(buffer: Buffer | View, first: int, count: int, items: int, itemsize: int) -> tuple[View, int]:
    """A view of `count` transforms from the one numbered `first`, and the index of their first item in it."""
    view, base = window(buffer, first * items, (first + count) * items, itemsize)
    return view, first * items - base
