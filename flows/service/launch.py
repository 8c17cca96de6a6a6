"""Running the flow for `spinsweep run`: on the server that is there, or on a temporary one, without Prefect's noise."""

import atexit
import time
from contextlib import suppress
from pathlib import Path
from uuid import UUID

import httpx
from prefect import get_client
from prefect.context import FlowRunContext
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

from spinsweep.errors import SpinsweepError
from spinsweep.flows.service import connection
from spinsweep.flows.service.server import Server
from spinsweep.flows.study import run_study
from spinsweep.running.options import Observer, Options
from spinsweep.study import Study
from spinsweep.tasks.caller import called_by
from spinsweep.tasks.dask.cluster import check_dask

RECORD_SECONDS = 60

# Kept until the process ends, so that a notebook's second run does not wait for a server again.
_temporary: Server | None = None


def launch(study: Study, options: Options, observer: Observer, dask: str | None = None) -> Path:
    """Runs `run_study` in this thread, and returns the archive's path. Its exceptions pass through."""
    if dask is not None:
        check_dask(dask, options.device)
    if FlowRunContext.get():  # a subflow uses its parent's server
        with called_by(observer):
            return run_study(study, **vars(options), dask=dask)
    url = _find_server(observer)
    # With few retries, a request to a server that has gone is given up after about 6 s; Prefect's default is 62.
    few_retries = temporary_settings(set_defaults={PREFECT_CLIENT_MAX_RETRIES: 2})
    with connection.connected(url), few_retries, called_by(observer) as caller:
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
            if connection.flush(url) and _temporary and url == _temporary.url and caller.flow_run:
                _wait_for_tasks(caller.flow_run, len(caller.tasks))


def _find_server(observer: Observer) -> str:
    global _temporary
    for url in dict.fromkeys(filter(None, (connection.configured_url(), connection.announced_url()))):
        if (problem := connection.problem_with(url)) is None:
            observer.note(f"Prefect's server: {connection.ui_address(url)}")
            return url
        observer.warn(f"Not using Prefect's server at {url}: {problem}.")
    if _temporary is None or _temporary.process.poll() is not None:
        observer.note("Starting Prefect's temporary server (--direct skips it; `spinsweep serve` keeps one up)")
        _temporary = Server(temporary=True)
        atexit.register(_temporary.stop)
    return _temporary.url


def _wait_for_tasks(flow_run: UUID, count: int) -> None:
    """A temporary server must not stop before it has recorded them all."""
    ended = {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED", "CANCELLED"]}}
    query = {"flow_runs": {"id": {"any_": [str(flow_run)]}}, "task_runs": {"state": ended}}
    deadline = time.monotonic() + RECORD_SECONDS
    with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        while client.request("POST", "/task_runs/count", json=query).json() < count and time.monotonic() < deadline:
            time.sleep(0.1)
