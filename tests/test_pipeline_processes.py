"""Real processes: killed, interrupted and short of disk."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest
import tiny

import spinsweep
from spinsweep.running.options import Options
from spinsweep.running.pipeline import Steps, run_steps

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these send POSIX signals and set resource limits")


def prepared(folder, sweeps, device="numpy"):
    """The command for a study with tempering, and the archive of an unbroken run."""
    values = tiny.values({"tempering_every": 5, "sweeps": sweeps}, lattice={"kind": "square", "sizes": [6, 8]})
    (folder / "study.json").write_text(json.dumps(values))
    command = [sys.executable, "-m", "spinsweep", "run", folder / "study.json", "--direct"]
    command += ["--device", device] if device else []
    return command, tiny.run(spinsweep.Study(**values), folder / "unbroken.h5", device=device)


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("short"), 500)


def started(command, output):
    """A run that has begun to sweep."""
    arguments = [*command, "-o", output, "--checkpoint-every", "0.01"]
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    for line in process.stderr:
        if line.startswith("Device:"):
            break
    return process


@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signalled_run_resumes_to_the_same_results(tmp_path, short, name, code):
    command, unbroken = short
    with started(command, tmp_path / "a.h5") as process:
        while process.poll() is None and not list(tmp_path.glob("*/*/checkpoint-*.h5")):
            time.sleep(0.002)
        process.send_signal(getattr(signal, name))
        said = process.stderr.read()
    assert process.returncode == code
    assert said.endswith("Repeat the command to resume.\n") or name == "SIGKILL"
    listener = tiny.Listener()
    tiny.assert_same_results(tiny.run(unbroken.study, tmp_path / "a.h5", listener), unbroken)
    assert listener.notes[0].startswith("Resuming")
    assert list(tmp_path.iterdir()) == [tmp_path / "a.h5"]


@pytest.mark.parametrize("share", [0.01, 0.9])
def test_a_full_disk_is_a_clean_error_and_the_run_resumes(tmp_path, short, share):
    """A limit on file size stands for the disk: the first stops a checkpoint, and the second the archive."""
    import resource

    command, unbroken = short
    if share > 0.5:  # checkpoints are not deflated, so they would be too large as well
        with pytest.raises(ZeroDivisionError):
            run_steps(unbroken.study, Options(tmp_path / "a.h5", "numpy"), Steps(archive=lambda *_: 1 / 0))
    room = int(share * unbroken.path.stat().st_size)
    result = subprocess.run(
        [*command, "-o", tmp_path / "a.h5", "--checkpoint-every", "1e-9"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("Error: There is no room to write")
    assert ("a.h5: " in result.stderr) == (share > 0.5)
    assert "Traceback" not in result.stderr
    assert not [*tmp_path.rglob("*.part"), *tmp_path.glob("a.h5")]
    listener = tiny.Listener()
    tiny.assert_same_results(tiny.run(unbroken.study, tmp_path / "a.h5", listener), unbroken)
    assert bool(listener.shares) == (share < 0.5)


@pytest.mark.slow
def test_twenty_kills_at_random_moments_all_resume_to_the_same_digest(tmp_path):
    command, unbroken = prepared(tmp_path, 2000, device=None)
    with started(command, tmp_path / "timed.h5") as process:
        start = time.monotonic()
        process.stderr.read()
    duration, moments, kills = time.monotonic() - start, random.Random(1), 0
    for attempt in range(200):
        with started(command, output := tmp_path / f"{attempt}.h5") as process:
            time.sleep(moments.uniform(0, duration))
            process.kill()
        kills += process.returncode == -signal.SIGKILL
        resumed = subprocess.run([*command, "-o", output], capture_output=True, text=True, check=True)
        assert "redone" not in resumed.stderr
        archive = spinsweep.open_archive(output)
        archive.verify()
        tiny.assert_same_results(archive, unbroken)
        if kills == 20:
            break
    assert kills == 20


STOPPED_AFTER_THE_SWEEPS = """
import signal, sys
from spinsweep.cli import main
from spinsweep.running import pipeline
pipeline._reduce = lambda *_: signal.raise_signal(getattr(signal, sys.argv[1]))
main(sys.argv[2:])
"""


@pytest.mark.parametrize(("name", "code"), [("SIGHUP", 129), ("SIGTERM", 143)])
def test_a_signal_after_the_sweeps_keeps_every_finished_job(short, tmp_path, name, code):
    command = [sys.executable, "-c", STOPPED_AFTER_THE_SWEEPS, name, *short[0][3:], "-o", tmp_path / "a.h5"]
    ended = subprocess.run(
        command, capture_output=True, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    )
    assert ended.returncode == code
    assert len(list((tmp_path / "a.h5.work").rglob("*.h5"))) == 2
