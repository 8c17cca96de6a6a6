"""Prefect workers that each give one device to the pool, one run at a time."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

import anyio
import httpx
from anyio.abc import Process
from prefect.client.schemas.objects import FlowRun
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.workers.process import ProcessJobConfiguration, ProcessWorker, ProcessWorkerResult

from spinsweep.flows.served import RESULTS_VARIABLE
from spinsweep.flows.service.attempts import Attempt
from spinsweep.flows.service.prefect_internals import OwnWorkerType
from spinsweep.flows.service.supervisor import HEARTBEAT_SECONDS, POOL, RunSupervisor
from spinsweep.tasks import lifeline

POLL_SECONDS = 2
LAST_REPORT_SECONDS = 20  # how long a worker that is stopping tries to record how its run ended

Say = Callable[[str], None]


class DeviceWorker(OwnWorkerType, ProcessWorker):
    """The device, the results folder and the command are the worker's own: no run can choose them.

    It starts and stops each run's process itself. Prefect's way of stopping one allows no checkpoint on Windows, and
    elsewhere is recorded as a crash.
    """

    def __init__(self, device: str | None, results: Path, say: Say) -> None:
        where = "any" if device is None else device
        super().__init__(
            POOL, name=f"{socket.gethostname()} device {where} pid {os.getpid()}", limit=1, prefetch_seconds=0
        )
        self._device, self._results, self._say = device, results.absolute(), say
        self.running: set[UUID] = set()
        self.stopping = anyio.Event()

    async def run(self, flow_run: FlowRun, configuration: ProcessJobConfiguration, task_status: Any = None) -> Any:
        attempt = await Attempt.current(self.client, flow_run.id)
        self.running.add(flow_run.id)
        try:
            async with await self._start(flow_run, configuration) as process:
                task_status.started(process.pid)
                async with anyio.create_task_group() as group:
                    group.start_soon(self._stop_with_worker, process)
                    group.start_soon(_stop_when_unwanted, process, attempt)
                    code = await process.wait()
                    group.cancel_scope.cancel()
            async with anyio.create_task_group() as group:
                group.start_soon(self._give_up_with_worker, group.cancel_scope)
                await self._report(attempt, code)
                group.cancel_scope.cancel()
        finally:
            self.running.remove(flow_run.id)
        # For any other code Prefect would report a crash, and perhaps of the run's next attempt.
        return ProcessWorkerResult(status_code=0, identifier=str(process.pid))

    async def _start(self, flow_run: FlowRun, configuration: ProcessJobConfiguration) -> Process:
        own = {"SPINSWEEP_DEVICE": self._device, RESULTS_VARIABLE: str(self._results)}
        variables = configuration.env | get_current_settings().to_environment_variables(exclude_unset=True) | own
        return await anyio.open_process(
            lifeline.command(Path(__file__).with_name("run_main.py"), flow_run.id),
            env={name: value for name, value in variables.items() if value is not None},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **lifeline.CHILD_OPTIONS,
        )

    async def _stop_with_worker(self, process: Process) -> None:
        await self.stopping.wait()
        await _stop(process)

    async def _give_up_with_worker(self, scope: anyio.CancelScope) -> None:
        await self.stopping.wait()
        scope.deadline = anyio.current_time() + LAST_REPORT_SECONDS

    async def _report(self, attempt: Attempt, code: int) -> None:
        """Tries for as long as the server is away."""
        while True:
            try:
                run, state, is_new = await attempt.conclude(code, was_interrupted=self.stopping.is_set())
            except ObjectNotFound:
                return
            except httpx.HTTPError:
                await anyio.sleep(POLL_SECONDS)
            else:
                if is_new:
                    self.get_flow_run_logger(run).info("%s", state.message)
                self._say(f"{run.name}: {state.name}. {state.message or ''}")
                return


async def _stop_when_unwanted(process: Process, attempt: Attempt) -> None:
    while True:
        await anyio.sleep(POLL_SECONDS)
        with suppress(httpx.HTTPError):
            if not await attempt.is_wanted():
                await _stop(process)


async def _stop(process: Process) -> None:
    assert process.stdin
    await process.stdin.aclose()
    await anyio.sleep(lifeline.STOP_SECONDS)
    with suppress(ProcessLookupError):
        process.kill()


async def work(devices: Sequence[str | None], results: Path, say: Say, should_stop: Callable[[], bool]) -> None:
    """Runs one worker for each device until `should_stop`, and then stops their runs at a checkpoint."""
    async with AsyncExitStack() as stack:
        workers = [await stack.enter_async_context(DeviceWorker(device, results, say)) for device in devices]
        async with anyio.create_task_group() as group:
            group.start_soon(_poll, workers, RunSupervisor(workers[0].client, say), say)
            while not should_stop():
                await anyio.sleep(0.1)
            group.cancel_scope.cancel()
        for worker in workers:
            worker.stopping.set()
        while any(worker.limiter.borrowed_tokens for worker in workers):
            await anyio.sleep(0.1)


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
                reason = f"status {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else error
                say(f"Prefect's server does not answer ({reason}); trying until it does.")
            is_away = True
        await anyio.sleep(POLL_SECONDS)
