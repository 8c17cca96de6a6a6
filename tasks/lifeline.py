"""Starting a process that the terminal cannot stop, and that stops in good order when its parent says so, or dies.

The parent holds a pipe to the child's standard input. Closing it is the request to stop, and the system closes it
for a parent that is killed. This is the same on every system, where signals are not: Windows has none that asks.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

STOP_SECONDS = 120  # how long a child may take to stop, its checkpoint included

if sys.platform == "win32":
    # A hidden console of its own, which neither Ctrl-C nor Ctrl-Break reaches.
    _DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DETACHED = {"start_new_session": True}

CHILD_OPTIONS: dict[str, Any] = {"stdin": subprocess.PIPE, **_DETACHED}  # for `Popen`

is_cut = threading.Event()


def command(script: Path, *arguments: object) -> list[str]:
    """Runs a file by its path, so that its package is not imported first. -P keeps its folder off the import path."""
    return [sys.executable, "-P", str(script), *map(str, arguments)]


def hold(number: signal.Signals) -> None:
    """In the child: when the pipe closes, sets `is_cut` and gives the signal `number` to this process."""
    # On Windows a read that waits on standard input blocks the loading of libraries, so the pipe moves aside.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        os.read(pipe, 1)
        is_cut.set()
        if sys.platform == "win32":
            signal.raise_signal(number)  # runs the handler, where `os.kill` would end the process
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, number)
        time.sleep(STOP_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
