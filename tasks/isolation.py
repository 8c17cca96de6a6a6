"""Using Prefect and Dask in a process whose environment, logging and garbage collector belong to the caller."""

import gc
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

PREFECT_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # A first start also builds the database, which takes longer than Prefect's own 20 s.
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
    # Recorded one at a time, most tasks are still queued when a temporary server stops.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",  # rounded down to 0, a fraction would spin a core
}
# Prefect and Dask configure these loggers beside their own. The first is the root.
OTHERS_LOGGERS = ("", "uvicorn", "fastapi", "tornado", "tornado.application", "bokeh")


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    """Sets these variables, and puts back what was there."""
    before = {name: os.environ.get(name) for name, value in values.items() if os.environ.get(name) != value}
    os.environ.update(values)
    try:
        yield
    finally:
        restore_environment(before)


def restore_environment(before: Mapping[str, str | None]) -> None:
    for name, value in before.items():
        os.environ.pop(name, None)
        if value is not None:
            os.environ[name] = value


def prefect_defaults() -> AbstractContextManager[None]:
    return environment({name: os.environ.get(name, value) for name, value in PREFECT_DEFAULTS.items()})


@contextmanager
def importing() -> Iterator[None]:
    """For importing Prefect, which reads its settings once, or Dask. Both take over the process's logging."""
    others = [(each, each.level, each.handlers[:], each.propagate) for each in map(logging.getLogger, OTHERS_LOGGERS)]
    disabled = [each for each in logging.root.manager.loggerDict.values() if getattr(each, "disabled", False)]
    # `logging.config` closes every handler on this list, and a file opened with "w" then stays closed.
    registered = vars(logging)["_handlerList"]
    hidden, registered[:] = registered[:], []
    was_collecting, root_handlers = gc.isenabled(), set(logging.root.handlers)
    gc.disable()  # the import makes many objects and no garbage
    try:
        with prefect_defaults():
            yield
    finally:
        if was_collecting:
            gc.enable()
        registered[:0] = hidden
        # Prefect's console moves to Prefect's own logger, and is silent while the caller has a handler.
        for console in set(logging.root.handlers) - root_handlers:
            console.addFilter(lambda _: not logging.root.handlers)
            logging.getLogger("prefect").addHandler(console)
        for logger, level, handlers, propagate in others:
            logger.handlers, logger.propagate = handlers, propagate
            logger.setLevel(level)
        for each in disabled:
            each.disabled = True  # type: ignore[union-attr]
