"""Finding a Prefect server that is already running, and pointing Prefect's client at it."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
from filelock import FileLock, Timeout
from prefect import get_client
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    PREFECT_CLIENT_MAX_RETRIES,
    get_current_settings,
    temporary_settings,
)

from spinsweep.flows.service.prefect_internals import console_handlers, drop_events, send_queued
from spinsweep.tasks.isolation import environment
from spinsweep.tasks.logs import filtered

FLUSH_SECONDS = 60


def configured_url() -> str | None:
    """PREFECT_API_URL, from the environment, a profile or any other of Prefect's sources."""
    return get_current_settings().api.url or None


def ui_address(url: str) -> str:
    own = get_current_settings().ui_url if url == configured_url() else None
    return (own or url).rstrip("/").removesuffix("/api")


def problem_with(url: str, timeout: float = 20) -> str | None:
    """Why the server at `url` cannot be used, or None if it can."""
    try:
        with (
            connected(url),
            temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
            get_client({"timeout": timeout}, sync_client=True) as client,
        ):
            client.read_flows(limit=1)  # unlike the health check, this needs the password, if there is one
    except httpx.HTTPStatusError as error:
        if (code := error.response.status_code) == httpx.codes.UNAUTHORIZED:
            return "it wants the right PREFECT_API_AUTH_STRING"
        return f"it answers with status {code}" + ("" if "/api" in url else "; the address should end in /api")
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, RuntimeError) as error:
        return str(error.__cause__ or error) or type(error).__name__
    return None


@contextmanager
def connected(url: str) -> Iterator[None]:
    """Within this, Prefect's clients, and the flow runs that a worker starts, use the server at `url`.

    Prefect's log goes there, but to the terminal only if the user has set its level.
    """
    updates: dict[Any, str] = {PREFECT_API_URL: url}
    # A server that spinsweep started here takes the password that it was started with.
    if url != configured_url() and (secret := get_current_settings().server.api.auth_string):
        updates[PREFECT_API_AUTH_STRING] = secret.get_secret_value()
    with ExitStack() as stack:
        # Clusters often set a web proxy, which cannot reach a server on this host. The lower-case name wins.
        listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
        if (host := httpx.URL(url).host) in ("127.0.0.1", "localhost", "::1") and listed != "*":
            stack.enter_context(environment({"no_proxy": f"{listed},{host}".lstrip(",")}))
        if "PREFECT_LOGGING_LEVEL" not in os.environ:
            stack.enter_context(filtered(console_handlers(), lambda record: not record.name.startswith("prefect")))
            # Otherwise each batch of the log that the server misses is reported straight to standard error.
            stack.callback(setattr, logging, "raiseExceptions", logging.raiseExceptions)
            logging.raiseExceptions = False
        with temporary_settings(updates):
            yield


def flush(url: str) -> bool:
    """Sends the queued events and log while the server is still up, and says whether it is.

    Left until this process exits, they would be offered to a stopped server for a minute.
    """
    is_up = problem_with(url) is None
    if not is_up:
        drop_events()
    send_queued(FLUSH_SECONDS)
    return is_up


def announced_url() -> str | None:
    """The server of a `spinsweep serve` that is up on this host. The lock tells a live notice from a stale one."""
    notice = _notice()
    try:
        if notice.exists():
            with FileLock(f"{notice}.lock", timeout=0):
                pass
    except Timeout:
        return notice.read_text() or None
    except OSError:
        pass
    return None


@contextmanager
def announced(url: str) -> Iterator[None]:
    """Let `announced_url` find `url`, unless another `serve` was here first."""
    notice = _notice()
    with ExitStack() as stack:
        with suppress(Timeout):
            stack.enter_context(FileLock(f"{notice}.lock", timeout=1))
            notice.write_text(url)
        yield


def _notice() -> Path:
    # Hosts may share a home folder.
    return get_current_settings().home / f"spinsweep-serve-{socket.gethostname()}"
