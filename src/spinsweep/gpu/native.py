"""Calls into wgpu-native below wgpu-py's classes.

Those cannot wait for one submit, cost 10 µs a call, put a counter in every loop, and only log a lost device.
"""

import atexit
import ctypes
import functools
import itertools
import logging
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spinsweep.gpu.device import GUARDED, OpenDevice

Dispatch = tuple[Any, int, int, int, int]  # a Bound, its workgroups along x, y and z, and the byte offset of its params
BOUNDS_CHECKS = 1  # of WGPUShaderRuntimeChecks
LONGEST_NAP = 0.002  # seconds between looks at a busy device
DONE, MAPPED = "WGPUQueueWorkDoneCallback", "WGPUBufferMapCallback"  # what a ticket waits for

_tickets = itertools.count(1)
_unfinished: set[int] = set()
_failed: dict[int, str] = {}  # why a buffer was not mapped


@functools.cache
def load() -> Any:
    """Import wgpu's native backend, and return its module."""
    from wgpu.backends.wgpu_native import _api

    logging.getLogger("wgpu").addFilter(_note_loss)
    # A driver may still report as it unloads, when the interpreter that would log the message is gone.
    atexit.register(_api.lib.wgpuSetLogLevel, _api.lib.WGPULogLevel_Off)
    with suppress(AttributeError):
        _parse_types_alone(_api.ffi._parser)
    return _api


def _parse_types_alone(parser: Any) -> None:
    """cffi parses all of wgpu's typedefs again for each new type name, which adds a second to every start."""
    declarations = {(key, key.split()[-1]): declared for key, declared in parser._declarations.items()}

    def parse_type(text: str) -> Any:
        words, alone = set(re.findall(r"\w+", text)), type(parser)()
        alone._declarations = {key: declared for (key, name), declared in declarations.items() if name in words}
        return alone.parse_type(text)

    parser.parse_type = parse_type


def _note_loss(record: logging.LogRecord) -> bool:
    """A log filter. wgpu reports a loss within the call that met it, as a headline and then with the reason."""
    context, message = GUARDED.get(None), record.getMessage()
    if context is None or not message.startswith(("DEVICE LOST", "The WGPU device was lost")):
        return True
    context.lost = " ".join(message.split())
    return False


def compile_module(context: OpenDevice, label: str, source: str) -> Any:
    """A shader module with bounds checks but no loop counters, which keep drivers from unrolling."""
    api = load()
    code = api.new_struct_p("WGPUShaderSourceWGSL *", code=api.to_c_string_view(source))
    code.chain.sType = api.lib.WGPUSType_ShaderSourceWGSL
    descriptor = api.new_struct_p(
        "WGPUShaderModuleDescriptor *",
        nextInChain=api.ffi.cast("WGPUChainedStruct *", code),
        label=api.to_c_string_view(label),
    )
    handle = api.libf.wgpuDeviceCreateShaderModuleTrusted(context.device._internal, descriptor, BOUNDS_CHECKS)
    return api.GPUShaderModule(label, handle, context.device)


def create_buffer(context: OpenDevice, nbytes: int) -> Any:
    """For any use but mapping. The caller holds the guard, as for the next four."""
    api, device = load(), context.device
    lib = api.lib
    usage = lib.WGPUBufferUsage_Storage | lib.WGPUBufferUsage_Uniform
    usage |= lib.WGPUBufferUsage_CopySrc | lib.WGPUBufferUsage_CopyDst
    descriptor = api.ffi.new("WGPUBufferDescriptor *", {"size": nbytes, "usage": usage})
    handle = api.libf.wgpuDeviceCreateBuffer(device._internal, descriptor)
    return api.GPUBuffer("", handle, device, nbytes, usage, "unmapped")


def write(context: OpenDevice, buffer: Any, offset: int, data: NDArray[np.uint8]) -> None:
    api, queue = load(), context.device.queue._internal
    api.libf.wgpuQueueWriteBuffer(queue, buffer._internal, offset, api.ffi.from_buffer(data), data.size)


def create_encoder(context: OpenDevice) -> Any:
    api, device = load(), context.device
    return api.GPUCommandEncoder("", api.libf.wgpuDeviceCreateCommandEncoder(device._internal, api.ffi.NULL), device)


def encode_dispatches(encoder: Any, dispatches: Sequence[Dispatch]) -> None:
    """One compute pass. These calls only record; `encoder.finish` reports any error."""
    if not dispatches:
        return
    api = load()
    lib, offset = api.lib, api.ffi.new("uint32_t[1]")
    set_pipeline, set_group = lib.wgpuComputePassEncoderSetPipeline, lib.wgpuComputePassEncoderSetBindGroup
    launch = lib.wgpuComputePassEncoderDispatchWorkgroups
    handle, kernel = api.libf.wgpuCommandEncoderBeginComputePass(encoder._internal, api.ffi.NULL), None
    try:
        for bound, x, y, z, offset[0] in dispatches:
            if bound.kernel is not kernel:
                kernel = bound.kernel
                set_pipeline(handle, kernel.pipeline._internal)
            set_group(handle, 0, bound.group._internal, 1, offset)
            launch(handle, x, y, z)
        api.libf.wgpuComputePassEncoderEnd(handle)
    finally:
        lib.wgpuComputePassEncoderRelease(handle)


def create_bind_group(context: OpenDevice, layout: Any, ranges: Sequence[tuple[Any, int, int]]) -> Any:
    """Of a buffer, an offset and a size for each binding in turn."""
    api = load()
    fields = [
        {"binding": binding, "buffer": buffer._internal, "offset": offset, "size": size}
        for binding, (buffer, offset, size) in enumerate(ranges)
    ]
    entries = api.ffi.new("WGPUBindGroupEntry[]", fields)
    descriptor = api.ffi.new(
        "WGPUBindGroupDescriptor *", {"layout": layout._internal, "entryCount": len(fields), "entries": entries}
    )
    return api.GPUBindGroup(
        "", api.libf.wgpuDeviceCreateBindGroup(context.device._internal, descriptor), context.device
    )


def submit(context: OpenDevice, encoders: Sequence[Any]) -> int:
    """Hand the encoders' commands to the device, and return a ticket for `wait`. The caller holds the guard."""
    commands = [encoder.finish() for encoder in encoders]
    context.check_alive("submitting work")  # wgpu-native aborts the process on a submit to a lost device
    api, queue, ticket = load(), context.device.queue._internal, next(_tickets)
    api.libf.wgpuQueueSubmit(queue, len(commands), [command._internal for command in commands])
    _unfinished.add(ticket)
    api.lib.wgpuQueueOnSubmittedWorkDone(queue, _request(ticket, DONE))
    return ticket


def _request(ticket: int, kind: str) -> dict[str, Any]:
    api = load()
    mode = api.lib.WGPUCallbackMode_AllowProcessEvents
    return {"mode": mode, "callback": _finisher(kind), "userdata1": api.ffi.cast("void *", ticket)}


@functools.cache
def _finisher(kind: str) -> Any:
    api = load()
    ffi, success = api.ffi, api.lib.WGPUMapAsyncStatus_Success

    def finish(status: int, message: Any, pointer: Any, _: Any) -> None:
        ticket = int(ffi.cast("uintptr_t", pointer))
        if kind == MAPPED and status != success:
            _failed[ticket] = api.from_c_string_view(message)
        _unfinished.discard(ticket)

    callback = ffi.callback(kind, finish)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(callback))  # never freed: a device may call it as the process ends
    return callback


def wait(context: OpenDevice, ticket: int | None, longest_nap: float = LONGEST_NAP) -> None:
    """Until the submit with this ticket has finished. wgpu's own wait has no limit, and a hung driver never ends it."""
    started = time.monotonic()
    while ticket in _unfinished:
        with context.guard("waiting for the device"):
            load().libf.wgpuDevicePoll(context.device._internal, False, load().ffi.NULL)
            waited = time.monotonic() - started
            if ticket in _unfinished and waited > context.patience:
                context.lost = f"it has not finished its work in {context.patience:g} s. Try again, or another device."
        if ticket in _unfinished:
            time.sleep(min(waited / 16, longest_nap))


def read_into(context: OpenDevice, data: NDArray[np.uint8], buffer: Any, offset: int) -> None:
    with context.guard(f"reading {data.size:,} bytes"):
        # Kept between reads, since mappable memory is slow to get; an interrupted read drops it, as it may be mapped.
        staging, context.staging = context.staging, None
        if staging is None or staging.size < data.size:
            staging = create_staging(context, data.size)
        encoder = create_encoder(context)
        encoder.copy_buffer_to_buffer(buffer.handle, buffer.start + offset, staging, 0, data.size)
        submit(context, [encoder])
        copy_out(context, data, staging)
        context.staging = staging


def create_staging(context: OpenDevice, nbytes: int) -> Any:
    return context.device.create_buffer(size=nbytes, usage="COPY_DST|MAP_READ")


def copy_out(context: OpenDevice, data: NDArray[np.uint8], staging: Any) -> None:
    """Once the submits that write to it have finished."""
    with context.guard(f"reading {data.size:,} bytes"):
        api, ticket = load(), next(_tickets)
        _unfinished.add(ticket)
        api.libf.wgpuBufferMapAsync(staging._internal, api.lib.WGPUMapMode_Read, 0, data.size, _request(ticket, MAPPED))
        wait(context, ticket)
        if ticket in _failed:  # wgpu-native aborts the process on reading what is not mapped
            context.check_alive("reading")
            raise RuntimeError(_failed.pop(ticket))
        mapped = api.libf.wgpuBufferGetMappedRange(staging._internal, 0, data.size)
        api.ffi.memmove(data, mapped, data.size)
        api.libf.wgpuBufferUnmap(staging._internal)
