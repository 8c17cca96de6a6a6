"""Starting Prefect's server: a temporary one for a run, or the one with a UI for `serve`."""

import ipaddress
import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from filelock import FileLock
from prefect.settings import get_current_settings

from spinsweep.errors import InputError, SpinsweepError
from spinsweep.flows.service.connection import problem_with
from spinsweep.tasks import lifeline
from spinsweep.tasks.isolation import PREFECT_DEFAULTS

LOOPBACK = "127.0.0.1"
STOP_SECONDS = 20


def check_host(host: str) -> None:
    """Whoever reaches Prefect's API can run code as this user."""
    try:
        is_loopback = host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_loopback = False
    secret = get_current_settings().server.api.auth_string
    if not is_loopback and not (secret and secret.get_secret_value()):
        raise InputError(
            f"--host {host!r} would let other machines run code on this one. Set "
            "PREFECT_SERVER_API_AUTH_STRING=user:password first, or keep 127.0.0.1 and use an SSH tunnel."
        )


class Server:
    """A server in a child process, which answers once this is made, and ends with this process at the latest."""

    def __init__(self, host: str = LOOPBACK, port: int = 0, *, temporary: bool) -> None:
        check_host(host)
        home = get_current_settings().home
        self.log = home / "spinsweep-server.log"
        with ExitStack() as starting:
            try:
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                # Two servers that start at once race to migrate the database.
                starting.enter_context(FileLock(home / "spinsweep-start.lock"))
                log = starting.enter_context(self.log.open("a"))
            except OSError as error:
                raise SpinsweepError(
                    f"Prefect's folder {home} cannot be written: {error.strerror}. "
                    "Set PREFECT_HOME to one that can, or run with --direct."
                ) from None
            self.process = subprocess.Popen(
                lifeline.command(
                    Path(__file__).with_name("server_main.py"), host, port, "temporary" if temporary else "full"
                ),
                env=_environment(home, temporary),
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                **lifeline.CHILD_OPTIONS,  # it must outlive a Ctrl-C, to record how the runs ended
            )
            if sys.platform != "win32" and self.process.stdin:  # a forked copy of this process must not keep it up
                os.register_at_fork(after_in_child=self.process.stdin.close)
            assert self.process.stdout
            try:
                self.url = self._wait_until_ready(host, port, starting.enter_context(self.process.stdout))
            except BaseException:
                self.stop()
                raise

    def _wait_until_ready(self, host: str, port: int, said: IO[str]) -> str:
        answer = said.readline().strip()
        if not answer.isdigit():
            raise InputError(f"Cannot listen on {host}, port {port}: {answer}. Choose another --port or --host.")
        host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
        url = f"http://{f'[{host}]' if ':' in host else host}:{answer}/api"
        if problem := problem_with(url, get_current_settings().server.ephemeral.startup_timeout_seconds):
            self.stop()
            settings = get_current_settings().server.database.model_fields_set
            is_own_database = "connection_url" in settings or "driver" in settings
            raise SpinsweepError(
                f"Prefect's server did not start: {said.read().strip().rstrip('.') or problem}. Its log is {self.log}. "
                + ("Check PREFECT_SERVER_DATABASE_CONNECTION_URL" if is_own_database else "Try another PREFECT_HOME")
                + ", or run with --direct."
            )
        return url

    def stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_SECONDS)
        self.process.kill()
        self.process.wait()


def _environment(home: Path, temporary: bool) -> dict[str, str]:
    defaults = PREFECT_DEFAULTS | {
        "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL" if temporary else "WARNING",
        # Prefect's default lets any web page that the user opens call the API.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": "",
        # Prefect's default is inside its own package, which may be read-only.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "spinsweep-ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    }
    fixed = {
        "PREFECT_SERVER_API_BASE_PATH": "/api",
        "PREFECT_SERVER_UI_API_URL": "/api",  # relative, so that it holds through a tunnel
        "PREFECT_SERVER_UI_ENABLED": str(not temporary),
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": str(not temporary),
    }
    return {**defaults, **os.environ, **get_current_settings().to_environment_variables(exclude_unset=True), **fixed}
