"""Stopping a worker's flow run at a checkpoint, and leaving its state to whoever asked for the stop."""

from collections.abc import Iterator
from contextlib import contextmanager

from prefect.exceptions import Abort

from spinsweep.signals import ASKING_TO_STOP, handled
from spinsweep.tasks import lifeline


@contextmanager
def stoppable() -> Iterator[None]:
    """Within this a request to stop, even an earlier one, raises `Abort`, which Prefect does not take for a crash."""
    has_raised = False

    def stop(*_: object) -> None:
        nonlocal has_raised
        if not has_raised:  # a second request must not break into the cleaning up after the first
            has_raised = True
            raise Abort("The run was asked to stop.")

    with handled(ASKING_TO_STOP, stop):
        if lifeline.is_cut.is_set():
            stop()
        yield
