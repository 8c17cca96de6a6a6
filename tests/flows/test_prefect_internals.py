"""The contract with Prefect's private parts. A failure here after an upgrade names what has to follow it."""

import ast
import logging
import socket
import threading
from pathlib import Path

import anyio
import pytest
from prefect.context import FlowRunContext
from prefect.events import Event
from prefect.events.clients import AssertingEventsClient
from prefect.events.worker import EventsWorker
from prefect.exceptions import Pause
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect.states import Suspended
from prefect.workers.base import BaseWorker
from prefect.workers.process import ProcessWorker

from spinsweep.flows.service import prefect_internals
from spinsweep.flows.service.workers import DeviceWorker

ROOT = Path(__file__).parents[2]


class SlowClient(AssertingEventsClient):
    is_sending, may_finish = threading.Event(), threading.Event()

    async def _emit(self, event):
        self.is_sending.set()
        await anyio.to_thread.run_sync(self.may_finish.wait, 60)
        await super()._emit(event)


@pytest.fixture(autouse=True)
def no_server():
    """With no address, the worker that sends events would start a server, which it never asks here."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with temporary_settings({PREFECT_API_URL: f"http://127.0.0.1:{closed.getsockname()[1]}/api"}):
            yield


def queue_three_events():
    SlowClient.is_sending.clear()
    SlowClient.may_finish.clear()
    worker = EventsWorker.instance(SlowClient)
    for _ in range(3):
        worker.send(Event(event="test", resource={"prefect.resource.id": "test"}))
    assert SlowClient.is_sending.wait(60)


def test_queued_events_are_sent():
    queue_three_events()
    SlowClient.may_finish.set()
    prefect_internals.send_queued(60)
    assert len(SlowClient.last.events) == 3


def test_dropped_events_are_not_sent():
    queue_three_events()
    prefect_internals.drop_events()
    SlowClient.may_finish.set()
    prefect_internals.send_queued(60)
    assert len(SlowClient.last.events) == 1


def test_our_worker_does_not_replace_the_process_worker():
    assert BaseWorker.get_worker_class_from_type("process") is ProcessWorker
    assert BaseWorker.get_worker_class_from_type("spinsweep") is DeviceWorker


def test_every_handler_by_which_prefect_reaches_the_terminal_is_known():
    loggers = [logging.getLogger(name) for name in list(logging.root.manager.loggerDict) if name.startswith("prefect")]
    streams = {handler for logger in loggers for handler in logger.handlers if hasattr(handler, "stream")}
    assert streams and streams <= set(prefect_internals.console_handlers())


def test_a_flows_context_holds_a_request_to_pause_that_raises():
    request = FlowRunContext.model_fields["flow_run_suspension_request"].default_factory()
    request.raise_if_requested()
    request.mark_requested(Suspended())
    with pytest.raises(Pause):
        request.raise_if_requested()


def private_names(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "os"):
            names = [node.attr]
        elif isinstance(node, ast.ImportFrom):
            names = [*node.module.split("."), *(alias.name for alias in node.names)]
        elif isinstance(node, ast.Import):
            names = [part for alias in node.names for part in alias.name.split(".")]
        else:
            continue
        yield from (name for name in names if name.startswith("_") and not name.endswith("__"))


def test_no_other_file_uses_a_private_part():
    files = [*ROOT.glob("flows/**/*.py"), *ROOT.glob("tasks/**/*.py")]
    assert [file.name for file in files if any(private_names(file))] == ["prefect_internals.py"]
