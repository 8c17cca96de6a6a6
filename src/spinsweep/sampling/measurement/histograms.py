"""Energy histograms whose cells widen by powers of two on one grid, so that any two can be merged."""

from dataclasses import dataclass

import numpy as np

from spinsweep.analysis.data import HISTOGRAM_SUMS
from spinsweep.arrays import Array, Floats, Integers

BLOCKS = 8
CELLS = 128
OVERLAP_CELLS = 101


@dataclass
class EnergyHistograms:
    """At each temperature, cell k holds the energy readings r with r >> shift == first + k."""

    first: Integers
    shift: Integers
    sums: Floats  # (block, temperature, cell, sum), of readings

    @classmethod
    def empty(cls, temperatures: int) -> "EnergyHistograms":
        first, shift = np.zeros((2, temperatures), np.int64)
        return cls(first, shift, np.zeros((BLOCKS, temperatures, CELLS, len(HISTOGRAM_SUMS))))

    def add(self, t: int, blocks: Integers, energies: Array, orders: Array, counts: Floats | None = None) -> None:
        """`counts` says how much each measurement counts, where that is not 1."""
        self._cover(t, int(energies.min()), int(energies.max()), 0)
        cells = blocks * CELLS + (energies.astype(np.int64) >> self.shift[t]) - self.first[t]
        energy, order = energies.astype(np.float64), orders.astype(np.float64)
        for k, values in enumerate((np.ones_like(energy), energy, energy**2, order, order**2, (order**2) ** 2)):
            weights = values if counts is None else values * counts
            self.sums[:, t, :, k] += np.bincount(cells, weights, BLOCKS * CELLS).reshape(BLOCKS, CELLS)

    def merge(self, other: "EnergyHistograms") -> None:
        for t in range(len(self.first)):
            used, edges = other._used(t)
            if len(used):
                self._cover(t, int(edges[0]), int(edges[-1]), int(other.shift[t]))
                self._pour(t, edges, other.sums[:, t, used])

    def _pour(self, t: int, edges: Integers, sums: Floats) -> None:
        cells = (edges >> self.shift[t]) - self.first[t]
        if (cells[1:] > cells[:-1]).all():  # far quicker
            self.sums[:, t, cells] += sums
        else:
            np.add.at(self.sums[:, t].swapaxes(0, 1), cells, sums.swapaxes(0, 1))

    def _used(self, t: int) -> tuple[Integers, Integers]:
        """The cells that are not empty, and their lowest readings."""
        used = np.flatnonzero(self.sums[:, t, :, 0].any(axis=0))
        return used, (self.first[t] + used) << self.shift[t]

    def _cover(self, t: int, low: int, high: int, shift: int) -> None:
        """Moves and widens the cells until they reach from `low` to `high`, and are at least 2^shift wide."""
        used, edges = self._used(t)
        if len(used):
            low, high, shift = min(low, int(edges[0])), max(high, int(edges[-1])), max(shift, int(self.shift[t]))
        while (high >> shift) - (low >> shift) >= CELLS:
            shift += 1
        if (low >> shift, shift) != (self.first[t], self.shift[t]):
            held = self.sums[:, t, used]
            self.first[t], self.shift[t], self.sums[:, t] = low >> shift, shift, 0
            self._pour(t, edges, held)


def overlap_cells(overlaps: Floats) -> Integers:
    return np.clip(((overlaps + 1) * (OVERLAP_CELLS / 2)).astype(np.int64), 0, OVERLAP_CELLS - 1)


def count_overlaps(overlaps: Floats) -> Integers:
    return np.bincount(overlap_cells(overlaps), minlength=OVERLAP_CELLS)
