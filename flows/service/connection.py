"""Finding a Prefect server that is already running, and pointing Prefect's client at it."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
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

from spinsweep.flows.service.prefect_internals import console_handlers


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
            quiet(),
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


def connected(url: str) -> AbstractContextManager[Any]:
    """Within this, Prefect's clients, and the flow runs that a worker starts, use the server at `url`."""
    if (host := httpx.URL(url).host) in ("127.0.0.1", "localhost", "::1"):
        _bypass_proxy(host)
    updates: dict[Any, str] = {PREFECT_API_URL: url}
    # A server that spinsweep started here takes the password that it was started with.
    if url != configured_url() and (secret := get_current_settings().server.api.auth_string):
        updates[PREFECT_API_AUTH_STRING] = secret.get_secret_value()
    return temporary_settings(updates)


def few_retries() -> AbstractContextManager[Any]:
    """Within this, a request to a server that has gone is given up after about 6 s; Prefect's default is 62."""
    return temporary_settings(set_defaults={PREFECT_CLIENT_MAX_RETRIES: 2})


@contextmanager
def quiet() -> Iterator[None]:
    """Within this, Prefect's log goes to the server, but to the terminal only if the user has set its level."""

    def is_shown(record: logging.LogRecord) -> bool:
        return not record.name.startswith("prefect") or "PREFECT_LOGGING_LEVEL" in os.environ

    handlers = console_handlers()
    for handler in handlers:
        handler.addFilter(is_shown)
    # Otherwise each batch of the log that the server misses is reported straight to standard error.
    raises, logging.raiseExceptions = logging.raiseExceptions, "PREFECT_LOGGING_LEVEL" in os.environ
    try:
        yield
    finally:
        logging.raiseExceptions = raises
        for handler in handlers:
            handler.removeFilter(is_shown)


def _bypass_proxy(host: str) -> None:
    """Clusters often set a web proxy, which cannot reach a server on this host."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if host not in listed.split(",") and listed != "*":
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{listed},{host}".lstrip(",")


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
    lock = FileLock(f"{notice}.lock")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        pass
    else:
        notice.write_text(url)
    try:
        yield
    finally:
        lock.release()


def _notice() -> Path:
    # Hosts may share a home folder.
    return get_current_settings().home / f"spinsweep-serve-{socket.gethostname()}"
