"""`serve` and `worker`: the server, the deployments and the workers, from start to Ctrl-C."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import anyio
import httpx
from prefect import get_client
from prefect.settings import get_current_settings

from spinsweep.errors import InputError, SpinsweepError
from spinsweep.flows.service import connection, deployments
from spinsweep.flows.service.server import Server
from spinsweep.flows.service.workers import work
from spinsweep.gpu import Adapter
from spinsweep.gpu.lock import candidates
from spinsweep.running.options import Observer
from spinsweep.signals import ASKING_TO_STOP, handled
from spinsweep.study import Study


def serve(
    studies: Mapping[str, Study],
    adapters: Sequence[Adapter | None],
    results: Path,
    host: str | None,
    port: int | None,
    observer: Observer,
) -> None:
    """`studies` by their files."""
    with ExitStack() as stack:
        url, server = connection.configured_url(), None
        if url is None:
            if other := connection.announced_url():
                raise InputError(
                    f"`spinsweep serve` is already up, with the server {other}. Stop it, or set PREFECT_API_URL to "
                    "that address to add these studies to it."
                )
            observer.note("Starting Prefect's server")
            api = get_current_settings().server.api
            server = Server(host or api.host, api.port if port is None else port, temporary=False)
            stack.callback(server.stop)
            url = server.url
        elif host is not None or port is not None:
            raise InputError(f"PREFECT_API_URL is {url}, so no server is started: unset it, or drop --host and --port.")
        else:
            _check_reachable(url)
        stack.enter_context(connection.connected(url))
        client = stack.enter_context(get_client(sync_client=True))
        stops = stack.enter_context(_stop_signals())
        deployments.create_pool(client)
        form, served = deployments.deploy_form(client), deployments.deploy_studies(client, studies)
        if server:
            deployments.pause_all_but(client, served)
        stack.enter_context(connection.announced(url))
        ui = connection.ui_address(url)
        for study in studies.values():
            observer.note(f"Study {study.safe_name}: {_when(study)}")
        observer.note(f"Prefect's UI: {ui}")
        observer.note(f"Start a new study: {ui}{_newest_ui(ui)}/deployments/deployment/{form}/run")
        for adapter in adapters:
            observer.note(f"Worker for {_name(adapter)}")
        _work([str(adapter.index) if adapter else "numpy" for adapter in adapters], results, observer, stops, server)
        with suppress(httpx.HTTPError):
            for deployment in served:
                client.pause_deployment(deployment)
        connection.flush(url)


def pool_url() -> str:
    """The server that a worker joins."""
    url = connection.configured_url() or connection.announced_url()
    if url is None:
        raise InputError(
            "PREFECT_API_URL is not set. Set it to the server's address, such as http://HOST:4200/api, "
            "or start a server with `spinsweep serve`."
        )
    _check_reachable(url)
    return url


def run_worker(url: str, device: str | None, results: Path, observer: Observer) -> None:
    """One worker. Each of its runs takes the best free device among those that `device` names."""
    with connection.connected(url), get_client(sync_client=True) as client, _stop_signals() as stops:
        deployments.create_pool(client)
        observer.note(f"Prefect's server: {url}")
        observer.note("Worker for " + (" or ".join(map(_name, candidates(device))) or _name(None)))
        _work([device or os.environ.get("SPINSWEEP_DEVICE")], results, observer, stops, None)
        connection.flush(url)


def _work(
    devices: Sequence[str | None], results: Path, observer: Observer, stops: list[int], server: Server | None
) -> None:
    def should_stop() -> bool:
        if stops:
            observer.note("Stopping; runs write a checkpoint first.")
        return bool(stops) or (server is not None and server.process.poll() is not None)

    observer.note(f"Archives go to {results.absolute()}. Ready; Ctrl-C stops.")
    anyio.run(work, devices, results, observer.note, should_stop)
    if server and server.process.poll() is not None:
        raise SpinsweepError(f"Prefect's server has stopped; its log is {server.log}.")


def _newest_ui(ui: str) -> str:
    """Where Prefect has two UIs, a plain link into one opens the older."""
    with suppress(httpx.HTTPError, ValueError):
        return str(httpx.get(f"{ui}/ui-settings").json().get("v2_base_url") or "").rstrip("/")
    return ""


def _name(adapter: Adapter | None) -> str:
    return "NumPy" if adapter is None else f"device {adapter}"


def _check_reachable(url: str) -> None:
    if problem := connection.problem_with(url):
        raise SpinsweepError(f"PREFECT_API_URL is {url}, but that server cannot be used: {problem}.")


def _when(study: Study) -> str:
    if (schedule := study.schedule) is None:
        return "no schedule, so it runs when started from the UI"
    when = (
        f"every {schedule.interval:g} s"
        if schedule.cron is None
        else f"at '{schedule.cron}' {schedule.timezone or 'UTC'}"
    )
    return f"{when}, " + ("with a new seed" if schedule.each_run == "new_seed" else "extending the last archive")


@contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """Collects the signals that ask for a stop."""
    received: list[int] = []
    with handled(ASKING_TO_STOP, lambda number, _: received.append(number)):
        yield received
