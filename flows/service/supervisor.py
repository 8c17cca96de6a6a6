"""What workers do for the pool's runs: skip those that are overtaken, and resume those that crash or are lost."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any
from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.client.schemas.sorting import FlowRunSort
from prefect.states import Cancelled, Crashed, Scheduled

POOL = "spinsweep"
MAX_RESUMES = 3
HEARTBEAT_SECONDS = 10
LOST_SECONDS = 60
SETTLE_SECONDS = 6
HEARTBEAT = "spinsweep.pulse"  # a label of the run, which workers of every release must agree on
STOPPING = "stopping"  # in place of a heartbeat
RESUMING = "Resuming"


def after_crash(history: Sequence[State[Any]]) -> State[Any]:
    """The state that follows a crash. Prefect also records as one a cancellation that the run was slow to hear."""
    latest_first = sorted(history, key=lambda state: state.timestamp, reverse=True)
    if any(state.is_cancelling() for state in takewhile(lambda state: not state.is_scheduled(), latest_first)):
        return Cancelled(message="It was cancelled.")
    resumes = sum(state.name == RESUMING for state in history)
    if resumes >= MAX_RESUMES:
        return Crashed(name="GaveUp", message=f"It crashed again after {MAX_RESUMES} resumptions; Retry resumes it.")
    return Scheduled(name=RESUMING, message=f"It crashed, and resumes (try {resumes + 1} of {MAX_RESUMES}).")


class RunSupervisor:
    """Any number may look after one pool; each goes by its own clock, so hosts need not agree on the time."""

    def __init__(self, client: PrefectClient, say: Callable[[str], None]) -> None:
        self._client, self._say = client, say
        self._heartbeats: dict[UUID, tuple[object, float]] = {}
        self._crashes: dict[UUID | None, float] = {}
        self._last_look = time.monotonic()

    async def skip_overtaken(self) -> None:
        """Of a schedule's runs that are due, only the newest is kept. Runs that people started are never skipped."""
        while True:
            due = await self._read(
                state={"name": {"any_": ["Scheduled", "Late"]}},
                tags={"all_": ["auto-scheduled"]},
                next_scheduled_start_time={"before_": datetime.now(UTC)},
            )
            newest = {run.deployment_id: run.id for run in reversed(due)}
            overtaken = [run for run in due if run.id != newest[run.deployment_id]]
            skipped: State[Any] = Cancelled(name="Skipped", message="Its schedule's next run came due first.")
            if not any([await self._change(run, skipped) for run in overtaken]):
                return

    async def resume_crashed(self) -> None:
        """Waits a little first: a run and its worker each report the same crash."""
        runs, now = await self._read(state={"name": {"any_": ["Crashed"]}}), time.monotonic()
        self._crashes = {run.state_id: self._crashes.get(run.state_id, now) for run in runs}
        for run in runs:
            if now - self._crashes[run.state_id] < SETTLE_SECONDS:
                continue
            if run.labels.get(HEARTBEAT) == STOPPING:
                await self.put_back(run.id)
                continue
            state = after_crash(await self._client.read_flow_run_states(run.id))
            if await self._change(run, state):
                self._say(f"{run.name}: {state.message}")

    async def mark_lost(self) -> None:
        """A run whose worker has stopped renewing its heartbeat has lost its host, and would stay Running for ever."""
        runs = await self._read(state={"type": {"any_": [StateType.PENDING, StateType.RUNNING]}})
        now = time.monotonic()
        if now - self._last_look > LOST_SECONDS / 2:  # the server or this host was away, so silence proves nothing
            self._heartbeats = {}
        self._last_look, before, self._heartbeats = now, self._heartbeats, {}
        for run in runs:
            heartbeat = (run.state_id, run.labels.get(HEARTBEAT))
            since = before[run.id][1] if run.id in before and before[run.id][0] == heartbeat else now
            self._heartbeats[run.id] = heartbeat, since
            if now - since >= LOST_SECONDS:
                await self._change(run, Crashed(message=f"Its worker has been silent for {LOST_SECONDS} s."))

    async def renew_heartbeat(self, run: UUID) -> None:
        await self._client.update_flow_run_labels(run, {HEARTBEAT: datetime.now(UTC).isoformat(timespec="seconds")})

    async def announce_stop(self, run: UUID) -> None:
        """Prefect records a stopped run as a crash, which other workers must not count as one."""
        await self._client.update_flow_run_labels(run, {HEARTBEAT: STOPPING})

    async def put_back(self, run_id: UUID) -> None:
        """The next worker carries on a run that its own stopped."""
        await self.renew_heartbeat(run_id)
        run = await self._client.read_flow_run(run_id)
        if run.state_type in (StateType.PENDING, StateType.RUNNING, StateType.CRASHED):
            await self._change(run, Scheduled(name="Interrupted", message="Its worker was stopped."))

    async def _read(self, **conditions: Any) -> list[FlowRun]:
        return await self._client.read_flow_runs(
            flow_run_filter=FlowRunFilter(**conditions, parent_task_run_id={"is_null_": True}),  # type: ignore[arg-type]
            work_pool_filter=WorkPoolFilter.model_validate({"name": {"any_": [POOL]}}),
            sort=FlowRunSort.EXPECTED_START_TIME_DESC,
        )

    async def _change(self, run: FlowRun, state: State[Any]) -> bool:
        """Unless another worker, or a user, has changed the run since it was read."""
        if (await self._client.read_flow_run(run.id)).state_id != run.state_id:
            return False
        await self._client.set_flow_run_state(run.id, state, force=True)
        return True
