"""Prefect workers that each lend one device to the pool, one run at a time."""

import os
import signal
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast
from uuid import UUID

import anyio
import httpx
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelled
from prefect.utilities.processutils import command_to_string
from prefect.workers.process import ProcessJobConfiguration, ProcessWorker

from spinsweep.flows.served import RESULTS_VARIABLE
from spinsweep.flows.service import child
from spinsweep.flows.service.prefect_internals import OwnWorkerType, fix_command
from spinsweep.flows.service.supervisor import HEARTBEAT, HEARTBEAT_SECONDS, POOL, STOPPING, RunSupervisor

POLL_SECONDS = 2
CHECKPOINT_SECONDS = 120  # how long a run may take to stop

Say = Callable[[str], None]


class DeviceWorker(OwnWorkerType, ProcessWorker):
    """The device, the results folder and the command are the worker's own: no run can choose them."""

    def __init__(self, device: str | None, results: Path, say: Say) -> None:
        where = "any" if device is None else device
        super().__init__(
            POOL, name=f"{socket.gethostname()} device {where} pid {os.getpid()}", limit=1, prefetch_seconds=0
        )
        self._device, self._results, self._say = device, results.absolute(), say
        self.running: dict[UUID, int | None] = {}

    async def run(self, flow_run: FlowRun, configuration: ProcessJobConfiguration, task_status: Any = None) -> Any:
        fix_command(configuration, command_to_string(child.command("flow")))
        configuration.working_dir, configuration.stream_output = Path.cwd(), False
        configuration.env |= {"SPINSWEEP_DEVICE": self._device, RESULTS_VARIABLE: str(self._results)}

        def started(pid: int) -> None:
            self.running[flow_run.id] = pid
            task_status.started(pid)

        self.running[flow_run.id] = None
        try:
            result = await super().run(flow_run, configuration, cast(Any, SimpleNamespace(started=started)))
            with suppress(httpx.HTTPError, ObjectNotFound):
                ended = await self.client.read_flow_run(flow_run.id)
                if ended.state_type == StateType.CANCELLING:  # it was cancelled before it had started
                    await self.client.set_flow_run_state(ended.id, Cancelled(), force=True)
                elif ended.labels.get(HEARTBEAT) == STOPPING and ended.state_type != StateType.COMPLETED:
                    self._say(f"{ended.name}: Interrupted. The next worker resumes it.")
                else:
                    self._say(f"{ended.name}: {ended.state_name}. {(ended.state and ended.state.message) or ''}")
        finally:
            del self.running[flow_run.id]
        return result


async def work(devices: Sequence[str | None], results: Path, say: Say, should_stop: Callable[[], bool]) -> None:
    """Runs one worker for each device until `should_stop`, and then stops their runs at a checkpoint."""
    async with AsyncExitStack() as stack:
        workers = [await stack.enter_async_context(DeviceWorker(device, results, say)) for device in devices]
        supervisor = RunSupervisor(workers[0].client, say)
        async with anyio.create_task_group() as group:
            group.start_soon(_poll, workers, supervisor, say)
            while not should_stop():
                await anyio.sleep(0.1)
            group.cancel_scope.cancel()
        await _stop_runs(workers, supervisor)


async def _poll(workers: Sequence[DeviceWorker], supervisor: RunSupervisor, say: Say) -> None:
    next_heartbeat, is_away = 0.0, False
    while True:
        try:
            if time.monotonic() >= next_heartbeat:
                for worker in workers:
                    await worker.sync_with_backend()
                    for run in list(worker.running):
                        with suppress(ObjectNotFound):
                            await supervisor.renew_heartbeat(run)
                await supervisor.mark_lost()
                next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
            await supervisor.resume_crashed()
            await supervisor.skip_overtaken()
            for worker in workers:
                if worker.limiter.available_tokens and await worker.get_and_submit_flow_runs():
                    await anyio.sleep(0.5)  # lets it claim the run before the next worker looks
            is_away = False
        except ObjectNotFound:
            pass  # a user deleted the run just then
        except httpx.HTTPError as error:
            if not is_away:
                say(f"Prefect's server does not answer ({error}); trying until it does.")
            is_away = True
        await anyio.sleep(POLL_SECONDS)


async def _stop_runs(workers: Sequence[DeviceWorker], supervisor: RunSupervisor) -> None:
    stopped: set[UUID] = set()
    deadline = time.monotonic() + CHECKPOINT_SECONDS
    while any(worker.limiter.borrowed_tokens for worker in workers):
        is_overdue = time.monotonic() > deadline
        for run, pid in [item for worker in workers for item in worker.running.items()]:
            if pid and (is_overdue or run not in stopped):
                stopped.add(run)
                with suppress(httpx.HTTPError, ObjectNotFound), anyio.move_on_after(POLL_SECONDS):
                    await supervisor.announce_stop(run)
                with suppress(ProcessLookupError):
                    os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM) if is_overdue else signal.SIGTERM)
        await anyio.sleep(0.1)
    for run in stopped:
        with suppress(httpx.HTTPError, ObjectNotFound), anyio.move_on_after(HEARTBEAT_SECONDS):
            await supervisor.put_back(run)
