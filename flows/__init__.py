"""Prefect flows, and the server, deployments and workers that run them."""

from typing import TYPE_CHECKING, Any

import spinsweep.tasks  # noqa: F401  (turns Prefect's telemetry off before Prefect is imported)

if TYPE_CHECKING:
    from spinsweep.flows.study import run_study

__all__ = ["run_study"]


def __getattr__(name: str) -> Any:
    # Late, because `child` and `launch` have work to do before Prefect's slow import.
    if name == "run_study":
        from spinsweep.flows.study import run_study

        return run_study
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
