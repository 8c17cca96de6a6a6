"""Time spinsweep's sum against torch.sum and its real FFTs against cuFFT, on one NVIDIA card, data resident.

Needs PyTorch with CUDA and CuPy. Every result is checked against NumPy in float64. Prints a Markdown table.
"""

import itertools
import math
import statistics
import time

import numpy as np

from spinsweep import gpu
from spinsweep.gpu.fft import FFTPlan
from spinsweep.gpu.reductions import Reduction

SHAPES = [(64, 64), (256, 256), (1024, 1024), (32, 32, 32), (48, 48, 48)]
SUM_ITEMS = 2**28
FFT_ITEMS = 2**26  # several times any card's cache
CALLS, ROUNDS = 200, 5
CALLS_IN_A_SUBMIT = 40  # the host encodes the next while the device works


def seconds(call, wait):
    """The median time of one call among many in a row, by the host's clock. The first round warms up."""
    times = []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        wait()
        times.append((time.perf_counter() - start) / CALLS)
    return statistics.median(times[1:])


def our_seconds(context, work):
    stream = context.stream()
    calls = itertools.count(1)

    def call():
        work.encode(stream)
        if next(calls) % CALLS_IN_A_SUBMIT == 0:
            stream.submit()

    return seconds(call, stream.wait)


def print_row(case, ours, theirs, error):
    if not error < 1e-5:
        raise SystemExit(f"{case}: relative error {error}")
    print(f"| {case} | {ours * 1e3:.3f} | {theirs * 1e3:.3f} | {theirs / ours:.0%} | {error:.0e} |")


def relative_error(result, expected):
    return np.linalg.norm(result - expected) / np.linalg.norm(expected)


def compare_sum(context, data):
    import torch

    target, tensor = context.buffer(4), torch.from_numpy(data).cuda()
    ours = our_seconds(context, Reduction(context, "sum", np.float32, 1, data.size, context.upload(data), target))
    theirs = seconds(lambda: torch.sum(tensor), torch.cuda.synchronize)
    print_row("Sum of 2^28", ours, theirs, relative_error(target.read(np.float32, 1), data.sum(dtype=np.float64)))


def compare_fft(context, data, shape):
    """cuFFT is called with a ready plan and output, so that it pays for no allocation, copy or scaling."""
    import cupy
    from cupyx.scipy.fft import get_fft_plan

    batch, axes = FFT_ITEMS // math.prod(shape), tuple(range(1, len(shape) + 1))
    data = data[: batch * math.prod(shape)].reshape(batch, *shape) - np.float32(0.5)
    expected = np.fft.rfftn(data[-2:].astype(np.float64), axes=axes)
    forward, inverse = FFTPlan(context, shape, batch, "r2c"), FFTPlan(context, shape, batch, "c2r")
    spectra, back = context.buffer(forward.target_bytes), context.buffer(inverse.target_bytes)
    real, half = cupy.asarray(data), cupy.empty((batch, *expected.shape[1:]), np.complex64)
    wait, name = cupy.cuda.Device().synchronize, f"{batch:,} of {' x '.join(map(str, shape))}"

    ours = our_seconds(context, forward.bind(context.upload(data), spectra))
    peer = get_fft_plan(real, axes=axes, value_type="R2C")
    theirs = seconds(lambda: peer.fft(real, half, cupy.cuda.cufft.CUFFT_FORWARD), wait)
    result = spectra.read(np.complex64, expected.size, forward.target_bytes - 8 * expected.size)
    np.testing.assert_array_less(relative_error(half[-2:].get(), expected), 1e-5)
    print_row(f"Real to complex, {name}", ours, theirs, relative_error(result, expected.ravel()))

    ours = our_seconds(context, inverse.bind(spectra, back))
    peer = get_fft_plan(half, shape=shape, axes=axes, value_type="C2R")
    theirs = seconds(lambda: peer.fft(half, real, cupy.cuda.cufft.CUFFT_INVERSE), wait)
    error = relative_error(back.read(np.float32, data.size), data.ravel())
    print_row(f"Complex to real, {name}", ours, theirs, error)


def main():
    context = gpu.get_context()
    data = np.random.default_rng(0).random(SUM_ITEMS, np.float32)
    print(f"{context.name}, {context.backend}, driver {context.driver}\n")
    print(
        "| Case (float32) | spinsweep, ms | Peer, ms | Speed against the peer | Relative error |\n|---|---|---|---|---|"
    )
    compare_sum(context, data)
    for shape in SHAPES:
        compare_fft(context, data, shape)


if __name__ == "__main__":
    main()
