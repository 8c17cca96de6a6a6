"""What every update states."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol

from spinsweep.arrays import Array
from spinsweep.model.disorder import Disorder
from spinsweep.model.hamiltonian import Model


class TwoStateRules(Protocol):
    """An update's file, if it has rules for Ising spins. gap = β(E_down - E_up)."""

    def chance_down(self, gap: Decimal) -> list[Decimal]: ...

    def two_state(self, spins: Array, gap: Array, uniform: Array) -> Array: ...


@dataclass(frozen=True)
class Update:
    name: str
    paper: str
    kinds: tuple[str, ...]
    refusal: Callable[[Model, Disorder | None], str | None] = lambda model, disorder: None
