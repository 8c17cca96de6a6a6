"""The two engines, which have the same methods; the NumPy engine documents them. Work may be queued on a device."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from spinsweep.sampling.device.engine import DeviceEngine
from spinsweep.sampling.device.measurer import DeviceMeasurer
from spinsweep.sampling.host.engine import HostEngine
from spinsweep.sampling.host.measurer import HostMeasurer
from spinsweep.sampling.numerics import Conditions

Engine = HostEngine | DeviceEngine
Measurer = HostMeasurer | DeviceMeasurer


class Sweeper(Protocol):
    """One update of one kind of spin, on one engine."""

    def configure(self, conditions: Conditions) -> None: ...

    def sweep(self, first: int, count: int) -> None:
        """Sweeps `first` to `first + count - 1`, which share the high half of their number."""


def run_sweeps(sweeper: Sweeper, first: int, count: int) -> None:
    """Any number of sweeps: the key changes with the high half of the sweep number."""
    while count > (room := (1 << 32) - first % (1 << 32)):
        sweeper.sweep(first, room)
        first, count = first + room, count - room
    if count:
        sweeper.sweep(first, count)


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
