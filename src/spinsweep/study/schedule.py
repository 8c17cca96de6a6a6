"""When `serve` runs a study."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from spinsweep.study.faults import Fault, nearest, shown
from spinsweep.study.section import Section, choice, reads
from spinsweep.study.values import read_duration, read_text

EachRun = Literal["new_seed", "extend"]
Seconds = Annotated[float | None, reads(read_duration, str | float | None)]

_CRON_NAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


def _read_cron(value: Any) -> str:
    from cronsim import CronSim, CronSimError

    text = " ".join(read_text(value).split())
    text = _CRON_NAMES.get(text.lower(), text)
    try:
        if len(text.split()) != 5:
            raise CronSimError("it needs 5 fields")
        CronSim(text, datetime(2000, 1, 1))
    except (CronSimError, ValueError) as error:
        fix = 'write minute, hour, day, month and weekday, as in "0 2 * * *"'
        raise Fault(f"{shown(value)} is not a cron expression ({str(error).lower()}); {fix}") from None
    return text


def _read_timezone(value: Any) -> str:
    from zoneinfo import available_timezones

    text, zones = read_text(value).strip().replace(" ", "_"), {"UTC"} | available_timezones()
    for zone in zones:
        if zone.lower() == text.lower():
            return zone
    # Short names that look alike, such as CEST and EST, lie far apart.
    near = nearest(text, sorted(zone for zone in zones if "/" in zone), likeness=0.6)
    advice = f"did you mean {near}?" if near else "give one like Europe/Berlin"
    raise Fault(f"{shown(value)} is not a time zone; {advice}")


class ScheduleSection(Section):
    """When `spinsweep serve` runs the study."""

    cron: Annotated[str | None, reads(_read_cron)] = Field(default=None, description='Such as "0 2 * * *".')
    interval: Seconds = Field(default=None, description="Instead of cron: seconds, or a duration such as 6h.")
    timezone: Annotated[str | None, reads(_read_timezone)] = Field(
        default=None, description="Such as Europe/Berlin (UTC)."
    )
    time_limit: Seconds = Field(default=None, description="A run stops after this long, and can be resumed.")
    each_run: Annotated[EachRun, choice(EachRun)] = Field(
        default="new_seed", description="Start afresh with a new seed, or add the study's sweeps to the last archive."
    )

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if self.cron is not None and self.interval is not None:
            raise Fault("both cron and interval are given; keep one", "interval")
        if self.cron is None and self.interval is None:
            raise Fault('it does not say when to run; add `cron: "0 2 * * *"` or `interval: 6h`')
        return self
