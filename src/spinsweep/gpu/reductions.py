"""Reductions over many independent lanes, on buffers that stay on the device."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from spinsweep.arrays import ceil_div
from spinsweep.errors import InputError
from spinsweep.gpu.buffers import VIEW_ALIGNMENT, Buffer, View, window
from spinsweep.gpu.context import Context
from spinsweep.gpu.streams import Stream, Work

OPS = ("sum", "min", "max", "any", "all")
# For each type stored: the type of its sum, and of its minimum or maximum.
RESULTS = {
    "bool": ("int64", "uint32"),
    "int32": ("int64", "int32"),
    "uint32": ("uint64", "uint32"),
    "float16": ("float32", "float32"),
    "bfloat16": ("float32", "float32"),
    "float32": ("float32", "float32"),
    "float64": ("float64", "float64"),
}
GROUP_SIZE = 256
SUBGROUP_SIZE = 32  # the usual one; the shader is right for any
SHARE = 64  # items for each invocation in a full chunk


def result_dtype(context: Context, op: str, dtype: DTypeLike) -> np.dtype[Any]:
    """The type that a reduction stores; truth values are uint32. Refuses what the context cannot do exactly."""
    name = np.dtype(dtype).name
    if op not in OPS:
        raise InputError(f"op: {op!r} is not a reduction. Use one of {', '.join(OPS)}.")
    if name not in RESULTS:
        raise InputError(f"dtype: {name} cannot be reduced without narrowing. Cast it to one of {', '.join(RESULTS)}.")
    if name == "float64":
        context.require_float64()
    return np.dtype("uint32" if op in ("any", "all") else RESULTS[name][op != "sum"])


class Reduction:
    """Reduces `source`, laid out as [lane][n], to one result for each lane, from result `target_offset` of `target`.

    Each level of the tree reduces chunks of a lane to one value each. A float sum's order depends on n alone.
    """

    def __init__(
        self,
        context: Context,
        op: str,
        dtype: DTypeLike,
        lanes: int,
        n: int,
        source: Buffer | View,
        target: Buffer | View,
        target_offset: int = 0,
    ) -> None:
        self.context, self.op, self.lanes = context, op, int(lanes)
        self.result_dtype = result_dtype(context, op, dtype)
        dtype, n = np.dtype(dtype), int(n)
        if n == 0 and op in ("min", "max"):
            raise InputError(f"op: {op!r} of no values is undefined. Give at least one value in each lane.")
        if max(n, self.lanes) >= 2**32:
            raise InputError(f"{lanes:,} lanes of {n:,} values cannot be reduced at once. Keep each below 2^32.")
        if source.nbytes < self.lanes * n * dtype.itemsize:
            raise InputError(f"source: {source.nbytes:,} bytes do not hold {lanes:,} lanes of {n:,} {dtype}.")
        if target.nbytes < (target_offset + self.lanes) * self.result_dtype.itemsize:
            raise InputError(f"target: {target.nbytes:,} bytes do not hold {target_offset + lanes:,} results.")
        self.work: list[Work] = []
        self._partials: list[Buffer] = []
        while (chunks := ceil_div(n, self._strategy(n)[1])) > 1:
            self._partials.append(context.buffer(self.lanes * chunks * self.result_dtype.itemsize))
            self._add_level(dtype, n, source, self._partials[-1], 0)
            dtype, n, source = self.result_dtype, chunks, self._partials[-1]
        self._add_level(dtype, n, source, target, int(target_offset))

    def encode(self, stream: Stream) -> None:
        stream.dispatch_all(self.work)

    def free(self) -> None:
        """Free the partial results; the source and the target stay."""
        for buffer in self._partials:
            buffer.free()

    def _strategy(self, n: int) -> tuple[str, int, int]:
        """Who reduces a chunk, the items in a chunk, and the invocations that share it."""
        if n < SUBGROUP_SIZE:
            return "invocation", SUBGROUP_SIZE, 1
        is_float_sum = self.op == "sum" and self.result_dtype.kind == "f"
        if "subgroups" in self.context.features and not is_float_sum:
            return "subgroup", SHARE * SUBGROUP_SIZE, SUBGROUP_SIZE
        return "workgroup", SHARE * GROUP_SIZE, min(GROUP_SIZE, 1 << (n // 16).bit_length())

    def _add_level(
        self, dtype: np.dtype[Any], n: int, source: Buffer | View, target: Buffer | View, offset: int
    ) -> None:
        """One dispatch for each run of chunks whose items and results fit a binding."""
        strategy, chunk, team = self._strategy(n)
        kernel = self.context.kernel(
            "gpu/reduce.wgsl", op=self.op, dtype=dtype.name, strategy=strategy, group_size=GROUP_SIZE
        )
        chunks, result_bytes = max(1, ceil_div(n, chunk)), self.result_dtype.itemsize
        room = self.context.max_binding_bytes - VIEW_ALIGNMENT
        step = room // max(min(n, chunk) * dtype.itemsize, result_bytes)
        for first in range(0, self.lanes * chunks, step):
            count = min(step, self.lanes * chunks - first)
            start, stop = (i // chunks * n + i % chunks * chunk for i in (first, first + count))
            items, item_base = window(source, start, stop, dtype.itemsize)
            results, result_base = window(target, offset + first, offset + first + count, result_bytes)
            params = (first, count, n, chunk, chunks, team, item_base, offset + first - result_base)
            groups = ceil_div(count, GROUP_SIZE // team)
            self.work.append((kernel.bind(items=items, results=results), groups, params))
