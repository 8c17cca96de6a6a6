"""Keeps a job's measurements in its record: it tells a measurer where each goes, and collects them now and then."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spinsweep.arrays import Array, Integers, ceil_div
from spinsweep.sampling.engine import Measurer
from spinsweep.sampling.measurement.accumulators import (
    BINS,
    CHANGED,
    HEADING,
    SWAPS,
    TRIPS,
)
from spinsweep.sampling.measurement.binning import TraceBinner
from spinsweep.sampling.measurement.histograms import OVERLAP_CELLS, EnergyHistograms
from spinsweep.sampling.numerics import int128
from spinsweep.sampling.record import Record, Stored

# A traced reading costs the host about what this many updates cost a fast card, times 25.
UPDATES_FOR_A_TRACE = 3_000_000


class MeasurementRecorder:
    """The measurer's sums start from zero after each `collect`; the record has all that came before."""

    def __init__(self, measurer: Measurer, stored: Stored, measured: int) -> None:
        self.measurer, self.accumulators = measurer, measurer.accumulators
        self.spec, self.chains = self.accumulators.spec, self.accumulators.chains
        self.measured = self.collected = measured
        self.record = record = {
            name: np.array(stored[name]) if name in stored else empty for name, empty in self._empty().items()
        }
        self.trace_times: list[int] = record["trace_times"].tolist()
        self.binner = TraceBinner(self.spec, record)
        measurer.write("series", record["series"])
        measurer.write("trace", record["trace"])
        self._reset_counters()

    def _empty(self) -> Record:
        chains, formats = self.chains, self.accumulators.formats
        record: Record = {name: np.zeros(*formats[name]) for name in ("marks", "series")}
        record |= {name: np.zeros(chains.temperatures, np.int64) for name in ("changed", "swaps")}
        record |= {"bin_length": np.array(1), "trips": np.array(0), "heading": np.zeros(chains.count, np.uint8)}
        record |= {"trace": np.zeros((0, chains.count, 3), np.int32), "trace_times": np.zeros(0, np.int64)}
        if chains.disorder:
            record["chain_totals"] = np.zeros(*formats["totals"])
        if self.spec.overlap_waves:
            record["overlap_histogram"] = np.zeros((chains.temperatures, OVERLAP_CELLS), np.int64)
        if chains.samples == range(1):  # histograms of different samples cannot be pooled
            record |= {f"histogram_{k}": v for k, v in vars(EnergyHistograms.empty(chains.temperatures)).items()}
        return record

    def aim_at(self, measurements: int, measure_every: int) -> None:
        """Merges bins so that this many measurements fit, and thins the trace to what the host can keep up with."""
        self.binner.finish()
        self.goal, self.trace_slots = measurements, self.accumulators.trace_slots
        self.bin_length = max(int(self.record["bin_length"]), 1 << (max(measurements - 1, 0) // BINS).bit_length())
        if self.collected and (factor := self.bin_length // int(self.record["bin_length"])) > 1:
            self.record["marks"] = self.record["marks"][np.minimum(np.arange(1, BINS + 1) * factor, BINS) - 1]
        self.record["bin_length"] = np.array(self.bin_length)
        affordable = ceil_div(UPDATES_FOR_A_TRACE, self.spec.model.sites * measure_every)
        self.trace_every = max(1, min(affordable, ceil_div(measurements, self.trace_slots)))

    def measure(self) -> None:
        index, slot = self.measured, None
        if (index + 1) % self.trace_every == 0:
            if len(self.trace_times) == self.trace_slots:
                self._take_trace(self.measurer.read_later("trace"))
            slot = len(self.trace_times)
            self.trace_times.append(index)
        self.measurer.measure(index, slot)
        self.measured += 1
        if self.measured % self.bin_length == 0:
            self.measurer.mark(index // self.bin_length)

    def fill_histograms(self) -> None:
        """Empties the trace."""
        if self.trace_times:
            self._take_trace(partial(self.measurer.read, "trace"))
        self.binner.finish()

    def _take_trace(self, fetch: Callable[[], Array]) -> None:
        self.binner.take(fetch, np.array(self.trace_times, np.int64), self.goal)
        self.trace_times = []

    def take_changes(self) -> Integers:
        """The changed spins at each temperature since the last call, which then stay out of the record."""
        before = self.record["changed"]
        self._collect_counters()
        changed, self.record["changed"] = self.record["changed"] - before, before
        return np.asarray(changed)

    def collect(self) -> Record:
        measurer, record = self.measurer, self.record
        self.binner.finish()
        self._collect_counters()
        record["trace_times"] = np.array(self.trace_times, np.int64)
        record["trace"] = (
            measurer.read("trace")[: len(self.trace_times)].copy() if self.trace_times else record["trace"][:0]
        )
        if self.measured > self.collected:
            self._collect_sums()
        # The large arrays are replaced, and never changed in place.
        return {name: array if name in ("marks", "series") else array.copy() for name, array in record.items()}

    def _collect_sums(self) -> None:
        measurer, record = self.measurer, self.record
        first, last = self.collected // self.bin_length, (self.measured - 1) // self.bin_length
        measurer.mark(last)
        marks = measurer.read("marks")[np.minimum(np.arange(first, BINS), last)]
        if self.collected:
            marks = np.concatenate([record["marks"][:first], int128.add(marks, record["marks"][-1])])
        record["marks"] = marks
        if "chain_totals" in record:
            record["chain_totals"] = int128.add(record["chain_totals"], measurer.read("totals"))
        measurer.write("totals", np.zeros(*self.accumulators.formats["totals"]))
        record["series"] = measurer.read("series")
        self.collected = self.measured

    def _collect_counters(self) -> None:
        counters, record = self.measurer.read("counters"), self.record
        sums = counters.reshape(4, -1, self.chains.temperatures).sum(axis=1, dtype=np.int64)
        record["changed"], record["swaps"] = record["changed"] + sums[CHANGED], record["swaps"] + sums[SWAPS]
        record["trips"] = np.array(record["trips"] + sums[TRIPS].sum())
        record["heading"] = counters[HEADING].astype(np.uint8)
        self._reset_counters()

    def _reset_counters(self) -> None:
        counters = np.zeros((4, self.chains.count), np.uint32)
        counters[HEADING] = self.record["heading"]
        self.measurer.write("counters", counters)
