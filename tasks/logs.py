"""Keeping a run's log in the UI to what its user needs to read."""

import logging

from prefect.exceptions import CancelledRun, FailedRun, TerminationSignal

from spinsweep.errors import SpinsweepError

own_tasks: set[str] = set()


def tidy_logs() -> None:
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addFilter(_tidy)


def hide_engine_exit() -> None:
    """For a process that runs one served flow: Prefect logs every end but success as an unexpected exception."""
    logging.getLogger("prefect.flow_runs").addFilter(_is_no_planned_exit)


def _tidy(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], SpinsweepError):
        record.exc_info = None  # its message says it all
    # This line does not name its task, and there is one for each.
    return getattr(record, "task_name", None) not in own_tasks or record.msg != "Finished in state Completed()"


def _is_no_planned_exit(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], FailedRun | CancelledRun | TerminationSignal))
