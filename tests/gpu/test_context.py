import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from spinsweep import gpu
from spinsweep.errors import DeviceError
from spinsweep.gpu import buffers, native
from spinsweep.gpu.streams import SLOTS
from spinsweep.gpu.templates import render

# Order matters to this step: value <- 3 * value + the first and last params.
STEP = (
    render("gpu/grid.wgsl", {})
    + """
struct Params { first: u32, count: u32, unused: vec2u, rest: array<vec4u, 3> }
var<uniform> params: Params;
var<storage, read_write> values: array<u32>;
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let i = flat_group(id, groups);
    if i < params.count { values[i] = 3u * values[i] + params.first + params.rest[2].w; }
}"""
)


@pytest.fixture(scope="module")
def step(context):
    return gpu.Kernel(context, "step", STEP)


def test_there_is_one_context_and_one_kernel_under_threads(context):
    def work(seed):
        a = np.random.default_rng(seed).integers(1000, size=(7, 5000), dtype=np.int32)
        np.testing.assert_array_equal(gpu.reduce(a, "sum"), a.sum(1))
        return gpu.get_context(), gpu.get_context().kernel("gpu/encode_bits.wgsl", group_size=32)

    with ThreadPoolExecutor(8) as pool:
        ((found, _),) = set(pool.map(work, range(64)))
    assert found is context


@pytest.mark.parametrize("submits", [False, True])
def test_a_later_read_gives_the_bytes_of_its_own_turn(context, submits):
    stream, buffer = context.stream(), context.upload(np.arange(16, dtype=np.uint8))
    before = stream.read_later(buffer)
    stream.clear(buffer)
    after = stream.read_later(buffer)
    if submits:
        stream.submit()
    assert after().tolist() == [0] * 16
    assert before().tolist() == list(range(16))


def test_a_submit_waits_only_for_the_one_before(context, monkeypatch):
    stream, buffer, awaited = context.stream(), context.buffer(16), []
    stream.clear(buffer)
    stream.submit()
    earlier = stream._ticket
    monkeypatch.setattr(native, "wait", lambda context, ticket: awaited.append(ticket))
    for _ in range(3):
        stream.clear(buffer)
        stream.cut()
    stream.submit()
    stream.submit()
    assert awaited == [earlier]


def test_the_baseline_has_no_features_and_default_limits(context, monkeypatch):
    monkeypatch.setenv("SPINSWEEP_BASELINE", "1")
    baseline = gpu.get_context()
    assert baseline is gpu.get_context(context, baseline=True)
    assert baseline.features == set()
    assert (baseline.max_binding_bytes, baseline.max_workgroup_bytes, baseline.max_workgroup_size) == (
        2**27,
        2**14,
        256,
    )


def test_a_file_is_included_once():
    source = render("gpu/bernoulli.wgsl", {"features": ()})
    assert source.count("fn mul_wide") == 1


def test_buffers_start_as_zeros_and_round_trip(context, monkeypatch):
    monkeypatch.setattr(buffers, "TRANSFER_BYTES", 64)
    buffer, data = context.buffer(300), np.arange(201, dtype=np.uint8)
    assert buffer.nbytes == 304
    buffer.write(data, offset=8)
    np.testing.assert_array_equal(buffer.read(np.uint8), np.pad(data, (8, 95)))
    assert buffer.read(np.uint8, 3, offset=12).tolist() == [4, 5, 6]
    assert buffer.read(np.uint32, 0).size == 0
    with pytest.raises(ValueError, match="do not lie"):
        buffer.write(data, offset=200)


def test_dispatches_run_in_order_with_their_own_params(context, step):
    values, stream, expected = context.buffer(4), context.stream(), 0
    bound = step.bind(values=values, undeclared=None)
    for i in range(SLOTS + 10):
        stream.dispatch(bound, 1, (-i, 1, *[0] * 13, i * i))
        expected = (3 * expected - i + i * i) % 2**32
    stream.dispatch(bound, 0, (1, 1))
    stream.wait()
    assert values.read(np.uint32)[0] == expected


def test_copies_clears_and_views_keep_their_place(context, step):
    values, copy, stream = context.buffer(512), context.buffer(16), context.stream()
    bound = step.bind(values=values.view(256, 8))
    stream.dispatch(bound, 2, (5, 2))
    stream.copy(values, copy, 8, source_offset=256, target_offset=4)
    stream.clear(values)
    stream.dispatch(bound, 1, (7, 1))
    stream.submit()
    assert copy.read(np.uint32).tolist() == [0, 5, 5, 0]
    assert values.read(np.uint32).tolist() == [0] * 64 + [7] + [0] * 63


def test_workgroups_fold_past_65535(context, step):
    count = 2 * 65_535 + 2
    values, stream = context.buffer(4 * count + 64), context.stream()
    stream.dispatch(step.bind(values=values), count, (1, count))
    stream.submit()
    np.testing.assert_array_equal(values.read(np.uint32), np.arange(values.nbytes // 4) < count)


def test_buffers_are_freed_in_any_order_even_in_use(context, step):
    for order in itertools.permutations(range(3)):
        parts, kept, stream = [context.buffer(16) for _ in range(3)], context.buffer(16), context.stream()
        for i, part in enumerate(parts):
            stream.dispatch(step.bind(values=part), 1, (i + 1, 1))
            stream.copy(part, kept, 4, target_offset=4 * i)
        stream.submit()
        for i in order * 2:
            parts[i].free()
        assert kept.read(np.uint32).tolist() == [1, 2, 3, 0]


def test_misuse_is_an_exception_and_the_context_lives_on(context, step):
    values, stream = context.buffer(16), context.stream()
    stream.dispatch(step.bind(values=values), 1)
    values.free()
    with pytest.raises(DeviceError, match="after it was freed"):
        stream.submit()
    with pytest.raises(TypeError, match="'values'"):
        step.bind()
    with pytest.raises(DeviceError, match=r"compiling broken(?s:.*)nonsense"):
        gpu.Kernel(context, "broken", STEP.replace("3u *", "nonsense *"))
    both = context.buffer(16)
    stream.dispatch(context.kernel("gpu/encode_bits.wgsl", group_size=32).bind(thresholds=both, quads=both), 1)
    with pytest.raises(DeviceError, match="conflicting"):
        stream.submit()
    assert gpu.reduce(np.ones(5, np.int32), "sum") == 5


def test_a_failed_allocation_names_its_size(context):
    with pytest.raises(DeviceError, match=f"{2**44:,} bytes"):
        context.buffer(2**44)
    assert gpu.reduce(np.ones(5, np.int32), "sum") == 5


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_running_out_of_memory_is_an_exception(context):
    if context.is_hardware or context.backend != "Vulkan":
        pytest.skip("only a software Vulkan adapter's memory can be limited")
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**27, limits[1]))
    try:
        with pytest.raises(DeviceError, match=f"{2**28:,} bytes failed: the device is out of memory"):
            context.buffer(2**28)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
    assert gpu.reduce(np.ones(5, np.int32), "sum") == 5


@pytest.mark.parametrize("action", ["submit", "read", "write", "allocate"])
def test_a_lost_device_is_an_exception(context, action, capfd):
    doomed = gpu.Context(context.adapter)
    values, stream = doomed.buffer(16), doomed.stream()
    stream.dispatch(gpu.Kernel(doomed, "step", STEP).bind(values=values), 1)
    doomed.device.destroy()
    actions = {
        "submit": stream.wait,
        "read": lambda: values.read(np.uint32),
        "write": lambda: values.write(np.ones(1)),
        "allocate": lambda: doomed.buffer(16),
    }
    with pytest.raises(DeviceError, match="the device was lost"):
        actions[action]()
    values.free()
    assert capfd.readouterr().err == ""
    assert gpu.reduce(np.ones(5, np.int32), "sum") == 5


def test_a_hundred_runs_do_not_grow_memory(context):
    import wgpu

    def run(times):
        for _ in range(times):
            gpu.reduce(a, "max")
            gpu.rfftn(a[:4], (1, 2))
        return psutil.Process().memory_info().rss, wgpu.diagnostics.object_counts.get_dict()["total"]["count"]

    a = np.ones((200, 48, 48), np.float32)
    (memory, objects), (memory_after, objects_after) = run(20), run(100)
    assert objects_after <= objects
    assert memory_after - memory < 10 * a.nbytes


def test_a_wait_for_work_that_never_ends_has_a_limit(context, monkeypatch):
    hung = gpu.Context(context.adapter)
    hung.patience = 0.05
    monkeypatch.setattr(native, "_unfinished", type("Stuck", (set,), {"discard": lambda *_: None})())
    with pytest.raises(DeviceError, match=r"not finished its work in 0\.05 s"):
        hung.buffer(16).read(np.uint32)


def test_workgroups_keep_to_256_on_metal(context, monkeypatch):
    monkeypatch.setitem(context.adapter.handle.info, "backend_type", "Metal")
    assert gpu.Context(context.adapter).max_workgroup_size == 256 < context.max_workgroup_size
