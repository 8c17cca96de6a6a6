"""Stopping by a pipe, which is the same on every system."""

import signal

import pytest
from processes import eventually
from serving import QUICK

CHILD = """
import signal, sys, time
from pathlib import Path
from spinsweep.tasks import lifeline

if "windows" in sys.argv:  # its branch uses nothing that other systems lack
    sys.platform = "win32"
signal.signal(signal.SIGINT, lambda *_: (Path("stopped").write_text(str(lifeline.is_cut.is_set())), sys.exit()))
if "deaf" in sys.argv:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    lifeline.STOP_SECONDS = 0.1
lifeline.hold(signal.SIGINT)
Path("ready").touch()
while True:
    time.sleep(0.05)
"""
PARENT = """
import subprocess, sys, time
from spinsweep.tasks import lifeline

child = subprocess.Popen(lifeline.command(*sys.argv[1:]), **lifeline.CHILD_OPTIONS)
try:
    print("started", file=sys.stderr, flush=True)
    time.sleep(600)
except KeyboardInterrupt:
    time.sleep(1)
    print("alive" if child.poll() is None else "gone")
    child.stdin.close()
    print(child.wait())
"""


def started(host, *arguments):
    parent = host.start_python("-c", PARENT, host.write("child.py", CHILD), *arguments).wait_for("started")
    eventually((host.folder / "ready").exists, "the child")
    return parent


@pytest.mark.parametrize("way", ["posix", "windows"])
def test_ctrl_c_spares_the_child_until_its_parent_stops_it(host, way):
    parent = started(host, way)
    parent.press_ctrl_c()
    assert parent.finish().out.split() == ["alive", "0"]
    assert (host.folder / "stopped").read_text() == "True"


@pytest.mark.parametrize("way", ["posix", "windows", "deaf"])
def test_a_child_does_not_outlive_a_killed_parent(host, way):
    started(host, way).kill()
    eventually(lambda: not host.processes(), "the child to end", seconds=30)
    assert (host.folder / "stopped").exists() == (way != "deaf")


def test_where_there_is_ctrl_break_a_run_checkpoints_on_it(host):
    """A signal that nothing else uses stands for it."""
    host.write("long.yaml", QUICK.replace("200", "1e12"))
    program = "import signal; signal.SIGBREAK = signal.SIGUSR1; from spinsweep.cli import main; main()"
    run = host.start_python("-c", program, "run", "long.yaml", "--direct", "--device", "numpy").wait_for("% L =")
    run.send_signal(signal.SIGUSR1)
    assert "Repeat the command to resume" in run.finish(128 + signal.SIGUSR1).err
    assert list(host.results.glob("*.work/*/checkpoint*"))
