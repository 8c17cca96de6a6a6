"""Finds the quickest dispatcher for a large job by trying them on its spins.

Whether a workgroup for each word keeps a card busy depends on how many units the card has, which WebGPU does not tell.
A rival wins only if it gives the very same spins, so no result depends on the clock.
"""

from collections.abc import Iterable

import numpy as np

from spinsweep.arrays import Array
from spinsweep.sampling.device.dispatchers import Dispatcher
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics import Key

LAP_SECONDS = 0.01
LAPS = 3
MOST_LAP_SWEEPS = 200
COMPARED_BYTES = 1 << 20  # at each end of the spins


def quickest(device: DeviceState, own: Dispatcher, rivals: Iterable[Dispatcher], key: Key, stretch: int) -> Dispatcher:
    """For `stretch` sweeps at a time. The spins are put back."""
    kept, stream = device.context.buffer(device.state_bytes), device.stream

    def lap(dispatcher: Dispatcher, sweeps: int) -> float:
        stream.copy(kept, device.spins)
        stream.wait()
        for first in range(0, sweeps, stretch):
            dispatcher.sweep(key, first, min(stretch, sweeps - first))
        return stream.seconds_to_finish()

    def ends() -> Array:
        size = min(COMPARED_BYTES, device.state_bytes)
        return np.array([device.spins.read(np.uint8, size, start) for start in (0, device.state_bytes - size)])

    stream.copy(device.spins, kept)
    try:
        sweeps = max(1, min(MOST_LAP_SWEEPS, int(2 * LAP_SECONDS / lap(own, 2))))
        winner, record, expected = own, min(lap(own, sweeps) for _ in range(LAPS)), ends()
        for rival in rivals:
            seconds = lap(rival, sweeps)
            if seconds < 1.2 * record and np.array_equal(ends(), expected):
                seconds = min(seconds, *(lap(rival, sweeps) for _ in range(LAPS - 1)))
                winner, record = (rival, seconds) if seconds < record else (winner, record)
    finally:
        stream.copy(kept, device.spins)
        stream.wait()
        kept.free()
    return winner
