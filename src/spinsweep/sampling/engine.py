"""What the GPU engine and the NumPy engine both do. Work may be queued; whatever reads waits for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from spinsweep.arrays import Array, Integers
from spinsweep.sampling.measurement.accumulators import AccumulatorLayout
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics.boltzmann import Conditions


class Sweeper(Protocol):
    """One update of one kind of spin, on one engine."""

    def configure(self, conditions: Conditions) -> None: ...

    def sweep(self, first: int, count: int) -> None:
        """Sweeps `first` to `first + count - 1`, which share the high half of their number."""


class Spectra(Protocol):
    """The running mean of F_a conj(F_b), as (temperature, a, b, k): real parts where a <= b, else imaginary."""

    def add(self, taken: int) -> None:
        """Takes in every chain's spins, after `taken` such calls."""

    def read(self) -> Array: ...

    def write(self, mean: Array) -> None: ...


class Swapper(Protocol):
    """Exchanges replicas, by a measurer's latest energies, and follows them in its counters."""

    def configure(self, rates: Array) -> None: ...

    def swap(self, sweep: int, parity: int, counted: bool) -> None:
        """Offers a swap to temperatures t and t + 1, for each t of this parity."""


class Measurer(Protocol):
    accumulators: AccumulatorLayout

    def measure(self, index: int, trace_slot: int | None) -> None: ...

    def read_energies(self) -> None:
        """The energies alone, where `measure` has not just done it."""

    def energies(self) -> Integers:
        """The latest energy readings."""

    def swapper(self) -> Swapper: ...

    def mark(self, bin_index: int) -> None: ...

    def remember(self) -> None: ...

    def count_changes(self) -> None:
        """Counts the spins that differ from when `remember` was called."""

    def read(self, accumulator: str) -> Array: ...

    def write(self, accumulator: str, values: Array) -> None: ...

    def lowest_states(self, chains: Integers) -> Array:
        """The states in which these chains read their lowest energy."""

    def set_lowest_states(self, chains: Integers, states: Array) -> None: ...


class Engine(Protocol):
    """States are in a kind's stored form: one flat row for each chain."""

    def start(self) -> None: ...

    def get_state(self) -> Array: ...

    def set_state(self, state: Array) -> None: ...

    def measurer(self, spec: MeasurementSpec) -> Measurer: ...

    def spectra(self) -> Spectra: ...

    def submit(self) -> None:
        """Starts the queued work, and returns when the work submitted before it has ended."""

    def wait(self) -> None: ...

    def close(self) -> None: ...


def run_sweeps(sweeper: Sweeper, first: int, count: int) -> None:
    """Any number of sweeps: the key changes with the high half of the sweep number."""
    while count:
        run = min(count, (1 << 32) - first % (1 << 32))
        sweeper.sweep(first, run)
        first, count = first + run, count - run


@dataclass
class Overrelaxed:
    """On either engine: `passes` of over-relaxation, numbered on through the run, before each sweep of the update."""

    update: Sweeper
    relaxation: Sweeper
    passes: int

    def configure(self, conditions: Conditions) -> None:
        self.update.configure(conditions)
        self.relaxation.configure(conditions)

    def sweep(self, first: int, count: int) -> None:
        for sweep in range(first, first + count):
            probed_sweep(self, sweep, lambda: None)


def probed_sweep(sweeper: Sweeper, sweep: int, remember: Callable[[], None]) -> None:
    """One sweep that calls `remember` after any over-relaxation, which the acceptance must not count."""
    if isinstance(sweeper, Overrelaxed):
        run_sweeps(sweeper.relaxation, sweep * sweeper.passes, sweeper.passes)
        sweeper = sweeper.update
    remember()
    sweeper.sweep(sweep, 1)
