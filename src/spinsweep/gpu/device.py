"""An open device: its limits, and the guard that every call into it holds."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from spinsweep.errors import DeviceError
from spinsweep.gpu.forks import refuse_inherited_wgpu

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
GUARDED: ContextVar["OpenDevice"] = ContextVar("guarded")  # the device whose guard this thread is in


class OpenDevice:
    params: Any  # the Buffer that holds each dispatch's parameters
    staging: Any = None  # what reads pass through

    def __init__(self, handle: Any, name: str, baseline: bool) -> None:
        self.name = name
        # Seconds for one submit. A card's last 0.1 s, but one sweep of a huge job can take a processor minutes.
        self.patience = 1800.0 if handle.info["adapter_type"] == "CPU" else 120.0
        offered = () if baseline else handle.features
        self.features = frozenset(ours for ours, theirs in FEATURES.items() if theirs in offered)
        self.lost: str | None = None  # the driver's reason, once the device is gone
        self.lock = threading.RLock()
        with self.guard("opening the device"):
            self.device = handle.request_device_sync(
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
        # Metal's limit falls with a kernel's registers, and above it a dispatch is skipped in silence.
        if handle.info["backend_type"] == "Metal":
            self.max_workgroup_size = min(self.max_workgroup_size, 256)

    @contextmanager
    def guard(self, action: str) -> Iterator[None]:
        """Hold the device for one thread, and turn wgpu's failures into a DeviceError that names the cause."""
        import wgpu

        refuse_inherited_wgpu()
        with self.lock:
            self.check_alive(action)
            token = GUARDED.set(self)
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
                GUARDED.reset(token)
            self.check_alive(action)

    def check_alive(self, action: str) -> None:
        if self.lost is not None:
            raise DeviceError(f"{self.name}: {action} failed because the device was lost: {self.lost}")
