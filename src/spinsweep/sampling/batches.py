"""Sizes batches of sweeps by the clock. No result depends on where a batch ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

BATCH_SECONDS = 0.1  # of work in a submit, so that Ctrl-C answers and display drivers do not reset


class BatchSizer:
    def __init__(self) -> None:
        self.sweeps = 1

    @contextmanager
    def batch(self, most: int) -> Iterator[int]:
        """Gives the number of sweeps to do and submit."""
        started, sweeps = time.perf_counter(), min(self.sweeps, most)
        yield sweeps
        # What was waited for is the batch before this one, so the size must change slowly.
        fitting = sweeps * BATCH_SECONDS / max(time.perf_counter() - started, 1e-6)
        if sweeps == self.sweeps:
            self.sweeps = max(1, int(min(2 * sweeps, max(sweeps // 2, fitting))))
