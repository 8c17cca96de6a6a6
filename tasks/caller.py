"""What passes between a flow and its caller in the same process, beside the parameters that Prefect stores."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID

from spinsweep.running.options import Observer


@dataclass
class Caller:
    observer: Observer = field(default_factory=Observer)
    flow_run: UUID | None = None
    tasks: list[str] = field(default_factory=list)  # the name of each that has started
    archive: Path | None = None


current_caller: ContextVar[Caller] = ContextVar("caller")


@contextmanager
def called_by(observer: Observer) -> Iterator[Caller]:
    token = current_caller.set(Caller(observer))
    try:
        yield current_caller.get()
    finally:
        current_caller.reset(token)
