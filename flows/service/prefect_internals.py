"""Every use of a part of Prefect that it does not promise to keep. A contract test holds each against Prefect."""

import logging
import queue
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker


class OwnWorkerType:
    """A worker that inherits this does not replace the process worker in Prefect's register of types."""

    @classmethod
    def __dispatch_key__(cls) -> str | None:
        return "spinsweep"


def console_handlers() -> list[logging.Handler]:
    """Those by which Prefect's log can reach the terminal."""
    return [handler for name in ("", "prefect", "prefect._internal") for handler in logging.getLogger(name).handlers]


def send_queued(seconds: float) -> None:
    """Waits until the events and the log have gone to the server."""
    # In a thread: where an event loop is running, as in a notebook, `drain_all` returns a coroutine and does not wait.
    with ThreadPoolExecutor(1) as thread:
        for drain in (EventsWorker.drain_all, APILogWorker.drain_all):
            thread.submit(drain, timeout=seconds).result()


def drop_events() -> None:
    """At exit Prefect spends seconds on each event for a dead server."""
    for worker in list(EventsWorker._instances.values()):  # type: ignore[misc]
        with suppress(queue.Empty):
            while worker._queue.get_nowait() is not None:
                pass
            worker._queue.put_nowait(None)  # its signal to stop
