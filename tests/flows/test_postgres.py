"""`serve` on a real PostgreSQL, which these tests start on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import anyio
import httpx
import pytest
from prefect.client.orchestration import PrefectClient
from processes import Host, eventually
from serving import ENDLESS_FORM, QUICK, Served

from spinsweep.flows.service.supervisor import RunSupervisor

pytestmark = pytest.mark.slow
URL = "PREFECT_SERVER_DATABASE_CONNECTION_URL"
OUTAGE_SECONDS = 200  # longer than Prefect tries to publish the results, and then to record the end


class Postgres:
    def __init__(self, programs: Path, folder: Path):
        self._programs, self._folder = programs, folder
        self._user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        (folder / "password").write_text("right-secret")
        (folder / "password").chmod(0o644)
        self._call("initdb", "--username=prefect", "--pwfile=password", "--auth=scram-sha-256", "--no-sync")

    def url(self, password="right-secret"):
        return f"postgresql+asyncpg://prefect:{password}@127.0.0.1:{self._port}/postgres"

    def start(self):
        options = f"-c listen_addresses=127.0.0.1 -c port={self._port} -c unix_socket_directories= -c fsync=off"
        self._call("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def stop(self, check=True):
        self._call("pg_ctl", "stop", "--wait", "--mode=fast", check=check)

    def _call(self, program, *arguments, check=True):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=check)


@pytest.fixture(scope="module")
def postgres():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("NO POSTGRESQL, SO SERVING ON IT IS NOT TESTED: install it (Debian: postgresql)")
    with tempfile.TemporaryDirectory() as folder:  # only their owner may enter pytest's folders
        database = Postgres(Path(initdb).resolve().parent, Path(folder))
        database.start()
        yield database
        database.stop(check=False)


@pytest.fixture(scope="module")
def served(postgres, tmp_path_factory):
    with Host(tmp_path_factory.mktemp("postgres")) as host:
        yield Served(host, host.write("plain.yaml", QUICK), "--device", "numpy", **{URL: postgres.url()})


def test_a_wrong_password_is_named_and_not_shown(postgres, host):
    said = host.start("serve", "--port", 0, "--device", "numpy", **{URL: postgres.url("wrong-secret")}).finish(1).err
    assert 'password authentication failed for user "prefect"' in said and URL in said
    assert "reset by peer" not in said and "wrong-secret" not in said


def test_supervisors_that_see_one_crash_at_once_count_it_once(served):
    route = f"/deployments/{served.deployment('served-study/plain')['id']}/create_flow_run"
    said = []

    async def all_look():
        async with PrefectClient(served.url) as client, anyio.create_task_group() as group:
            for _ in range(4):
                group.start_soon(RunSupervisor(client, said.append).resume_crashed)

    for _ in range(3):
        run = served.ask(route, {"state": {"type": "CRASHED"}})["id"]
        anyio.run(all_look)
        served.reaches(run, "Completed")
        assert served.states(run).count("Resuming") == 1
    assert len(said) <= 3


def test_with_two_workers_a_crash_is_counted_once(served):
    worker = served.host.start("worker", "--device", "numpy", PREFECT_API_URL=served.url).wait_for("Ready")
    run = served.start_form(**ENDLESS_FORM)
    os.kill(served.sweeping(run), signal.SIGKILL)
    served.sweeping(run, 2)
    served.cancel(run)
    assert [name for name in served.states(run) if name in ("Crashed", "Resuming")] == ["Crashed", "Resuming"]
    worker.terminate()
    worker.finish()


def test_a_run_that_ends_while_the_database_is_down_is_completed_when_it_is_back(served, postgres):
    file = served.host.write("outage.yaml", QUICK.replace("200", "20000"))
    run = served.start("served-study/plain", file=str(file))
    served.sweeping(run)
    postgres.stop()
    assert not list(served.host.results.glob("outage-*.h5"))
    eventually(lambda: list(served.host.results.glob("outage-*.h5")), "the archive")
    time.sleep(OUTAGE_SECONDS)
    postgres.start()
    eventually(lambda: httpx.get(f"{served.url}/flow_runs/{run}", trust_env=False).is_success, "the server")
    served.reaches(run, "Completed")
    assert served.states(run)[-2:] == ["Running", "Completed"] and served.run(run)["run_count"] == 1
    assert "results" in [artifact["key"] for artifact in served.of_run("artifacts", run)]
    served.reaches(served.start("served-study/plain"), "Completed")
    served.stop()
