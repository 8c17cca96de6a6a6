"""Sizes batches of work by the clock. No result depends on where a batch ends."""

import time
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

BATCH_SECONDS = 0.1  # of work in a submit, so that Ctrl-C answers and display drivers do not reset
SWEEPS = "sweeps"


class BatchSizer:
    """Sweeps and each action have their own limit, which starts at 1: work that is new to a run comes in gradually."""

    def __init__(self) -> None:
        self._limits: dict[Hashable, int] = {}
        self._spent: Counter[Hashable] = Counter()
        self.is_full = False

    def left(self, work: Hashable) -> int:
        return self._limits.get(work, 1) - self._spent[work]

    def spend(self, work: Hashable, count: int = 1) -> None:
        self._spent[work] += count
        self.is_full |= self.left(work) <= 0

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Around the work of one submit, and that submit."""
        started, self._spent, self.is_full = time.perf_counter(), Counter(), False
        yield
        # What was waited for is the batch before this one, so the sizes must change slowly.
        factor = min(2.0, max(0.5, BATCH_SECONDS / max(time.perf_counter() - started, 1e-6)))
        for work, count in self._spent.items():
            if factor < 1 or self.left(work) <= 0:
                self._limits[work] = max(1, int(factor * count))
