"""What wgpu does not tell and the Vulkan loader does: each card's UUID, and the installed layers."""

import ctypes
import struct
import sys

LIBRARY = {"win32": "vulkan-1.dll", "darwin": "libvulkan.1.dylib"}.get(sys.platform, "libvulkan.so.1")
VALIDATION_LAYER = "VK_LAYER_KHRONOS_validation"

# VkStructureType values.
APPLICATION_INFO, INSTANCE_CREATE_INFO, PROPERTIES_2, ID_PROPERTIES = 0, 1, 1000059001, 1000071004
VERSION_1_1 = 1 << 22 | 1 << 12
LAYER_BYTES = 520  # sizeof(VkLayerProperties), which starts with the name


def card_uuids() -> list[tuple[str, str]]:
    """(name, UUID) of each Vulkan device, in the loader's order, which is also wgpu's; empty without Vulkan 1.1."""
    try:
        loader = ctypes.CDLL(LIBRARY)
        get_properties = loader.vkGetPhysicalDeviceProperties2
    except (OSError, AttributeError):
        return []
    application = _structure("iPPIPII", APPLICATION_INFO, 0, 0, 0, 0, 0, VERSION_1_1)
    request = _structure("iPIPIPIP", INSTANCE_CREATE_INFO, 0, 0, ctypes.addressof(application), 0, 0, 0, 0)
    instance = ctypes.c_void_p()
    if loader.vkCreateInstance(request, None, ctypes.byref(instance)) != 0:
        return []
    count = ctypes.c_uint32(256)
    handles = (ctypes.c_void_p * count.value)()
    if loader.vkEnumeratePhysicalDevices(instance, ctypes.byref(count), handles) < 0:
        count.value = 0
    header = struct.calcsize("iP")
    cards = []
    for handle in handles[: count.value]:
        identity = _structure("iP", ID_PROPERTIES, 0)
        properties = _structure("iP", PROPERTIES_2, ctypes.addressof(identity))
        get_properties(ctypes.c_void_p(handle), properties)
        name = _text(properties.raw[header + 20 :])  # after five 32-bit fields
        cards.append((name, identity.raw[header : header + 16].hex()))
    loader.vkDestroyInstance(instance, None)
    return cards


def layer_names() -> list[str]:
    try:
        loader = ctypes.CDLL(LIBRARY)
    except OSError:
        return []
    count = ctypes.c_uint32(256)
    layers = ctypes.create_string_buffer(count.value * LAYER_BYTES)
    if loader.vkEnumerateInstanceLayerProperties(ctypes.byref(count), layers) < 0:
        return []
    return [_text(layers.raw[i * LAYER_BYTES :]) for i in range(count.value)]


def _structure(layout: str, *fields: int) -> ctypes.Array[ctypes.c_char]:
    """A C structure that starts with these fields, with room for whatever the driver writes after them."""
    return ctypes.create_string_buffer(struct.pack(layout, *fields), 2048)


def _text(raw: bytes) -> str:
    return raw.partition(b"\0")[0].decode(errors="replace")
