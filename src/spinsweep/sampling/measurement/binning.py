"""Puts a job's traces into its histograms: a little after each submit, so that the device never waits for it."""

import math
from collections.abc import Callable

import numpy as np

from spinsweep.arrays import Array, Integers, ceil_div
from spinsweep.sampling.measurement.accumulators import ENERGY, ORDER, OVERLAP
from spinsweep.sampling.measurement.histograms import BLOCKS, EnergyHistograms, count_overlaps
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.record import Record

READINGS_AT_ONCE = 1 << 17  # they take the host far less time than a submit takes the device


class TraceBinner:
    def __init__(self, spec: MeasurementSpec, record: Record) -> None:
        self._spec, self._record = spec, record
        self._fetch: Callable[[], Array] | None = None
        self._has_arrived = False
        self._blocks: Integers = np.zeros(0, np.int64)
        self._waiting: list[tuple[int, Array]] = []  # a temperature, and its readings

    def take(self, fetch: Callable[[], Array], times: Integers, goal: int) -> None:
        """A trace of these of `goal` measurements. Blocks are by replica, and by time too where replicas are few."""
        self.finish()
        ladders = self._spec.chains.ladders
        stretches = ceil_div(BLOCKS, ladders)
        stretch = (2 * stretches * times // goal % stretches)[:, None]
        self._blocks = ((np.arange(ladders) * stretches + stretch) % BLOCKS).ravel()
        self._fetch, self._has_arrived = fetch, False

    def carry_on(self) -> None:
        """After a submit. Only the next one waits for a trace that this one reads."""
        if self._has_arrived:
            self._bin(READINGS_AT_ONCE)
        self._has_arrived = True

    def finish(self) -> None:
        self._bin(math.inf)

    def _bin(self, most: float) -> None:
        record, blocks = self._record, self._blocks
        if self._fetch:
            trace, self._fetch = self._fetch().reshape(-1, self._spec.chains.temperatures, 3), None
            self._waiting = list(enumerate(trace[: len(blocks)].swapaxes(0, 1)))
        while self._waiting and most > 0:
            t, readings = self._waiting.pop()
            most -= len(readings)
            if "histogram_sums" in record:
                histograms = EnergyHistograms(*(record[f"histogram_{name}"] for name in ("first", "shift", "sums")))
                histograms.add(t, blocks, readings[:, ENERGY], readings[:, ORDER])
            if "overlap_histogram" in record:
                record["overlap_histogram"][t] += count_overlaps(readings[:, OVERLAP] * self._spec.sums["overlap"].unit)
