"""Real spinsweep processes, each group of them in its own folder with its own Prefect home and locks."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

PATIENCE = 240  # seconds; a loaded machine takes minutes to start a server
SPINSWEEP = [sys.executable, "-m", "spinsweep"]


def eventually(condition, what, seconds=PATIENCE, every=0.2):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(every)
    return value


class Process(subprocess.Popen):
    """Leads its own process group, as in a terminal. Its standard output and error go to files."""

    def __init__(self, command, log: Path, **options):
        self._out, self._err = log.with_suffix(".out"), log.with_suffix(".err")
        # A test run that a shell put in the background would pass on its deafness to Ctrl-C.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        with self._out.open("w") as out, self._err.open("w") as err:
            super().__init__(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, process_group=0, **options)

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def wait_for(self, text):
        eventually(lambda: text in self.err or self.poll() is not None, repr(text), every=0.05)
        assert text in self.err, self.err
        return self

    def finish(self, code=0):
        assert self.wait(PATIENCE) == code, self.err
        assert "Traceback" not in self.err, self.err
        return self

    def press_ctrl_c(self):
        os.killpg(self.pid, signal.SIGINT)


class Host:
    def __init__(self, folder: Path):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.results, self._started = folder, folder / "results", []
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "DASK_"))}
        self.env |= {"PREFECT_HOME": str(folder / "prefect"), "SPINSWEEP_LOCK_DIR": str(folder / "locks")}
        self.env["PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS"] = str(PATIENCE)

    def start(self, *arguments, **env):
        return self.start_command([*SPINSWEEP, *arguments], **env)

    def start_python(self, *arguments, **env):
        return self.start_command([sys.executable, *arguments], **env)

    def start_command(self, command, **env):
        log = self.folder / f"process-{len(self._started)}"
        self._started.append(Process(list(map(str, command)), log, cwd=self.folder, env=self.env | env))
        return self._started[-1]

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def processes(self):
        """All that live and descend from this host's commands, orphans too: they carry its Prefect home."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("PREFECT_HOME") == self.env["PREFECT_HOME"]:
                    found.append(process)
        return found

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        for process in self._started:
            process.wait()
