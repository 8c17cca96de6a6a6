from datetime import UTC, datetime, timedelta

import pytest
from prefect.client.schemas.objects import State

from spinsweep.flows.service.supervisor import MAX_RESUMES, after_crash

SCHEDULED = ("Resuming", "Interrupted", "AwaitingRetry")


def history(names):
    start = datetime(2020, 1, 1, tzinfo=UTC)
    return [
        State(type="SCHEDULED" if name in SCHEDULED else name.upper(), name=name, timestamp=start + timedelta(index))
        for index, name in enumerate(f"Scheduled Running {names} Crashed".split())
    ]


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ("", "Resuming"),
        ("Crashed Resuming Pending " * (MAX_RESUMES - 1), "Resuming"),
        ("Crashed Resuming Pending " * MAX_RESUMES, "GaveUp"),
        ("Crashed Interrupted Running " * 10, "Resuming"),
        ("Paused Resuming Running " * 10, "Resuming"),
        ("Cancelling", "Cancelled"),
        ("Cancelling Crashed Cancelled", "Cancelled"),
        ("Cancelling Cancelled AwaitingRetry Running", "Resuming"),
    ],
)
def test_what_follows_a_crash(between, expected):
    assert after_crash(history(between)).name == expected
