"""A library call leaves its caller's process as it found it."""

import pytest
from serving import QUICK

PROGRAM = """
import gc, logging, os, sys

def state():
    names = ["", "own", "off", "uvicorn", "fastapi", "tornado", "tornado.application"]
    loggers = [(each.level, each.handlers[:], each.filters[:], each.propagate, each.disabled)
               for each in map(logging.getLogger, names)]
    holders = [*logging.root.handlers, logging.getLogger("prefect.task_runs")]
    filters = [each for holder in holders for each in holder.filters if not each.__module__.startswith("prefect")]
    return set(os.environ.items()), gc.isenabled(), gc.get_freeze_count(), loggers, filters, logging.raiseExceptions

def watch(event, arguments):
    if event == "subprocess.Popen" and "server" in " ".join(map(str, arguments[1])):
        print("server", *(arguments[3][name].lower() for name in ["DO_NOT_TRACK", "PREFECT_SERVER_ANALYTICS_ENABLED"]))

if __name__ == "__main__":
    sys.addaudithook(watch)
    logging.getLogger("own").addHandler(logging.FileHandler("own.log", "w"))
    logging.getLogger("off").disabled = True
    logging.root.setLevel(logging.ERROR)
    {first}
    before = state()
    import spinsweep
    {call}
    for was, now in zip(before, state()):
        assert was == now, was ^ now if isinstance(was, set) else (was, now)
    logging.getLogger("own").error("still open")
"""
RUN = "spinsweep.run('small.yaml', 'a.h5', 'numpy'{})"
IN_EVENT_LOOP = f"async def cell(): {RUN.format('')}\n    import asyncio; asyncio.run(cell())"
RUN_STUDY = "from spinsweep.flows import run_study; run_study('small.yaml', 'a.h5', 'numpy')"


@pytest.mark.parametrize(
    ("first", "call"),
    [
        pytest.param("", RUN.format(", direct=True"), id="direct"),
        pytest.param("", IN_EVENT_LOOP, id="flow in a notebook"),
        pytest.param("", RUN.format(""), id="flow", marks=pytest.mark.slow),
        pytest.param("logging.basicConfig()", RUN.format(", dask='local'"), id="dask", marks=pytest.mark.slow),
        pytest.param("gc.disable()", RUN_STUDY, id="run_study", marks=pytest.mark.slow),
        pytest.param("import prefect.settings", RUN_STUDY, id="prefect first", marks=pytest.mark.slow),
    ],
)
def test_environment_logging_and_collector_are_kept_and_telemetry_is_off(host, first, call):
    host.write("small.yaml", QUICK)
    host.write("program.py", PROGRAM.format(first=first, call=call))
    del host.env["DO_NOT_TRACK"]
    process = host.start_python("program.py", no_proxy="node.invalid").finish()
    assert process.out.splitlines() == ([] if "direct" in call else ["server 1 false"])
    assert (host.folder / "a.h5").exists() and "Warning" not in process.err
    assert (host.folder / "own.log").read_text() == "still open\n"


def test_prefects_log_reaches_the_terminal_once_whether_or_not_the_caller_has_handlers(host):
    say = "logging.getLogger('prefect').warning('{}')"
    lines = ["import logging, spinsweep.flows", say.format("first"), "logging.basicConfig()", say.format("second")]
    printed = host.start_python("-c", "\n".join(lines)).finish().err
    assert (printed.count("first"), printed.count("second")) == (1, 1)
