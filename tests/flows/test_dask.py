import json

import pytest
from processes import Host, eventually
from serving import QUICK

import spinsweep
from spinsweep import InputError
from spinsweep.tasks.dask.cluster import check_dask

STUDY = "lattice: {kind: square, sizes: [16, 18, 20, 22]}\ntemperatures: [2.0, 2.6]\nsampling: {sweeps: 3000}\n"
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def digest_of(host, study):
    return spinsweep.run(host.folder / study, host.folder / "direct.h5", direct=True).state_digest


def start_scheduler(host):
    file = host.folder / "scheduler.json"
    scheduler = host.start_python("-m", "dask", "scheduler", "--port", 0, "--scheduler-file", file, *LOOPBACK)
    eventually(lambda: file.exists() and file.read_text().strip().endswith("}"), "Dask's scheduler")
    return scheduler, json.loads(file.read_text())["address"]


def start_worker(host, address):
    return host.start_python("-m", "dask", "worker", address, "--nthreads", 1, "--no-nanny", *LOOPBACK)


@pytest.mark.parametrize("address", ["", "cluster", "tcp://node:port", "http://node.invalid:8787"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(InputError, match="tcp://HOST:8786"):
        check_dask(address, None)


@pytest.mark.slow
def test_local_workers_match_one_process(host):
    host.write("small.yaml", QUICK)
    run = host.start("run", "small.yaml", "--dask", "local", "-o", "dask.h5").finish()
    assert "distributed" not in run.err
    eventually(lambda: not host.processes(), "the workers to end", seconds=30)
    assert spinsweep.open_archive(host.folder / "dask.h5").state_digest == digest_of(host, "small.yaml")


@pytest.mark.slow
def test_two_workers_one_of_them_killed_match_one_process(host, tmp_path):
    host.write("study.yaml", STUDY)
    _, address = start_scheduler(host)
    with Host(tmp_path / "first") as first, Host(tmp_path / "second") as second:
        doomed, _ = (start_worker(each, address).wait_for("Registered") for each in (first, second))
        run = host.start(
            "run", "study.yaml", "--dask", address, "--device", "numpy", "--checkpoint-every", 0.5, "-o", "dask.h5"
        )
        eventually(lambda: len(list(host.folder.glob("dask.h5.work/*/checkpoint*"))) >= 2, "both workers' checkpoints")
        doomed.kill()
        run.finish()
        assert not list(first.folder.rglob("*.h5")) + list(second.folder.rglob("*.h5"))
    assert run.err.index("Dask workers: 2") < run.err.index("Dask workers: 1")
    assert spinsweep.open_archive(host.folder / "dask.h5").state_digest == digest_of(host, "study.yaml")


@pytest.mark.slow
def test_ctrl_c_fetches_the_workers_checkpoints(host):
    host.write("long.yaml", QUICK.replace("200", "1e12"))
    run = host.start("run", "long.yaml", "--dask", "local", "--checkpoint-every", "1h").wait_for("% L =")
    assert not list(host.results.glob("*.work/*/checkpoint*"))
    run.press_ctrl_c()
    run.finish(130)
    assert list(host.results.glob("*.work/*/checkpoint*"))
    eventually(lambda: not host.processes(), "the workers to end", seconds=30)


@pytest.mark.slow
def test_a_time_limit_and_a_lost_scheduler_each_end_the_run_cleanly(host):
    host.write("long.yaml", QUICK.replace("200", "1e12"))
    scheduler, address = start_scheduler(host)
    command = ["run", "long.yaml", "--dask", address, "--device", "numpy"]
    assert "none yet" in host.start(*command, "--time-limit", 5).finish(3).err
    start_worker(host, address).wait_for("Registered")
    run = host.start(*command, "--checkpoint-every", 0.5)
    eventually(lambda: list(host.results.glob("*.work/*/checkpoint*")), "a checkpoint")
    scheduler.kill()
    assert "scheduler was lost" in run.finish(1).err
