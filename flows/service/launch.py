"""Running the flow for `spinsweep run`: on the server that is there, or on a temporary one, without Prefect's noise."""

import atexit
import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from spinsweep.errors import SpinsweepError
from spinsweep.running.options import Observer, Options
from spinsweep.study import Study

if TYPE_CHECKING:
    from spinsweep.flows.service.server import Server

RECORD_SECONDS = 60

# Kept until the process ends, so that a notebook's second run does not wait for a server again.
_temporary: "Server | None" = None


def launch(study: Study, options: Options, observer: Observer, dask: str | None = None) -> Path:
    """Runs `run_study` in this thread, and returns the archive's path. Its exceptions pass through."""
    if dask is not None:
        from spinsweep.tasks.dask.cluster import check_dask

        check_dask(dask, options.device)
    with _importing():
        url = None if _inside_flow() else _find_server(observer)
        import httpx

        from spinsweep.flows.service.connection import connected, few_retries, problem_with, quiet
        from spinsweep.flows.study import Caller, called_by, run_study

    caller = Caller(observer)
    if url is None:
        with called_by(caller):
            return run_study(study, **vars(options), dask=dask)
    is_temporary = _temporary is not None and url == _temporary.url
    if _temporary and is_temporary:
        _temporary.wait_until_ready()
    with connected(url), few_retries(), called_by(caller), quiet():
        try:
            return run_study(study, **vars(options), dask=dask)
        except httpx.HTTPError as error:
            if caller.archive is None:
                raise SpinsweepError(
                    f"Prefect's server at {url} failed: {error}. The same command resumes the run; "
                    "--direct needs no server."
                ) from None
            observer.warn(f"The archive is complete, but Prefect's server at {url} did not record it: {error}")
            return caller.archive
        finally:
            with suppress(httpx.HTTPError):
                _flush(caller.flow_run if is_temporary else None, len(caller.tasks), is_up=not problem_with(url))


def _inside_flow() -> bool:
    context = sys.modules.get("prefect.context")
    return context is not None and context.FlowRunContext.get() is not None


def _find_server(observer: Observer) -> str:
    global _temporary
    from spinsweep.flows.service.connection import announced_url, configured_url, problem_with, ui_address
    from spinsweep.flows.service.server import Server

    for url in dict.fromkeys(filter(None, (configured_url(), announced_url()))):
        if (problem := problem_with(url)) is None:
            observer.note(f"Prefect's server: {ui_address(url)}")
            return url
        observer.warn(f"Not using Prefect's server at {url}: {problem}.")
    if _temporary is None or _temporary.process.poll() is not None:
        observer.note("Starting Prefect's temporary server (--direct skips it; `spinsweep serve` keeps one up)")
        _temporary = Server(temporary=True)
        atexit.register(_temporary.stop)
    return _temporary.url


def _flush(flow_run: UUID | None, task_runs: int, *, is_up: bool) -> None:
    """Send what is queued, and wait until a temporary server has recorded every task of `flow_run`."""
    from prefect.client.orchestration import get_client

    from spinsweep.flows.service.prefect_internals import drop_events, send_queued

    if not is_up:
        drop_events()
    send_queued(RECORD_SECONDS)
    if flow_run is None or not is_up:
        return
    ended = {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED", "CANCELLED"]}}
    query = {"flow_runs": {"id": {"any_": [str(flow_run)]}}, "task_runs": {"state": ended}}
    deadline = time.monotonic() + RECORD_SECONDS
    with get_client(sync_client=True) as client:
        while client.request("POST", "/task_runs/count", json=query).json() < task_runs and time.monotonic() < deadline:
            time.sleep(0.1)


@contextmanager
def _importing() -> Iterator[None]:
    """Prefect's import builds many lasting objects, which the collector need not search, now, later or at exit."""
    if "prefect" in sys.modules or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
