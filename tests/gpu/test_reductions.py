import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spinsweep import gpu
from spinsweep.errors import InputError
from spinsweep.gpu import arrays
from spinsweep.gpu.reductions import OPS, Reduction

FLOATS = [np.float32, np.float16, ml_dtypes.bfloat16, np.float64]
DTYPES = [*FLOATS, np.int32, np.uint32, np.bool_]


def draw(rng, shape, dtype):
    """Lanes of full-range values; of the first two, one is nearly all zero and the other nowhere zero."""
    if dtype in FLOATS:
        a = rng.normal(size=shape).astype(dtype)
    else:
        a = rng.integers(2 if dtype is np.bool_ else 2**32, size=shape).astype(dtype)
    a[:1, :-1] = 0
    a[1:2][a[1:2] == 0] = 1
    return a


def check(a, op, context):
    result = gpu.reduce(a, op, device=context)
    is_float = a.dtype.type in FLOATS
    with np.errstate(invalid="ignore"):
        exact = a.astype(np.float64) if is_float else a
        expected = getattr(exact, op)(axis=-1)
    assert result.shape == expected.shape
    if is_float and op == "sum":
        assert result.dtype == (np.float64 if a.dtype == np.float64 else np.float32)
        finite = np.isfinite(expected)
        np.testing.assert_array_equal(result[~finite], expected[~finite])
        assert np.all(
            abs(result[finite] - expected[finite]) <= 4 * np.finfo(result.dtype).eps * abs(exact[finite]).sum(-1)
        )
    else:
        assert result.dtype == (a.dtype if op in ("min", "max") else expected.dtype)
        np.testing.assert_array_equal(result.astype(expected.dtype), expected)


def is_refused(context, dtype):
    if dtype is not np.float64 or "float64" in context.features:
        return False
    with pytest.raises(InputError, match="float64 is not available"):
        gpu.reduce(np.ones(3), "sum", device=context)
    return True


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", OPS)
def test_edge_lengths_match_numpy(either, op, dtype):
    if not is_refused(either, dtype):
        for n in (1, 31, 32, 255, 256, 257, 70_000):
            check(draw(np.random.default_rng(n), (5, n), dtype), op, either)


@given(st.sampled_from(OPS), st.sampled_from(DTYPES), st.integers(0, 70), st.integers(1, 20_000), st.integers(0, 99))
def test_any_shape_matches_numpy(either, op, dtype, lanes, n, seed):
    if not is_refused(either, dtype):
        check(draw(np.random.default_rng(seed), (lanes, n), dtype), op, either)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("n", [3, 300, 20_000])
def test_nan_infinity_and_signed_zero_behave_as_in_numpy(either, dtype, n):
    if is_refused(either, dtype):
        return
    a = np.zeros((7, n), dtype)
    a[:5] = np.random.default_rng(0).normal(size=(5, n))
    a[0, -1], a[1, 0], a[2, 1], a[3, 2], a[4, :2], a[5] = np.nan, -np.nan, np.inf, -np.inf, (np.inf, -np.inf), -0.0
    for op in OPS:
        check(a, op, either)
    a[6, 1] = ml_dtypes.finfo(dtype).smallest_subnormal
    for op in ("max", "any"):
        check(a, op, either)


def test_every_float16_is_read_exactly(either):
    a = np.arange(2**16, dtype=np.uint16).view(np.float16)[:, None]
    np.testing.assert_array_equal(gpu.reduce(a, "sum", device=either), a[:, 0].astype(np.float32))


def test_empty_lanes_give_the_identity_or_an_error(either):
    a = np.empty((3, 0), np.float32)
    for op in ("sum", "any", "all"):
        check(a, op, either)
    for op in ("min", "max"):
        with pytest.raises(InputError, match="no values"):
            gpu.reduce(a, op, device=either)


def test_integer_sums_are_exact_past_32_bits(either):
    for value, dtype in (-(2**31), np.int32), (2**31 - 1, np.int32), (2**32 - 1, np.uint32):
        assert gpu.reduce(np.full(70_000, value, dtype), "sum", device=either) == 70_000 * value


@pytest.mark.parametrize("n", [7, 1001, 70_001])
def test_a_float_sum_has_the_same_bits_in_every_lane_and_run(context, n):
    lane = np.random.default_rng(n).normal(size=n).astype(np.float32)
    sums = {gpu.reduce(lane, "sum", device=gpu.get_context(context, baseline=flag)) for flag in (False, True, False)}
    assert sums == set(gpu.reduce(np.tile(lane, (9, 1)), "sum", device=context))
    assert len(sums) == 1


def test_arrays_in_any_layout(context):
    a = np.random.default_rng(0).integers(-100, 100, (4, 3, 50))
    for array in a.astype(np.int32).T, a.astype(np.int32)[::-1, :, ::3], a.astype(">i4"), a.astype(np.int8):
        for op in ("sum", "min"):
            np.testing.assert_array_equal(gpu.reduce(array, op), getattr(array, op)(-1))


def test_bad_input_is_refused(context):
    with pytest.raises(InputError, match=r"'mean'.*sum, min"):
        gpu.reduce(np.ones(3, np.float32), "mean")
    for dtype in np.int64, np.complex64:
        with pytest.raises(InputError, match="narrowing"):
            gpu.reduce(np.ones(3, dtype), "sum")
    with pytest.raises(InputError, match="source: 16 bytes"):
        Reduction(context, "sum", np.float32, 2, 3, context.buffer(16), context.buffer(16))


def test_results_land_at_their_offset_and_nowhere_else(either):
    a = np.arange(300, dtype=np.int32).reshape(3, 100)
    target, stream = either.upload(np.full(50, -1, np.int64)), either.stream()
    Reduction(either, "sum", np.int32, 3, 100, either.upload(a), target, target_offset=37).encode(stream)
    stream.submit()
    assert target.read(np.int64).tolist() == [-1] * 37 + a.sum(1).tolist() + [-1] * 10


def test_past_65535_workgroups(either):
    check(np.random.default_rng(0).integers(2, size=(65_537 * 256, 1), dtype=np.uint8).view(bool), "any", either)


@pytest.mark.parametrize("shape", [(1, 2**25 + 70_001), (33_600, 1001)])
def test_past_one_binding(context, shape):
    context = gpu.get_context(context, baseline=True)
    a = np.random.default_rng(0).integers(2**32, size=shape, dtype=np.uint32)
    assert a.nbytes > context.max_binding_bytes
    target, stream = context.buffer(8 * len(a)), context.stream()
    Reduction(context, "sum", np.uint32, *shape, context.upload(a), target).encode(stream)
    stream.submit()
    np.testing.assert_array_equal(target.read(np.uint64, len(a)), a.sum(1))


@pytest.mark.parametrize("shape", [(3, 2500), (70, 33)])
def test_arrays_go_to_the_device_in_pieces(context, monkeypatch, shape):
    monkeypatch.setattr(arrays, "PIECE_ITEMS", 1000)
    for op in OPS:
        for dtype in np.float32, np.int32:
            check(draw(np.random.default_rng(0), shape, dtype), op, context)
