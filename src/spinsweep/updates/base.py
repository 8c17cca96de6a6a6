"""What every update states."""

from collections.abc import Callable
from dataclasses import dataclass

from spinsweep.model import Disorder, Model


@dataclass(frozen=True)
class Update:
    name: str
    paper: str
    kinds: tuple[str, ...]
    refusal: Callable[[Model, Disorder | None], str | None] = lambda model, disorder: None
