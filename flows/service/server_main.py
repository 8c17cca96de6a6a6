"""The process of Prefect's server. It prints its port, or why it has none, and then the reason if it cannot start."""

import gc
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any, TextIO

from spinsweep.tasks import lifeline


def run_server(host: str, port: str, kind: str) -> None:
    """Listens before the slow imports; early requests wait in the backlog."""
    parent = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
    os.dup2(2, 1)
    try:
        listener = socket.create_server((host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        print((error.strerror or str(error)).partition(" (while")[0], file=parent, flush=True)
        sys.exit(1)
    print(listener.getsockname()[1], file=parent, flush=True)

    gc.disable()
    with _reported_to(parent):
        import uvicorn
        from prefect.server.api.server import create_app

        _let_sqlite_writers_wait()
        app = create_app(ephemeral=kind == "temporary", final=True)
    gc.freeze()
    gc.enable()
    lifespan = app.router.lifespan_context

    @asynccontextmanager
    async def reported_lifespan(app: Any) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            with _reported_to(parent):  # the database is first opened here
                await stack.enter_async_context(lifespan(app))
            yield

    app.router.lifespan_context = reported_lifespan
    uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=2)).run([listener])


@contextmanager
def _reported_to(parent: TextIO) -> Iterator[None]:
    """The parent would otherwise learn only that its connection was reset."""
    try:
        yield
    except Exception as error:
        cause = getattr(error, "orig", None) or error  # the database's own words, within SQLAlchemy's
        print((str(cause) or type(cause).__name__).splitlines()[0][:500], file=parent, flush=True)
        raise


def _let_sqlite_writers_wait() -> None:
    """Makes every transaction take SQLite's write lock as it begins, where it can wait for it.

    Most of Prefect's begin by reading. SQLite refuses such a one at once if another has written in the meantime, or is
    writing; the server then answers 503, which Prefect's client retries and its UI does not.
    """
    from prefect.server.database.configurations import AioSqliteConfiguration
    from prefect.server.database.dependencies import set_database_config
    from prefect.settings import PREFECT_SERVER_DATABASE_CONNECTION_URL

    class WaitingSqlite(AioSqliteConfiguration):
        def begin_transaction(self, session: Any, with_for_update: bool = False) -> Any:
            return super().begin_transaction(session, with_for_update=True)

    if (url := PREFECT_SERVER_DATABASE_CONNECTION_URL.value()).startswith("sqlite"):
        set_database_config(WaitingSqlite(connection_url=url))


if __name__ == "__main__":
    lifeline.hold(signal.SIGTERM)
    run_server(*sys.argv[1:])
