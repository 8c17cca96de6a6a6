"""Calls into wgpu-native below wgpu-py's classes, which cannot wait for one submit and cost 10 µs a dispatch."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from spinsweep.gpu.buffers import Buffer
    from spinsweep.gpu.context import Context
    from spinsweep.gpu.kernels import Bound

Dispatch = tuple["Bound", int, int, int]  # workgroups along x and y, and the byte offset of its params


@functools.cache
def _api() -> Any:
    from wgpu.backends.wgpu_native import _api

    return _api


def encode_dispatches(encoder: Any, dispatches: Sequence[Dispatch]) -> None:
    """One compute pass. These calls only record; `encoder.finish` reports any error."""
    if not dispatches:
        return
    lib, offset = _api().lib, _api().ffi.new("uint32_t[1]")
    set_pipeline, set_group = lib.wgpuComputePassEncoderSetPipeline, lib.wgpuComputePassEncoderSetBindGroup
    launch = lib.wgpuComputePassEncoderDispatchWorkgroups
    compute_pass = encoder.begin_compute_pass()
    handle, kernel = compute_pass._internal, None
    for bound, x, y, offset[0] in dispatches:
        if bound.kernel is not kernel:
            kernel = bound.kernel
            set_pipeline(handle, kernel.pipeline._internal)
        set_group(handle, 0, bound.group._internal, 1, offset)
        launch(handle, x, y, 1)
    compute_pass.end()


def submit(context: "Context", encoders: Sequence[Any]) -> int:
    """Hand the encoders' commands to the device, and return a ticket for `wait`. The caller holds the guard."""
    commands = [encoder.finish() for encoder in encoders]
    handles = [command._internal for command in commands]
    return int(_api().libf.wgpuQueueSubmitForIndex(context.device.queue._internal, len(handles), handles))


def wait(context: "Context", ticket: int | None) -> None:
    """Block until the submit with this ticket has finished."""
    if ticket is not None:
        with context.guard("waiting for the device"):
            _api().libf.wgpuDevicePoll(context.device._internal, True, _api().ffi.new("uint64_t *", ticket))


def read_into(data: NDArray[np.uint8], buffer: "Buffer", offset: int) -> None:
    context = buffer.context
    with context.guard(f"reading {data.size:,} bytes"):
        staging = context.device.create_buffer(size=data.size, usage="COPY_DST|MAP_READ")
        encoder = context.device.create_command_encoder()
        encoder.copy_buffer_to_buffer(buffer.handle, offset, staging, 0, data.size)
        wait(context, submit(context, [encoder]))
        staging.map_sync("READ_NOSYNC")
        data[:] = np.frombuffer(staging.read_mapped(copy=False), np.uint8)
        staging.unmap()
        staging.destroy()
