"""One attempt at a flow run, from the state that scheduled it to the end of its process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.objects import FlowRun, State
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelled, Crashed, Scheduled

CANCELLED = "It was cancelled. Retry resumes it from its checkpoints."


def after_exit(state: State[Any], code: int, *, was_interrupted: bool) -> State[Any] | None:
    """What follows `state` once the run's process has ended with `code`, if anything does."""
    if state.is_cancelling():
        return Cancelled(message=CANCELLED)
    if not (state.is_pending() or state.is_running()):
        return None
    if was_interrupted:
        return Scheduled(name="Interrupted", message="Its worker was stopped. The next worker resumes it.")
    how = f"was killed by signal {-code}" if code < 0 else f"ended early, with exit code {code}"
    return Crashed(message=f"Its process {how}.")


@dataclass(frozen=True)
class Attempt:
    """By the time a process ends, its run may have been scheduled again, and be running elsewhere."""

    client: PrefectClient
    run: UUID
    number: int

    @classmethod
    async def current(cls, client: PrefectClient, run: UUID) -> Self:
        return cls(client, run, _times_scheduled(await client.read_flow_run_states(run)))

    async def is_wanted(self) -> bool:
        """False once the run is cancelled, paused, ended, deleted or given to another worker."""
        try:
            state = await self._state()
        except ObjectNotFound:
            return False
        return state is not None and (state.is_pending() or state.is_running())

    async def conclude(self, code: int, *, was_interrupted: bool) -> tuple[FlowRun, State[Any], bool]:
        """Records what the process has not. Returns the run, its state, and whether that was set here."""
        run, state = await self.client.read_flow_run(self.run), await self._state()
        if state and (following := after_exit(state, code, was_interrupted=was_interrupted)):
            # Not forced, so that the server refuses it if the run has been cancelled just now.
            answer = await self.client.set_flow_run_state(self.run, following)
            if answer.state and answer.state.is_cancelling():
                return await self.conclude(code, was_interrupted=was_interrupted)
            return run, following, True
        assert run.state
        return run, state or run.state, False

    async def _state(self) -> State[Any] | None:
        """None if a later attempt has been scheduled."""
        history = await self.client.read_flow_run_states(self.run)
        if not history or _times_scheduled(history) != self.number:
            return None
        return max(history, key=lambda state: state.timestamp)


def _times_scheduled(history: Sequence[State[Any]]) -> int:
    return sum(state.is_scheduled() for state in history)
