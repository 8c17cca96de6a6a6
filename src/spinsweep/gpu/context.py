"""The context: one open device, its limits and its compiled kernels."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spinsweep.errors import DeviceError, InputError
from spinsweep.gpu import native
from spinsweep.gpu.adapters import Adapter, is_switched_on, list_adapters, select_adapter
from spinsweep.gpu.buffers import Buffer
from spinsweep.gpu.kernels import Kernel
from spinsweep.gpu.streams import SLOT_BYTES, SLOTS, Stream
from spinsweep.gpu.templates import render

FEATURES = {"int64": "shader-int64", "float64": "shader-f64", "subgroups": "subgroup"}
BASELINE_LIMITS = {
    "max-buffer-size": 256 << 20,
    "max-storage-buffer-binding-size": 128 << 20,
    "max-uniform-buffer-binding-size": 64 << 10,
    "max-storage-buffers-per-shader-stage": 8,
    "max-uniform-buffers-per-shader-stage": 12,
    "max-compute-workgroup-storage-size": 16 << 10,
    "max-compute-invocations-per-workgroup": 256,
    "max-compute-workgroup-size-x": 256,
    "max-compute-workgroup-size-y": 256,
    "max-compute-workgroup-size-z": 64,
    "min-storage-buffer-offset-alignment": 256,
    "min-uniform-buffer-offset-alignment": 256,
}

_contexts: dict[tuple[Adapter, bool], "Context"] = {}
_opening = threading.Lock()


class Context:
    """An open device. Threads may share it, each with streams of its own."""

    def __init__(self, adapter: Adapter, baseline: bool = False) -> None:
        self.adapter = adapter
        self.name, self.backend, self.is_hardware = adapter.name, adapter.backend, adapter.is_hardware
        self.driver = str(adapter.handle.info["description"])
        offered = () if baseline else adapter.handle.features
        self.features = frozenset(ours for ours, theirs in FEATURES.items() if theirs in offered)
        self.lost: str | None = None  # the driver's reason, once the device is gone
        self.lock = threading.RLock()
        self._kernels: dict[str, Kernel] = {}
        with self.guard("opening the device"):
            self.device = adapter.handle.request_device_sync(
                required_features=[FEATURES[name] for name in self.features],
                required_limits=BASELINE_LIMITS if baseline else {},
            )
        limits = self.device.limits
        self.max_buffer_bytes: int = limits["max-buffer-size"]
        # Shaders index with 32 bits, and views start at multiples of 256.
        self.max_binding_bytes: int = min(limits["max-storage-buffer-binding-size"], self.max_buffer_bytes, 1 << 31)
        self.max_binding_bytes -= self.max_binding_bytes % 256
        self.max_workgroup_bytes: int = limits["max-compute-workgroup-storage-size"]
        self.max_workgroup_size: int = limits["max-compute-invocations-per-workgroup"]
        self.params = self.buffer(SLOTS * SLOT_BYTES)
        self.staging: Any = None  # what reads pass through

    def __repr__(self) -> str:
        return f"<Context {self.adapter}>"

    def buffer(self, nbytes: int) -> Buffer:
        """A buffer of zeros, rounded up to a multiple of 16 bytes."""
        return Buffer(self, nbytes)

    def upload(self, array: NDArray[Any]) -> Buffer:
        array = np.asarray(array)
        buffer = self.buffer(array.nbytes)
        buffer.write(array)
        return buffer

    def kernel(self, path: str, /, **values: Any) -> Kernel:
        """The template at `path` under shaders/, filled in with `values`; equal source is compiled once."""
        source = render(path, {"features": self.features, **values})
        with self.lock:
            if source not in self._kernels:
                self._kernels[source] = Kernel(self, path, source)
            return self._kernels[source]

    def stream(self) -> Stream:
        return Stream(self)

    def require_float64(self) -> None:
        if "float64" not in self.features:
            raise InputError(
                f"dtype: float64 is not available on {self.name} ({self.backend}). "
                "Cast to single precision yourself, or choose another device."
            )

    @contextmanager
    def guard(self, action: str) -> Iterator[None]:
        """Hold the device for one thread, and turn wgpu's failures into a DeviceError that names the cause."""
        import wgpu

        with self.lock:
            self.check_alive(action)
            token = native.GUARDED.set(self)
            try:
                yield
            except DeviceError:
                raise
            except (wgpu.GPUError, RuntimeError) as error:
                cause = str(error).removeprefix("Validation Error\n\nCaused by:").strip()
                if "device is lost" in cause:  # most calls report a loss as an ordinary error
                    self.lost = " ".join(cause.split())
                self.check_alive(action)
                if isinstance(error, wgpu.GPUOutOfMemoryError) or "Not enough memory" in cause:
                    cause = "the device is out of memory."
                raise DeviceError(f"{self.name}: {action} failed: {cause}") from error
            finally:
                native.GUARDED.reset(token)
            self.check_alive(action)

    def check_alive(self, action: str) -> None:
        if self.lost is not None:
            raise DeviceError(f"{self.name}: {action} failed because the device was lost: {self.lost}")


Device = int | str | Adapter | Context | None


def get_context(device: Device = None, *, baseline: bool = False) -> Context:
    """The process's context for a device (an index or part of a name), opened on first use.

    `baseline`, or SPINSWEEP_BASELINE=1, gives one with no optional features and WebGPU's default limits.
    """
    if isinstance(device, Context):
        if not baseline:
            return device
        device = device.adapter
    adapter = device if isinstance(device, Adapter) else select_adapter(device)
    if adapter is None:
        if list_adapters():
            raise DeviceError("The device 'numpy' runs no shaders. Give an adapter's index or part of its name.")
        raise DeviceError("There is no GPU adapter. Install a Vulkan driver (Debian: mesa-vulkan-drivers).")
    key = adapter, baseline or is_switched_on("SPINSWEEP_BASELINE")
    with _opening:
        if key not in _contexts or _contexts[key].lost is not None:
            _contexts[key] = Context(*key)
        return _contexts[key]


def is_available() -> bool:
    """Whether `get_context()` would succeed. Never raises."""
    try:
        get_context()
    except Exception:
        return False
    return True
