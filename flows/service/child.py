"""The entry point of the processes that spinsweep starts: Prefect's server, and a worker's flow runs."""

import gc
import os
import runpy
import signal
import socket
import sys
import threading
import time


def command(*arguments: object) -> list[str]:
    # -P keeps this folder, whose files might hide other modules, off the import path.
    # By its path, because importing its package imports Prefect.
    return [sys.executable, "-P", __file__, str(os.getpid()), *map(str, arguments)]


def stop_with_parent(parent: int) -> None:
    """Ask this process to stop once its parent has gone, even by kill -9."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)

    # Windows keeps a dead parent's id, and its launcher stands between the two.
    if os.name != "nt":
        threading.Thread(target=watch, daemon=True).start()


def run_server(host: str, port: str, kind: str) -> None:
    """Listen before the slow imports, and print the port, or why not; early requests wait in the backlog."""
    try:
        listener = socket.create_server((host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        print(os.strerror(error.errno) if error.errno and error.errno > 0 else error, flush=True)
        sys.exit(1)
    print(listener.getsockname()[1], flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=kind == "temporary", final=True)
    gc.freeze()
    gc.enable()
    uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=2)).run([listener])


if __name__ == "__main__":
    stop_with_parent(int(sys.argv[1]))
    if sys.argv[2] == "server":
        run_server(*sys.argv[3:])
    else:
        if hasattr(os, "setsid"):  # only the worker hears the terminal's Ctrl-C, and it stops its runs in order
            os.setsid()
        del sys.argv[1:]
        runpy.run_module("prefect.engine", run_name="__main__")  # on the flow run that the environment names
