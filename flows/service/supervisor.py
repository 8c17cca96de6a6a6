"""What workers do for the pool's runs: skip those that are overtaken, and resume those that crash or are lost."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import pairwise, takewhile
from typing import Any
from uuid import UUID

import httpx
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.client.schemas.sorting import FlowRunSort
from prefect.states import Cancelled, Crashed, Scheduled

from spinsweep.flows.service.attempts import CANCELLED

POOL = "spinsweep"
MAX_RESUMES = 3
HEARTBEAT_SECONDS = 10
LOST_SECONDS = 60
HEARTBEAT = "spinsweep.pulse"  # a label of the run, which workers of every release must agree on
RESUMING = "Resuming"


def after_crash(history: Sequence[State[Any]]) -> State[Any]:
    """The state that follows a crash. A run that was being cancelled is not resumed."""
    latest_first = sorted(history, key=lambda state: state.timestamp, reverse=True)
    if any(state.is_cancelling() for state in takewhile(lambda state: not state.is_scheduled(), latest_first)):
        return Cancelled(message=CANCELLED)
    # Prefect gives the same name to the state that follows a pause.
    resumes = sum(state.name == RESUMING and before.is_crashed() for state, before in pairwise(latest_first))
    if resumes >= MAX_RESUMES:
        return Crashed(name="GaveUp", message=f"It crashed again after {MAX_RESUMES} resumptions; Retry resumes it.")
    return Scheduled(name=RESUMING, message=f"It crashed, and resumes (try {resumes + 1} of {MAX_RESUMES}).")


class RunSupervisor:
    """Any number may look after one pool; each goes by its own clock, so hosts need not agree on the time."""

    def __init__(self, client: PrefectClient, say: Callable[[str], None]) -> None:
        self._client, self._say = client, say
        self._heartbeats: dict[UUID, tuple[object, float]] = {}
        self._left_to_others: dict[UUID | None, float] = {}  # a state's id -> when another's claim was first met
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
        for run in await self._read(state={"name": {"any_": ["Crashed"]}}):
            state = after_crash(await self._client.read_flow_run_states(run.id))
            if await self._change(run, state):
                self._say(f"{run.name}: {state.message}")

    async def mark_lost(self) -> None:
        """A run whose worker has stopped renewing its heartbeat has lost its host, and would stay Running for ever."""
        runs = await self._read(state={"type": {"any_": [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]}})
        now = time.monotonic()
        if now - self._last_look > LOST_SECONDS / 2:  # the server or this host was away, so silence proves nothing
            self._heartbeats = {}
        self._last_look, before, self._heartbeats = now, self._heartbeats, {}
        for run in runs:
            heartbeat = (run.state_id, run.labels.get(HEARTBEAT))
            since = before[run.id][1] if run.id in before and before[run.id][0] == heartbeat else now
            self._heartbeats[run.id] = heartbeat, since
            if now - since >= LOST_SECONDS:
                lost: State[Any] = Crashed(message=f"Its worker has been silent for {LOST_SECONDS} s.")
                await self._change(
                    run, Cancelled(message=CANCELLED) if run.state_type == StateType.CANCELLING else lost
                )

    async def renew_heartbeat(self, run: UUID) -> None:
        await self._client.update_flow_run_labels(run, {HEARTBEAT: datetime.now(UTC).isoformat(timespec="seconds")})

    async def _read(self, **conditions: Any) -> list[FlowRun]:
        return await self._client.read_flow_runs(
            flow_run_filter=FlowRunFilter(**conditions, parent_task_run_id={"is_null_": True}),  # type: ignore[arg-type]
            work_pool_filter=WorkPoolFilter.model_validate({"name": {"any_": [POOL]}}),
            sort=FlowRunSort.EXPECTED_START_TIME_DESC,
        )

    async def _change(self, run: FlowRun, state: State[Any]) -> bool:
        """Unless another worker, or a user, has changed the run since it was read."""
        if not await self._claim(run) or (await self._client.read_flow_run(run.id)).state_id != run.state_id:
            return False
        await self._client.set_flow_run_state(run.id, state, force=True)
        return True

    async def _claim(self, run: FlowRun) -> bool:
        """True for only one of the supervisors that want to change this state.

        Prefect cannot set a state on the condition that it is still the one that was read, but it refuses a second
        input under one key. The key changes in time, in case the one that holds the claim has died.
        """
        now = time.monotonic()
        turn = int((now - self._left_to_others.get(run.state_id, now)) / LOST_SECONDS)
        try:
            await self._client.create_flow_run_input(run.id, f"spinsweep-claim-{run.state_id}-{turn}", "null")
        except httpx.HTTPStatusError as error:
            if error.response.status_code not in (httpx.codes.CONFLICT, httpx.codes.NOT_FOUND):
                raise
            self._left_to_others.setdefault(run.state_id, now)
            return False
        return True
