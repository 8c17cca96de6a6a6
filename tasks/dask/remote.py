"""What a Dask worker runs: a slice of one job. It touches no file, and needs no way to Prefect's server."""

import os
import pickle
import signal
import sys
import threading
import time

from distributed import Event, get_worker

from spinsweep.archive.checkpoint import Checkpoint
from spinsweep.archive.provenance import version
from spinsweep.errors import InputError
from spinsweep.gpu.lock import own_device
from spinsweep.running.executor import sweep_for

REPORT_SECONDS = 1.0
BUSY_SECONDS = 5.0

# The device's lock is re-entrant, so it would not keep a worker's own threads apart.
_one_at_a_time = threading.Lock()


def dask_setup(worker: object) -> None:
    """Dask calls this as a local worker starts. It must not hear the terminal's Ctrl-C before its checkpoint is in."""
    if sys.platform == "win32":
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, signal.SIG_IGN)
    else:
        os.setsid()


def sweep_slice(release: str, work: bytes, device: int | str | None, seconds: float, topic: str) -> Checkpoint | None:
    """`work` is a pickled job and checkpoint. Progress goes to `topic`, and the event of that name ends the slice.

    Returns None if the device stayed busy, so that the job may go elsewhere.
    """
    worker = get_worker()
    if version("spinsweep") != release:
        raise InputError(
            f"The Dask worker {worker.address} has spinsweep {version('spinsweep')}, and this host {release}. "
            "Install the same release on both."
        )
    job, checkpoint = pickle.loads(work)
    stop, due = Event(topic), 0.0

    def keep_going(sweeps_done: int) -> bool:
        nonlocal due
        if time.monotonic() < due:
            return True
        due = time.monotonic() + REPORT_SECONDS
        worker.log_event(topic, {"job": (job.point.index, job.index), "sweeps": sweeps_done})
        return not stop.is_set()

    def on_wait(text: str) -> None:
        worker.log_event(topic, {"note": f"{worker.address}: {text}"})

    with _one_at_a_time:
        try:
            with own_device(device, on_wait, timeout=BUSY_SECONDS):
                return sweep_for(job, checkpoint, device, seconds, keep_going)
        except TimeoutError:
            return None
