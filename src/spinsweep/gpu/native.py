"""Calls into wgpu-native below wgpu-py's classes.

Those cannot wait for one submit, cost 10 µs a dispatch, put a counter in every loop, and only log a lost device.
"""

import functools
import logging
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from spinsweep.gpu.buffers import Buffer
    from spinsweep.gpu.context import Context
    from spinsweep.gpu.kernels import Bound

Dispatch = tuple["Bound", int, int, int]  # workgroups along x and y, and the byte offset of its params
BOUNDS_CHECKS = 1  # of WGPUShaderRuntimeChecks

_thread = threading.local()


@functools.cache
def _api() -> Any:
    from wgpu.backends.wgpu_native import _api

    return _api


def _note_loss(record: logging.LogRecord) -> bool:
    """A log filter. wgpu reports a loss in the thread whose call met it, as a headline and then the reason."""
    message = record.getMessage()
    if message.startswith(("DEVICE LOST", "The WGPU device was lost")):
        _thread.loss = " ".join(message.partition("\n")[2].split()) or getattr(_thread, "loss", None) or message
        return False
    return True


def watch_for_loss() -> None:
    logging.getLogger("wgpu").addFilter(_note_loss)


def take_loss() -> str | None:
    """The reason, once, if a call in this thread has found its device lost."""
    reason, _thread.loss = getattr(_thread, "loss", None), None
    return reason


def compile_module(context: "Context", label: str, source: str) -> Any:
    """A shader module with bounds checks but no loop counters, which keep drivers from unrolling."""
    api = _api()
    code = api.new_struct_p("WGPUShaderSourceWGSL *", code=api.to_c_string_view(source))
    code.chain.sType = api.lib.WGPUSType_ShaderSourceWGSL
    descriptor = api.new_struct_p(
        "WGPUShaderModuleDescriptor *",
        nextInChain=api.ffi.cast("WGPUChainedStruct *", code),
        label=api.to_c_string_view(label),
    )
    handle = api.libf.wgpuDeviceCreateShaderModuleTrusted(context.device._internal, descriptor, BOUNDS_CHECKS)
    return api.GPUShaderModule(label, handle, context.device)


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
    context.check_alive("submitting work")  # wgpu-native aborts the process on a submit to a lost device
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
