"""The WGSL routines that other shaders include, and their NumPy twins."""

import numpy as np
import pytest

from spinsweep.gpu.bernoulli import bernoulli, threshold
from spinsweep.gpu.philox import BLOCK, philox

# Counter, key and result, from Random123's kat_vectors for philox4x32 with 10 rounds.
KNOWN_ANSWERS = [
    ([0] * 4, (0, 0), [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    ([0xFFFFFFFF] * 4, (0xFFFFFFFF, 0xFFFFFFFF), [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    (
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        (0xA4093822, 0x299F31D0),
        [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ),
]
THRESHOLDS = [0, 1, 1 << 32, 1 << 39, 3 << 38, threshold(0.3), threshold(0.002), (1 << 40) - 1, 1 << 40]
KEY = (0x9ABCDEF0, 17)


def random_words(seed, count=300):
    """Half of them are the values at which carries go wrong."""
    rng = np.random.default_rng(seed)
    edges = rng.choice([0, 1, 0xFFFF, 0x80000000, 0xFFFFFFFF], (count, 4))
    return np.where(rng.random((count, 4)) < 0.5, edges, rng.integers(2**32, size=(count, 4))).astype(np.uint32)


def integers(words):
    return [int.from_bytes(row.astype("<u4").tobytes(), "little") for row in words]


@pytest.mark.parametrize(("counter", "key", "expected"), KNOWN_ANSWERS)
def test_numpy_philox_gives_the_known_answers(counter, key, expected):
    assert philox(*counter, key).tolist() == expected


def test_wgsl_philox_gives_the_known_answers(evaluate):
    counters, keys, expected = zip(*KNOWN_ANSWERS, strict=True)
    result = evaluate("gpu/philox.wgsl", "result = philox(a, b.xy);", counters, [key * 2 for key in keys])
    assert result.tolist() == list(expected)


def test_philox_twins_agree_across_blocks(evaluate):
    counters = random_words(0, BLOCK + 5)
    result = evaluate("gpu/philox.wgsl", "result = philox(a, b.xy);", counters, [KEY * 2] * len(counters))
    np.testing.assert_array_equal(result, philox(*counters.T, KEY))


def test_wide_integers_are_exact(evaluate):
    a, b = random_words(1), random_words(2)

    def run(expression):
        return integers(evaluate("gpu/int128.wgsl", f"result = {expression};", a, b))

    assert run("wide_add(a, b)") == [(x + y) % 2**128 for x, y in zip(integers(a), integers(b), strict=True)]
    assert run("wide_mul(a.xy, b.xy)") == [x * y for x, y in zip(integers(a[:, :2]), integers(b[:, :2]), strict=True)]
    assert run("wide_from_i32(bitcast<i32>(a.x))") == [int(x) % 2**128 for x in a[:, 0].view(np.int32)]
    assert run("wide_from_u64(a.zw)") == integers(a[:, 2:])


@pytest.mark.parametrize("limit", THRESHOLDS)
def test_bernoulli_compares_each_lanes_own_number(limit):
    a, lanes = np.arange(200), np.arange(32, dtype=np.uint64)
    numbers = philox(a[:, None], 5, 6, 8 + lanes, KEY).transpose(0, 2, 1).astype(np.uint64)
    for plane in range(8):
        numbers |= (philox(a, 5, 6, plane, KEY)[..., None] >> lanes & 1) << (32 + plane)
    np.testing.assert_array_equal(bernoulli(a, 5, 6, KEY, limit)[..., None] >> lanes & 1, numbers < limit)


def test_bernoulli_twins_agree(evaluate):
    addresses = random_words(3)
    settings = np.repeat([(*KEY, limit % 2**32, limit >> 32) for limit in THRESHOLDS], len(addresses), axis=0)
    tiled = np.tile(addresses, (len(THRESHOLDS), 1))
    result = evaluate("gpu/bernoulli.wgsl", "result = bernoulli(a.xyz, b.xy, b.zw);", tiled, settings)
    expected = [bernoulli(*addresses.T[:3], KEY, limit) for limit in THRESHOLDS]
    np.testing.assert_array_equal(result, np.concatenate(expected))


def test_threshold_is_clamped():
    assert [threshold(p) for p in (-0.1, 0.0, 0.5, 1.0, 7.0)] == [0, 0, 1 << 39, 1 << 40, 1 << 40]


@pytest.mark.parametrize("half", [0, 1])
def test_lane_counts_reach_255(evaluate, half):
    a, b = random_words(4), random_words(5)
    a[0] = b[0] = 0xFFFFFFFF
    statements = f"""
        var counts = count_lanes(LaneCounts(), vec4u(b.xyz, 0u));
        for (var i = 0u; i < 63u; i++) {{ counts = count_lanes(counts, a); }}
        result = lane_bytes(counts)[{half}];"""
    lanes = np.arange(32)
    expected = 63 * (a[..., None] >> lanes & 1).sum(1) + (b[:, :3, None] >> lanes & 1).sum(1)
    result = evaluate("gpu/popcount.wgsl", statements, a, b).view(np.uint8).reshape(-1, 4, 4)
    np.testing.assert_array_equal(result, expected.reshape(-1, 4, 8).transpose(0, 2, 1)[:, 4 * half : 4 * half + 4])
