"""The work pool, one deployment for each served study, and one for the form."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate, WorkPoolCreate
from prefect.client.schemas.filters import FlowFilter
from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound
from prefect.workers.process import ProcessWorker

from spinsweep.flows.served import new_study, served_study
from spinsweep.flows.service.supervisor import POOL
from spinsweep.report import escape_markdown
from spinsweep.study import Study

FORM = "form"


def create_pool(client: SyncPrefectClient) -> None:
    # Through the API with a local template: Prefect's own command would fetch one from the internet.
    template = ProcessWorker.get_default_base_job_template()
    pool = WorkPoolCreate(
        name=POOL, type="process", base_job_template=template, description="One worker for each device."
    )
    with suppress(ObjectAlreadyExists):
        client.create_work_pool(pool)


def deploy_form(client: SyncPrefectClient) -> UUID:
    return _deploy(client, new_study, FORM, description="Choose Run, then Custom run, and fill in the study.")


def deploy_studies(client: SyncPrefectClient, studies: Mapping[str, Study]) -> list[UUID]:
    """`studies` by their files, which each run reads again."""
    return [
        _deploy(
            client,
            served_study,
            study.safe_name,
            parameters={"file": file},
            schedules=_schedules(client, study),
            description=f"Runs the study in {escape_markdown(file)} as the file is when the run starts.",
        )
        for file, study in studies.items()
    ]


def pause_all_but(client: SyncPrefectClient, kept: list[UUID]) -> None:
    """Studies that an earlier `serve` left behind must not run."""
    of_flow = FlowFilter.model_validate({"name": {"any_": [served_study.name]}})
    for deployment in client.read_deployments(flow_filter=of_flow):
        if deployment.id not in kept and not deployment.paused:
            client.pause_deployment(deployment.id)


def _deploy(client: SyncPrefectClient, flow: Flow[..., Any], name: str, **details: Any) -> UUID:
    return client.create_deployment(
        client.create_flow(flow),
        name,
        work_pool_name=POOL,
        entrypoint=f"{flow.fn.__module__}.{flow.fn.__name__}",  # a module path holds in any folder, on any host
        parameter_openapi_schema=flow.parameters.model_dump_for_openapi(),
        enforce_parameter_schema=True,
        paused=False,
        **details,
    )


def _schedules(client: SyncPrefectClient, study: Study) -> list[DeploymentScheduleCreate]:
    if (wanted := study.schedule) is None:
        return []
    timezone = wanted.timezone or "UTC"
    if wanted.cron is not None:
        return [DeploymentScheduleCreate(schedule=CronSchedule(cron=wanted.cron, timezone=timezone), active=True)]
    assert wanted.interval is not None
    schedule = IntervalSchedule(interval=timedelta(seconds=wanted.interval), timezone=timezone)
    # An interval counts from the first `serve`, or frequent restarts would keep a long one from ever firing.
    with suppress(ObjectNotFound):
        for old in client.read_deployment_by_name(f"{served_study.name}/{study.safe_name}").schedules:
            if isinstance(old.schedule, IntervalSchedule) and old.schedule.interval == schedule.interval:
                schedule.anchor_date = old.schedule.anchor_date
    return [DeploymentScheduleCreate(schedule=schedule, active=True)]
