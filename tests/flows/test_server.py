import socket

import httpx
import pytest
from prefect.settings import PREFECT_SERVER_API_AUTH_STRING, temporary_settings
from processes import eventually
from serving import ENDLESS_FORM, QUICK, Served

from spinsweep import InputError
from spinsweep.flows.service.server import check_host


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7", "node.invalid", "127.0.0.1.invalid"])
def test_beyond_loopback_needs_a_password(address):
    with pytest.raises(InputError, match="PREFECT_SERVER_API_AUTH_STRING"):
        check_host(address)
    with temporary_settings({PREFECT_SERVER_API_AUTH_STRING: "ada:secret"}):
        check_host(address)


@pytest.mark.slow
def test_a_port_in_use_is_one_clear_error(host):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in host.start("serve", "--port", port, "--device", "numpy").finish(2).err


def test_bad_studies_are_refused_before_prefect_starts(host):
    host.write("one.yaml", QUICK + "name: same\n")
    host.write("two.yaml", QUICK + "name: same\n")
    host.write("bad.yaml", QUICK + "schedule: {cron: nightly}\n")
    assert "both called" in host.start("serve", "one.yaml", "two.yaml", "--port", 0).finish(2).err
    assert "schedule.cron" in host.start("serve", "bad.yaml", "--port", 0).finish(2).err
    assert not (host.folder / "prefect").exists()


def test_a_worker_needs_a_server(host):
    assert "PREFECT_API_URL" in host.start("worker", "--device", "numpy").finish(2).err


@pytest.mark.slow
def test_a_password_is_enforced_and_runs_still_work(host):
    host.env["PREFECT_SERVER_API_AUTH_STRING"] = "ada:secret"
    served = Served(host, host.write("plain.yaml", QUICK), "--device", "numpy", auth=("ada", "secret"))
    assert httpx.post(f"{served.url}/flows/filter", trust_env=False).status_code == 401
    served.reaches(served.start("served-study/plain"), "Completed")
    assert "temporary" not in host.start("run", "plain.yaml", "-o", "found.h5").finish().err
    wrong = {"PREFECT_API_URL": served.url, "PREFECT_API_AUTH_STRING": "ada:other"}
    assert "PREFECT_API_AUTH_STRING" in host.start("worker", **wrong).finish(1).err
    served.stop()


@pytest.mark.slow
def test_the_next_serve_resumes_what_a_stopped_or_killed_one_was_running(host):
    host.write("old.yaml", QUICK + "schedule: {interval: 30d}\n")
    served = Served(host, "old.yaml", "--device", "numpy")
    anchor = served.deployment("served-study/old")["schedules"][0]["schedule"]["anchor_date"]
    run = served.start_form(**ENDLESS_FORM)
    served.sweeping(run)
    served.stop()

    served = Served(host, "old.yaml", "--device", "numpy")
    assert served.deployment("served-study/old")["schedules"][0]["schedule"]["anchor_date"] == anchor
    served.sweeping(run, 2)
    assert "Interrupted" in served.states(run) and "Resuming" not in served.states(run)
    served.process.kill()
    eventually(lambda: not host.processes(), "the server and the run to end with their parent")

    served = Served(host, "--device", "numpy")
    served.sweeping(run, 3)
    assert served.deployment("served-study/old")["paused"]
    served.stop()
    assert not host.processes()


@pytest.mark.slow
def test_a_run_whose_host_has_died_moves_to_another(host, tmp_path):
    served = Served(host, "--device", "numpy")
    blocker = served.start_form(**ENDLESS_FORM, name="blocker")
    served.sweeping(blocker)
    with type(host)(tmp_path / "other") as other:
        other.start("worker", "--device", "numpy", PREFECT_API_URL=served.url).wait_for("Ready")
        run = served.start_form(**ENDLESS_FORM)
        served.sweeping(run)
        for process in other.processes():  # so that none of them can report the others' end
            process.suspend()
    served.reaches(run, "Resuming", "Late")
    assert served.states(blocker)[-1] == "Running"
    served.set_state(blocker, "CANCELLING", "Cancelling")
    served.sweeping(run, 2)
    served.stop()
