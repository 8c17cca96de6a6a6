import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spinsweep import gpu
from spinsweep.errors import DeviceError, InputError
from spinsweep.gpu import arrays
from spinsweep.gpu.fft import FFTPlan
from spinsweep.gpu.fft.passes import axis_passes


def noise(shape, dtype=np.complex64):
    real, imaginary = np.random.default_rng(shape).normal(size=(2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_close(result, expected, tolerance=1e-6):
    assert result.shape == expected.shape
    assert np.linalg.norm(result - expected) <= tolerance * np.linalg.norm(expected)


def check_every_kind(context, shape, batch=3, dtype=np.complex64, tolerance=1e-6):
    a, axes = noise((batch, *shape), dtype), range(1, len(shape) + 1)
    exact = a.astype(np.complex128)
    half = a[..., : shape[-1] // 2 + 1]  # not a real array's spectrum: NumPy drops the same parts of it
    for result, expected, result_type in [
        (gpu.fftn(a, axes, device=context), np.fft.fftn(exact, axes=axes), dtype),
        (gpu.ifftn(a, axes, device=context), np.fft.ifftn(exact, axes=axes), dtype),
        (gpu.rfftn(a.real, axes, device=context), np.fft.rfftn(exact.real, axes=axes), dtype),
        (gpu.irfftn(half, shape, axes, device=context), np.fft.irfftn(half.astype(complex), shape, axes), a.real.dtype),
    ]:
        assert result.dtype == result_type
        assert_close(result, expected, tolerance)


@pytest.mark.parametrize(
    "shape", [(1,), (2,), (97,), (34,), (143,), (48, 48), (7, 1), (17, 5), (6, 12, 24, 6)], ids=str
)
def test_every_kind_matches_numpy(either, shape):
    check_every_kind(either, shape)


@pytest.mark.parametrize("shape", [(1000,), (3200,), (400, 2), (1031,)], ids=str)
def test_lines_of_many_stages_or_passes(context, shape):
    check_every_kind(gpu.get_context(context, baseline=True), shape)


@settings(max_examples=5)
@given(st.lists(st.integers(1, 20), min_size=1, max_size=4), st.integers(1, 5))
def test_any_shape_matches_numpy(either, shape, batch):
    check_every_kind(either, tuple(shape), batch)


@pytest.mark.slow
@pytest.mark.parametrize("n", range(1, 131))
def test_every_short_length(context, n):
    check_every_kind(context, (n,))


@pytest.mark.slow
@pytest.mark.parametrize("n", [256, 1024, 2048, 3072, 4096, 4097, 6144, 65_537, 2**20, 3**13])
def test_long_rows_and_columns(either, n):
    check_every_kind(either, (n,))
    check_every_kind(either, (n, 2), batch=1)


@pytest.mark.parametrize("shape", [(17,), (10, 48)], ids=str)
def test_double_precision_is_double_or_refused(either, shape):
    if "float64" in either.features:
        check_every_kind(either, shape, dtype=np.complex128, tolerance=1e-14)
    else:
        with pytest.raises(InputError, match="float64 is not available"):
            gpu.fftn(np.ones(shape), device=either)


def test_no_tile_exceeds_the_limits():
    for slots in 1024, 2048, 6144:
        for n in [*range(1, 800), *range(800, 5000, 50), 4096, 4608, 9216]:
            for shape, axis, kind in ((n,), 0, "r2c"), ((n,), 0, "c2c"), ((n, 2), 0, "c2c"):
                for step in axis_passes(shape, axis, kind, False, slots):
                    assert 1 <= step.tile.lines * step.tile.pitch <= slots
                    assert 1 <= step.tile.invocations <= 256


@pytest.mark.parametrize("axes", [None, (0,), (-1, 0), (2, 0, 1)], ids=str)
def test_axes_are_numpys(context, axes):
    a = noise((6, 12, 6))
    assert_close(gpu.fftn(a, axes), np.fft.fftn(a, axes=axes))
    assert_close(gpu.rfftn(a.real, axes), np.fft.rfftn(a.real, axes=axes))
    assert_close(gpu.irfftn(a[:, :7, :4], axes=axes), np.fft.irfftn(a[:, :7, :4], axes=axes))


def test_an_axis_given_twice_is_transformed_twice(context):
    a = noise((6, 12))
    assert_close(gpu.fftn(a, (1, 1)), np.fft.fftn(a, axes=(1, 1)))


@pytest.mark.parametrize("s", [(6, 12), (12, 5), (-1, 2)], ids=str)
def test_irfftn_cuts_and_pads_to_s(context, s):
    a = noise((2, 7, 4))
    assert_close(gpu.irfftn(a, s), np.fft.irfftn(a, s, (1, 2)))


def test_an_empty_batch_gives_an_empty_result(context):
    assert gpu.rfftn(np.empty((0, 6), np.float32), [1]).shape == (0, 4)


def test_a_nan_stays_in_its_own_transform(context):
    a = noise((4, 6, 6), np.float32)
    a[1, 0, 0] = np.nan
    assert np.isnan(gpu.rfftn(a, (1, 2))).any(axis=(1, 2)).tolist() == [False, True, False, False]


@pytest.mark.parametrize("n", [5, 6])
def test_real_plans_run_in_the_other_direction(context, n):
    def run(kind, inverse, a, dtype):
        plan, stream = FFTPlan(context, (n,), 1, kind, inverse), context.stream()
        target = context.buffer(plan.target_bytes)
        plan.bind(context.upload(a), target).encode(stream)
        stream.submit()
        return target.read(dtype, plan.target_bytes // np.dtype(dtype).itemsize)

    real, half = noise((n,), np.float32), noise((n // 2 + 1,))
    assert_close(run("r2c", True, real, np.complex64), np.fft.ihfft(real))
    assert_close(run("c2r", False, half, np.float32), np.fft.hfft(half, n))


def test_a_plan_is_reusable_and_spreads_its_batch_over_bindings(context, monkeypatch):
    monkeypatch.setattr(context, "max_binding_bytes", 4096)
    plan, stream = FFTPlan(context, (17, 5), 50, "r2c"), context.stream()
    source, target = context.buffer(plan.source_bytes), context.buffer(plan.target_bytes)
    bound = plan.bind(source, target)
    for a in noise((2, 50, 17, 5), np.float32):
        source.write(a)
        bound.encode(stream)
        stream.submit()
        assert_close(target.read(np.complex64, 50 * 17 * 3).reshape(50, 17, 3), np.fft.rfft2(a))
        np.testing.assert_array_equal(source.read(np.float32, a.size), a.ravel())
    plan.free()


def test_an_array_past_one_binding_goes_axis_by_axis(context, monkeypatch):
    monkeypatch.setattr(context, "max_binding_bytes", 4096)
    monkeypatch.setattr(arrays, "PIECE_BYTES", 10_000)
    with pytest.raises(DeviceError, match="18,432 bytes"):
        FFTPlan(context, (48, 48))
    check_every_kind(context, (48, 48))


def test_past_65535_workgroups(context):
    a = noise((65_537 * 32, 2), np.float32)
    np.testing.assert_allclose(gpu.rfftn(a, [1]), a @ np.array([[1, 1], [1, -1]], np.float32), atol=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gpu.fftn(noise((2, 2)), [2]), "axes"),
        (lambda: gpu.fftn(noise((2, 0))), "no points"),
        (lambda: gpu.rfftn(noise((2, 2))), "real values"),
        (lambda: gpu.rfftn(noise((2, 2)).real, (1, -1)), "none twice"),
        (lambda: gpu.irfftn(noise((2, 1))), "no points"),
        (lambda: gpu.irfftn(noise((2, 2)), (2, 2), [0]), "one length for each axis"),
        (lambda: gpu.fftn(np.array(["a"])), "cannot be transformed"),
        (lambda: FFTPlan(gpu.get_context(), (4,), 1, "r2r"), "kind"),
    ],
)
def test_bad_input_is_refused(context, call, message):
    with pytest.raises(InputError, match=message):
        call()
