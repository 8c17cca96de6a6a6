"""The flow that runs one study."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ParamSpec
from uuid import UUID

from prefect import Flow
from prefect.context import FlowRunContext
from pydantic_core import to_jsonable_python

from spinsweep.running.arguments import Duration, PathLike, read_arguments
from spinsweep.running.options import Observer, Options
from spinsweep.running.pipeline import run_steps
from spinsweep.study import Study
from spinsweep.tasks.artifacts import publish
from spinsweep.tasks.progress import observed
from spinsweep.tasks.steps import STEPS, started

Parameters = ParamSpec("Parameters")
MAX_SHOWN_BYTES = 100_000


@dataclass
class Caller:
    """What passes between a flow and its caller in the same process, beside the parameters that Prefect stores."""

    observer: Observer = field(default_factory=Observer)
    flow_run: UUID | None = None
    tasks: list[str] = field(default_factory=list)
    archive: Path | None = None


_caller: ContextVar[Caller] = ContextVar("caller")


@contextmanager
def called_by(caller: Caller) -> Iterator[None]:
    tokens = _caller.set(caller), started.set(caller.tasks)
    try:
        yield
    finally:
        _caller.reset(tokens[0])
        started.reset(tokens[1])


class _StudyFlow(Flow[Parameters, Path]):
    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """For the UI. The server takes at most 512 KiB, so a larger study is shown by its name."""
        if isinstance(study := parameters.get("study"), Study):
            values = study.resolved()
            parameters = parameters | {
                "study": values if len(json.dumps(values)) < MAX_SHOWN_BYTES else study.safe_name
            }
        # Prefect's own way imports FastAPI, which a short run would notice.
        return dict(to_jsonable_python(parameters, fallback=str, inf_nan_mode="strings"))


def run_study(
    study: Study | Mapping[str, Any] | PathLike,
    output: PathLike | None = None,
    device: int | str | None = None,
    *,
    extend: PathLike | None = None,
    overwrite: bool = False,
    time_limit: Duration | None = None,
    checkpoint_every: Duration = 60,
    dask: str | None = None,
) -> Path:
    """Runs a study, or resumes it, and returns its archive's path. The arguments are those of `spinsweep.run`."""
    study, options = read_arguments(study, output, device, extend, overwrite, time_limit, checkpoint_every)
    return run_tasks(study, options, dask=dask)


run_study = _StudyFlow(run_study, name="run-study", validate_parameters=False, persist_result=False)


def run_tasks(study: Study, options: Options, *, dask: str | None = None, title: str | None = None) -> Path:
    """The body of every flow here: the pipeline as tasks, under the study's name, and then the artifacts."""
    context = FlowRunContext.get()
    assert context and context.flow_run
    caller = _caller.get(Caller())
    caller.flow_run = context.flow_run.id
    context.client.set_flow_run_name(context.flow_run.id, title or study.safe_name)
    steps = STEPS
    if dask is not None:
        from spinsweep.tasks.dask.cluster import check_dask

        check_dask(dask, options.device)

        from spinsweep.tasks.dask.sweeps import dask_sweeps

        steps = replace(steps, sweep_elsewhere=dask_sweeps(dask))
    with observed(caller.observer) as observer:
        caller.archive = run_steps(study, options, steps, observer)
        publish(caller.archive, observer)
    return caller.archive
