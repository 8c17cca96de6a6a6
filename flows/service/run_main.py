"""The process of one flow run that a worker has started: Prefect's own engine, on the run whose id is the argument."""

import runpy
import signal

from spinsweep.tasks import lifeline

if __name__ == "__main__":
    # SIGINT, because the engine takes SIGTERM for a crash. It does nothing until the flow is ready to act on it.
    signal.signal(signal.SIGINT, lambda *_: None)
    lifeline.hold(signal.SIGINT)
    runpy.run_module("prefect.engine", run_name="__main__")
