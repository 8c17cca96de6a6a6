import os
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from spinsweep import gpu
from spinsweep.errors import DeviceError, InputError
from spinsweep.gpu import adapters, vulkan

SUM = "import numpy; print(gpu.get_context().backend, gpu.reduce(numpy.ones(300, 'i4'), 'sum'))"


def handle(name, backend, kind, vendor):
    info = {"device": name, "backend_type": backend, "adapter_type": kind, "vendor_id": vendor}
    return SimpleNamespace(info=info, request_device_sync=object)


H200 = handle("NVIDIA H200", "Vulkan", "DiscreteGPU", 1)
HANDLES = [
    handle("NVIDIA H200/PCIe/SSE2", "OpenGL", "Unknown", 0),
    handle("llvmpipe", "Vulkan", "CPU", 2),
    handle("Mesa Iris Graphics", "OpenGL", "IntegratedGPU", 3),
    handle("Intel Iris", "Vulkan", "IntegratedGPU", 3),
    H200,
    H200,
    handle("llvmpipe", "OpenGL", "CPU", 2),
    handle("Radeon RX 580", "OpenGL", "Unknown", 4),
]


def run_python(code, **settings):
    ours = ("XDG_RUNTIME_DIR", "SPINSWEEP_DEVICE", "SPINSWEEP_DEBUG")
    environment = {name: value for name, value in os.environ.items() if name not in ours} | settings
    command = [sys.executable, "-c", f"from spinsweep import gpu\n{code}"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


@pytest.fixture
def machine(monkeypatch):
    monkeypatch.delenv("SPINSWEEP_DEVICE", raising=False)
    monkeypatch.setattr(adapters, "_discover", lambda: adapters.one_for_each_card(HANDLES, []))


def test_each_card_is_listed_once_best_first(machine):
    assert [(adapter.name, adapter.backend, adapter.is_hardware) for adapter in gpu.list_adapters()] == [
        ("NVIDIA H200", "Vulkan", True),
        ("NVIDIA H200", "Vulkan", True),
        ("Intel Iris", "Vulkan", True),
        ("Radeon RX 580", "OpenGL", True),
        ("llvmpipe", "Vulkan", False),
    ]
    assert len({adapter.key for adapter in gpu.list_adapters()}) == 5


def test_a_key_follows_the_card_and_not_its_index():
    both = adapters.one_for_each_card([H200, H200], [("NVIDIA H200", "aa"), ("NVIDIA H200", "bb")])
    (alone,) = adapters.one_for_each_card([H200], [("NVIDIA H200", "bb")])
    assert alone.key == both[1].key != both[0].key


def test_a_card_has_one_key_under_every_backend():
    keys = {adapters.one_for_each_card([card], [("NVIDIA H200", "aa")])[0].key for card in (H200, HANDLES[0])}
    assert keys == {"gpu-aa"}


def test_a_card_that_opengl_cannot_open_is_left_out_with_advice():
    broken = handle("NVIDIA H200/PCIe/SSE2", "OpenGL", "Unknown", 0)
    broken.request_device_sync = Mock(side_effect=RuntimeError("Request device failed"))
    with pytest.warns(UserWarning, match="H200.*libvulkan1"):
        (adapter,) = adapters.one_for_each_card([broken, HANDLES[1]], [])
    assert (adapter.index, adapter.name) == (0, "llvmpipe")


def test_the_loader_gives_the_cards_uuid(context):
    if context.backend != "Vulkan":
        pytest.skip("the adapter is not Vulkan's")
    with adapters._loading_drivers():
        uuids = [uuid for name, uuid in vulkan.card_uuids() if name == context.name]
    assert uuids
    assert int(uuids[0], 16) > 0
    assert context.adapter.key in ([f"gpu-{uuid}" for uuid in uuids] if context.is_hardware else ["software"])


@pytest.mark.parametrize(("device", "index"), [(None, 0), (1, 1), ("2", 2), ("IRIS", 2), ("580", 3), (" llvm ", 4)])
def test_selection_by_index_or_name(machine, device, index):
    assert gpu.select_adapter(device).index == index


def test_an_argument_overrides_the_environment(machine, monkeypatch):
    monkeypatch.setenv("SPINSWEEP_DEVICE", "NumPy")
    assert gpu.select_adapter(None) is None
    assert gpu.select_adapter(0).index == 0
    with pytest.raises(DeviceError, match="numpy"):
        gpu.get_context()


@pytest.mark.parametrize("device", [5, -1, "20", "voodoo"])
def test_an_absent_device_lists_those_present(machine, monkeypatch, device):
    with pytest.raises(InputError, match=f"device: '{device}'.*0: NVIDIA H200.*4: llvmpipe"):
        gpu.select_adapter(device)
    monkeypatch.setenv("SPINSWEEP_DEVICE", str(device))
    assert gpu.is_available() is False


def test_importing_loads_no_heavy_library():
    assert run_python("import sys; print({'wgpu', 'jinja2'} & set(sys.modules))").stdout == "set()\n"


def test_drivers_make_no_noise(context):
    done = run_python(SUM)
    assert (done.stdout.split()[1], done.stderr) == ("300", "")


def test_opengl_alone_works(context):
    code = f"""
if gpu.list_adapters():
    {SUM}
    print(round(gpu.rfftn(numpy.ones((6, 48), 'f4'))[0, 0].real))
    ones = gpu.encode_bits([1.0], 99, 0)
    print(gpu.count_common_bits(ones, ones)[0, 0])"""
    done = run_python(code, WGPU_BACKEND_TYPE="OpenGL")
    if not done.stdout:
        pytest.skip("this machine has no OpenGL adapter that opens")
    assert (done.stdout.split(), done.stderr) == (["OpenGL", "300", "288", "99"], "")


@pytest.mark.skipif(sys.platform != "linux", reason="hides Linux's drivers")
def test_no_adapter_is_an_answer_and_not_a_crash(tmp_path):
    hidden = dict.fromkeys(
        ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"], str(tmp_path / "x")
    )
    code = """print(gpu.is_available(), gpu.list_adapters(), gpu.select_adapter(None))
try: gpu.get_context()
except RuntimeError as error: print(error)"""
    done = run_python(code, **hidden)
    assert done.stdout.startswith("False [] None\nThere is no GPU adapter")
    assert done.stderr == ""


def test_the_debug_switch_says_when_the_layers_are_missing(context):
    done = run_python(SUM, SPINSWEEP_DEBUG="1")
    assert "300" in done.stdout
    assert ("are missing" in done.stderr) == (vulkan.VALIDATION_LAYER not in vulkan.layer_names())


def test_the_debug_switch_changes_nothing_without_the_layers(context):
    script = (
        "from spinsweep.gpu import vulkan; vulkan.layer_names = list\n"
        "from wgpu.backends.wgpu_native import extras; extras.set_instance_extras = None\n"
    )
    done = run_python(script + SUM, SPINSWEEP_DEBUG="1")
    assert "300" in done.stdout and "are missing" in done.stderr
