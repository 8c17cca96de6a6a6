import getpass
import json
import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest
from processes import Host, eventually

from spinsweep import gpu
from spinsweep.errors import InputError
from spinsweep.gpu import Adapter, lock

CARDS = [Adapter(index, "Equal Card", "Vulkan", True, f"gpu-{index}") for index in range(2)]
OTHER = Adapter(2, "Other Card", "Vulkan", True, "gpu-2")
SOFTWARE = Adapter(3, "llvmpipe", "Vulkan", False, "software")

HOLD = """
import os, sys, time
from spinsweep.gpu import Adapter, lock
with lock.own_adapter([Adapter(0, "Equal Card", "Vulkan", True, sys.argv[1])]):
    if "fork" in sys.argv and not os.fork():
        time.sleep(600)
    print("holding", file=sys.stderr, flush=True)
    time.sleep(600)
"""

STUDY = "lattice: {kind: square, sizes: [16]}\ntemperatures: [2.0, 2.5]\nsampling: {warmup: 10, sweeps: 100}\n"


@pytest.fixture
def host(tmp_path, monkeypatch):
    with Host(tmp_path) as host:
        monkeypatch.setenv("SPINSWEEP_LOCK_DIR", host.env["SPINSWEEP_LOCK_DIR"])
        yield host


@pytest.fixture
def cards(monkeypatch):
    monkeypatch.delenv("SPINSWEEP_DEVICE", raising=False)
    monkeypatch.setattr(gpu.adapters, "_discover", lambda: (*CARDS, OTHER, SOFTWARE))
    monkeypatch.setattr(gpu, "get_context", lambda adapter: adapter)


def hold(host, adapter, *more):
    return host.start_python("-c", HOLD, adapter.key, *more).wait_for("holding")


def test_it_is_reentrant_and_held_until_the_outermost_exit(host):
    with lock.own_adapter(CARDS[:1]):
        with lock.own_adapter(CARDS[::-1], timeout=0) as inner:
            assert inner == CARDS[0]
        assert lock.owner_of(CARDS[0]) == lock.Owner(getpass.getuser(), os.getpid())
    assert lock.owner_of(CARDS[0]) is None


def test_an_error_releases_it(host):
    with pytest.raises(ZeroDivisionError), lock.own_adapter(CARDS[:1]):
        raise ZeroDivisionError
    assert lock.owner_of(CARDS[0]) is None


@pytest.mark.parametrize("more", [(), ("fork",)])
def test_a_waiter_is_told_who_holds_it_and_gets_it_after_kill_9(host, more):
    holder, heard = hold(host, CARDS[0], *more), []

    def on_wait(text):
        heard.append(text)
        holder.kill()

    with lock.own_adapter(CARDS[:1], on_wait, timeout=30):
        assert heard == [f"Waiting for Equal Card (device 0), held by {getpass.getuser()} (pid {holder.pid})"]


def test_a_dead_owners_record_is_not_shown(host):
    holder = hold(host, CARDS[0])
    assert lock.owner_of(CARDS[0]).pid == holder.pid
    holder.kill()
    holder.wait()
    assert lock.owner_of(CARDS[0]) is None


def test_a_free_card_comes_first_but_never_the_software_adapter(host, cards):
    hold(host, CARDS[0])
    for device in (None, "equal"):
        with lock.own_device(device, timeout=0) as taken:
            assert taken == CARDS[1]
    with pytest.raises(TimeoutError), lock.own_device(0, timeout=0.2):
        pass
    assert lock.candidates(None) == [*CARDS, OTHER]


def test_workers_get_each_device_once(cards, monkeypatch):
    assert lock.one_for_each_worker() == [*CARDS, OTHER]
    assert lock.one_for_each_worker(["1", "equal", "numpy", "LLVM"]) == [CARDS[1], CARDS[0], None, SOFTWARE]
    monkeypatch.setenv("SPINSWEEP_DEVICE", "1")
    assert lock.one_for_each_worker() == [CARDS[1]]


def test_numpy_takes_none(host):
    with lock.own_device("numpy") as context:
        assert context is None
    assert not (host.folder / "locks").exists()


def test_other_users_can_open_it_whatever_the_umask(host):
    before = os.umask(0o077)
    try:
        with lock.own_adapter(CARDS[:1]):
            path = lock.lock_path(CARDS[0])
    finally:
        os.umask(before)
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(path.parent.stat().st_mode)) == (0o666, 0o1777)


@pytest.mark.skipif(os.name == "nt" or os.getuid() != 0, reason="only root can act as two users")
@pytest.mark.parametrize("mode", [0o666, 0o644], ids=["writable", "read-only, as on Windows"])
def test_two_users_share_it(host, mode):
    script = """
import os, sys, time, filelock, pwd
from spinsweep.gpu import Adapter, lock
os.setuid(int(sys.argv[1]))
with lock.own_adapter([Adapter(0, "card", "Vulkan", True, "card")], lambda text: print(text, file=sys.stderr)):
    print("holding", file=sys.stderr)
    time.sleep(600)
"""
    shared = Path(tempfile.mkdtemp())
    try:
        shared.chmod(0o1777)
        locks = {"SPINSWEEP_LOCK_DIR": str(shared / "locks")}
        maker = host.start_python("-c", script, 60001, LOGNAME="ada", **locks).wait_for("holding")
        (shared / "locks/card.lock").chmod(mode)
        second = host.start_python("-c", script, 60002, LOGNAME="bo", **locks).wait_for(
            f"held by ada (pid {maker.pid})"
        )
        maker.kill()
        second.wait_for("holding")
        third = host.start_python("-c", script, 60001, LOGNAME="ada", **locks)
        third.wait_for(f"held by bo (pid {second.pid})")
        second.kill()
        third.wait_for("holding")
        host.start_python("-c", script, 60002, **locks).wait_for(f"held by ada (pid {third.pid})")
    finally:
        shutil.rmtree(shared)


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_in_its_place_is_refused_and_not_written_through(host, link):
    kept, path = host.write("thesis.tex", "chapter 1"), lock.lock_path(CARDS[0])
    path.parent.mkdir()
    link(path, kept)
    with pytest.raises(InputError, match="SPINSWEEP_LOCK_DIR"), lock.own_adapter(CARDS[:1]):
        pass
    assert kept.read_text() == "chapter 1"


def test_two_runs_never_overlap_on_one_device(host, context):
    host.write("study.yaml", STUDY)
    host.env["SPINSWEEP_DEVICE"] = str(context.adapter.index)
    endless = ["--set", "sampling.sweeps=1e12", "--checkpoint-every", 0.1]
    first = host.start("run", "study.yaml", "--direct", "-o", "first.h5", *endless).wait_for("Device:")
    second = host.start("run", "study.yaml", "--direct", "-o", "second.h5").wait_for(f"(pid {first.pid})")

    listed = json.loads(host.start("devices", "--json").finish().out)
    assert listed[context.adapter.index]["owner"] == {"user": getpass.getuser(), "pid": first.pid}
    assert f"(pid {first.pid})" in host.start("devices").finish().out
    eventually(lambda: list(host.folder.glob("first.h5.work/*/checkpoint*")), "the first run's checkpoint")
    assert "Device:" not in second.err and not list(host.folder.glob("second.h5.work/*/checkpoint*"))

    first.kill()
    second.finish()
    assert (host.folder / "second.h5").exists()
    assert lock.owner_of(context.adapter) is None
