"""The arrays in which an engine gathers measurements. Both engines hold the same ones, bit for bit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spinsweep.arrays import Words, ceil_div
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics import int128

BINS = 64
GROUPS = 16
MARK_BYTES = 1 << 27  # WebGPU's baseline for one binding
SERIES = 1024
TRACE_ENTRIES = 1 << 20
PROBED_SITES = 4096
PROBE_EVERY = 16  # measurements between counts of the acceptance
LAST_PROBE = 1 << 22  # so that the counts fit 32 bits
NO_ENERGY = np.iinfo(np.int32).max

ENERGY, ORDER, OVERLAP = range(3)  # in `trace`
CHANGED, SWAPS, TRIPS, HEADING = range(4)  # in `counters`
UP, DOWN = 1, 2  # headings: last at the coldest end; at the hottest since then


def probes(measurements: int) -> int:
    return ceil_div(min(measurements, LAST_PROBE), PROBE_EVERY)


@dataclass(frozen=True)
class AccumulatorLayout:
    """
    totals    (moment, chain) wide sums since they were last cleared
    marks     (bin, group, temperature, moment) `totals` pooled over each group at the end of a bin
    series    (measurement % SERIES, chain, 2) energy and order of the first chains
    trace     (slot, chain, 3) a thinned stream for the histograms
    lowest    (chain) the lowest energy reading
    counters  (4, chain)
    """

    spec: MeasurementSpec
    chains: Chains

    @property
    def group_ladders(self) -> int:
        """Ladders in a group, except perhaps the last; with disorder, groups are of whole samples."""
        chains = self.chains
        if chains.disorder:
            return chains.replicas * ceil_div(len(chains.samples), self._most_groups)
        return ceil_div(chains.replicas, self._most_groups)

    @property
    def _most_groups(self) -> int:
        """Fewer where a cell has so many sublattices, each with a moment, that the marks would not fit."""
        if not self.spec.model.sublattices:
            return GROUPS
        return max(1, min(GROUPS, MARK_BYTES // (16 * BINS * self.chains.temperatures * len(self.spec.moments))))

    @property
    def groups(self) -> int:
        return ceil_div(self.chains.ladders, self.group_ladders)

    @property
    def series_chains(self) -> int:
        chains = self.chains
        return chains.temperatures * max(1, min(8, chains.ladders, 256 // chains.temperatures))

    @property
    def trace_slots(self) -> int:
        return max(1, min(TRACE_ENTRIES // self.chains.count, 1 << 15))

    @property
    def probe_stride(self) -> int:
        """Acceptance is counted on every so many sites. The stride is odd, so that it meets both colours."""
        return self.spec.model.sites // PROBED_SITES | 1

    @property
    def probed_sites(self) -> int:
        return ceil_div(self.spec.model.sites, self.probe_stride)

    @property
    def probed_spins(self) -> float:
        """At one temperature, on average: empty sites do not count."""
        disorder = self.chains.disorder
        return max(1.0, self.probed_sites * self.chains.ladders * (1 - (disorder.vacancies if disorder else 0)))

    @property
    def signed_overlap(self) -> bool:
        return self.spec.model.spin.components == 1

    @cached_property
    def formats(self) -> dict[str, tuple[tuple[int, ...], type]]:
        chains, moments = self.chains, len(self.spec.moments)
        traced = min(self.trace_slots, self.spec.most or self.trace_slots)
        return {
            "totals": ((moments, chains.count, 4), np.uint32),
            "marks": ((BINS, self.groups, chains.temperatures, moments, 4), np.uint32),
            "series": ((SERIES, self.series_chains, 2), np.int32),
            "trace": ((traced, chains.count, 3), np.int32),
            "lowest": ((chains.count,), np.int32),
            "counters": ((4, chains.count), np.uint32),
        }

    def pooled(self, totals: Words) -> Words:
        """From the form of `totals` to that of one of the `marks`."""
        chains = self.chains
        by_ladder = totals.reshape(len(totals), chains.ladders, chains.temperatures, 4)
        sums = np.add.reduceat(by_ladder, np.arange(0, chains.ladders, self.group_ladders), axis=1, dtype=np.int64)
        return int128.carried(sums.transpose(1, 2, 0, 3))
