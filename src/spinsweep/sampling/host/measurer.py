"""Measurements in NumPy."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.sampling.host.readings import Readings
from spinsweep.sampling.host.tempering import HostSwapper
from spinsweep.sampling.measurement.accumulators import (
    CHANGED,
    SERIES,
    AccumulatorLayout,
)
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics import int128


class HostMeasurer:
    def __init__(self, spec: MeasurementSpec, spins: Array) -> None:
        self.spec, self.spins, self.chains = spec, spins, spec.chains
        self.accumulators = AccumulatorLayout(spec, self.chains)
        self.readings = Readings(spec)
        self.arrays: dict[str, Array] = {name: np.zeros(*form) for name, form in self.accumulators.formats.items()}
        self.lowest, self.latest = spins.copy(), np.zeros(self.chains.count, np.int64)

    def measure(self, index: int, trace_slot: int | None) -> None:
        readings, arrays = self.readings.all(self.spins), self.arrays
        squares = {name: (values * values).sum(axis=0) for name, values in readings.items()}
        forms = {
            "sum": lambda group: int128.limbs_of(readings[group][0]),
            "root": lambda group: int128.limbs_of(_root(squares[group])),
            "square": lambda group: int128.limbs_of(squares[group]),
            "fourth": lambda group: int128.limbs_of_square(squares[group]),
        }
        moments = np.array([forms[moment.form](moment.sum) for moment in self.spec.moments])
        arrays["totals"] = int128.carried(moments + arrays["totals"])

        self.latest[:] = readings["energy"][0]
        overlap = np.zeros_like(self.latest)
        if "overlap" in readings:
            overlap = readings["overlap"][0] if self.accumulators.signed_overlap else _root(squares["overlap"])
        values = np.stack([self.latest, _root(squares["order"]), overlap], axis=-1)
        arrays["series"][index % SERIES] = values[: self.accumulators.series_chains, :2]
        if trace_slot is not None:
            arrays["trace"][trace_slot] = values
        lower = self.latest < arrays["lowest"]
        arrays["lowest"][lower] = self.latest[lower]
        self.lowest[:, lower] = self.spins[:, lower]

    def read_energies(self) -> None:
        self.latest[:] = self.readings.energy(self.spins)

    def energies(self) -> Integers:
        return self.latest

    @cached_property
    def swapper(self) -> HostSwapper:
        return HostSwapper(self.chains, self.spins, self.latest, self.arrays["counters"])

    def mark(self, bin_index: int) -> None:
        self.arrays["marks"][bin_index] = self.accumulators.pooled(self.arrays["totals"])

    def remember(self) -> None:
        self.before = self.spins[:: self.accumulators.probe_stride].copy()

    def count_changes(self) -> None:
        """Counts the spins that differ from when `remember` was called."""
        changed = self.before != self.spins[:: self.accumulators.probe_stride]
        changed = changed.reshape(*changed.shape[:2], -1).any(axis=-1)
        changed &= self.readings.occupied[:: self.accumulators.probe_stride]
        self.arrays["counters"][CHANGED] += changed.sum(axis=0, dtype=np.uint32)

    def read(self, accumulator: str) -> Array:
        return self.arrays[accumulator].copy()

    def read_later(self, accumulator: str) -> Callable[[], Array]:
        """As it is now. A device works on meanwhile."""
        values = self.read(accumulator)
        return lambda: values

    def write(self, accumulator: str, values: Array) -> None:
        self.arrays[accumulator][: len(values)] = values

    def lowest_states(self, chains: Integers) -> Array:
        return self.chains.kind.to_state(self.lowest[:, chains].swapaxes(0, 1))

    def set_lowest_states(self, chains: Integers, states: Array) -> None:
        self.lowest[:, chains] = self.chains.spins(states).swapaxes(0, 1)


def _root(squares: Integers) -> Integers:
    """floor(sqrt), exactly."""
    root = np.sqrt(squares).astype(np.int64)
    root -= root * root > squares
    return np.asarray(root + ((root + 1) ** 2 <= squares))
