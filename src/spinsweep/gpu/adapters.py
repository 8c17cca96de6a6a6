"""Finding the adapters, one for each physical card, and choosing among them."""

import functools
import logging
import os
import re
import tempfile
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from spinsweep.errors import InputError
from spinsweep.gpu import forks, native, vulkan

# Both in order of preference. OpenGL reports a real card's type as Unknown.
BACKENDS = ("Vulkan", "Metal", "D3D12", "OpenGL")
TYPES = ("DiscreteGPU", "IntegratedGPU", "VirtualGPU", "Unknown", "CPU")

_discovery = threading.Lock()


@dataclass(frozen=True)
class Adapter:
    index: int
    name: str
    backend: str
    is_hardware: bool
    key: str  # safe as a file name; from the card's UUID where obtainable, so the same whatever its index
    handle: Any = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return f"{self.index}: {self.name} ({self.backend}, {'hardware' if self.is_hardware else 'software'})"


def list_adapters() -> list[Adapter]:
    """One adapter for each physical card, best first."""
    if forks.has_inherited_wgpu and _discover.cache_info().currsize and not _discover():
        return []  # with no driver there is nothing to inherit
    forks.refuse_inherited_wgpu()
    with _discovery:
        return list(_discover())


def select_adapter(device: int | str | None = None) -> Adapter | None:
    """The adapter with this index or part of a name, by default SPINSWEEP_DEVICE's or else the best.

    None means NumPy: it was asked for, or nothing was asked for and there is no adapter.
    """
    key, wanted = "device", "" if device is None else str(device).strip()
    if not wanted:
        key, wanted = "SPINSWEEP_DEVICE", os.environ.get("SPINSWEEP_DEVICE", "").strip()
    if wanted.lower() == "numpy":
        return None
    adapters = list_adapters()
    if not wanted:
        return adapters[0] if adapters else None
    # A short number is an index; a long one, such as 4090, is part of a name.
    is_index = isinstance(device, int) or (wanted.isdecimal() and len(wanted) < 3)
    for adapter in adapters:
        if str(adapter.index) == wanted if is_index else wanted.lower() in adapter.name.lower():
            return adapter
    present = "; ".join(map(str, adapters)) or "no adapter"
    raise InputError(f"{key}: {wanted!r} is not here. Present: {present}. Give an index, part of a name, or 'numpy'.")


def is_switched_on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() not in ("", "0", "false", "no", "off")


def one_for_each_card(handles: Sequence[Any], uuids: Sequence[tuple[str, str]]) -> list[Adapter]:
    """Drop the cards that a better backend also lists, and give the rest an index and a key."""
    kept: list[Any] = []
    for handle in sorted(handles, key=lambda handle: _rank(BACKENDS, handle.info["backend_type"])):
        if not any(_is_listed_again(handle.info, other.info) for other in kept):
            kept.append(handle)
    kept = sorted(filter(_is_usable, kept), key=lambda handle: _rank(TYPES, handle.info["adapter_type"]))
    adapters: list[Adapter] = []
    for handle in kept:
        name, backend = handle.info["device"], handle.info["backend_type"]
        twins_before = sum(adapter.name == name for adapter in adapters)
        own = [uuid for card, uuid in uuids if card == name.partition("/")[0]]  # OpenGL adds "/PCIe/SSE2"
        if not _is_hardware(handle.info):
            key = "software"  # they all share the host's cores
        elif twins_before < len(own) == len(set(own)):
            key = f"gpu-{own[twins_before]}"
        else:
            key = f"{re.sub(r'[^a-z0-9]+', '-', name.lower()).strip('-')}-{twins_before}"
        adapters.append(Adapter(len(adapters), name, backend, _is_hardware(handle.info), key, handle))
    return adapters


def _rank(order: Sequence[str], name: str) -> int:
    return order.index(name) if name in order else len(order)


def _is_hardware(info: Any) -> bool:
    return bool(info["adapter_type"] != "CPU")


def _is_usable(handle: Any) -> bool:
    """Some OpenGL drivers offer a card on which wgpu can compile no compute shader, and then it fails to open."""
    if handle.info["backend_type"] == "OpenGL" and _is_hardware(handle.info):
        try:
            handle.request_device_sync()
        except RuntimeError:
            warnings.warn(
                f"{handle.info['device']} is left out: it is offered only through OpenGL, where it fails to open. "
                "Install its Vulkan driver and the loader (Debian: libvulkan1).",
                stacklevel=1,
            )
            return False
    return True


def _is_listed_again(info: Any, better: Any) -> bool:
    if info["backend_type"] == better["backend_type"] or _is_hardware(info) != _is_hardware(better):
        return False
    return bool(info["vendor_id"] == better["vendor_id"] or better["device"] in info["device"])


@functools.cache
def _discover() -> tuple[Adapter, ...]:
    import wgpu

    native.load()
    validating = is_switched_on("SPINSWEEP_DEBUG") and _turn_on_validation()
    with _loading_drivers(keep_log=validating):
        handles = wgpu.gpu.enumerate_adapters_sync()
        if backend := os.environ.get("WGPU_BACKEND_TYPE", "").strip().lower():
            handles = [handle for handle in handles if handle.info["backend_type"].lower() == backend]
        has_card = any(_is_hardware(handle.info) for handle in handles)
        return tuple(one_for_each_card(handles, vulkan.card_uuids() if has_card else []))


def _turn_on_validation() -> bool:
    """Without the layers nothing is switched on: that would check nothing, and it crashes with NVIDIA's driver."""
    from wgpu.backends.wgpu_native.extras import set_instance_extras

    if vulkan.VALIDATION_LAYER not in vulkan.layer_names():
        warnings.warn(
            f"SPINSWEEP_DEBUG is set, but Vulkan's validation layers ({vulkan.VALIDATION_LAYER}) are missing. "
            "Install them (Debian: vulkan-validationlayers).",
            stacklevel=1,
        )
        return False
    try:
        set_instance_extras(flags=["Validation"])
    except RuntimeError:
        warnings.warn("SPINSWEEP_DEBUG has no effect: this process had already started wgpu.", stacklevel=1)
        return False
    return True


@contextmanager
def _loading_drivers(keep_log: bool = False) -> Iterator[None]:
    """Drivers read their settings as they load. They also look for a display, and complain when there is none."""
    settings = {"XDG_RUNTIME_DIR": tempfile.gettempdir(), "EGL_LOG_LEVEL": "fatal"}
    if os.cpu_count() == 2:  # Linux often keeps llvmpipe's two threads on one core
        settings["LP_NUM_THREADS"] = "4"
    added = {name: value for name, value in settings.items() if not os.environ.get(name)}
    logger = logging.getLogger("wgpu")
    was_disabled, logger.disabled = logger.disabled, not keep_log
    os.environ.update(added)
    try:
        yield
    finally:
        logger.disabled = was_disabled
        for name in added:
            del os.environ[name]
