"""The Prefect flows: `study` for one study, and `served` for deployments."""

from spinsweep.tasks.isolation import importing

with importing():
    from spinsweep.flows.study import run_study

__all__ = ["run_study"]
