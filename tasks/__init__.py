"""Prefect tasks, one for each step of the pipeline.

Prefect reads its settings when it is imported, so spinsweep's defaults for them are set here, first.
"""

import os

_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # A first start also builds the database, which takes longer than Prefect's own 20 s.
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
    # Recorded one at a time, most tasks are still queued when a temporary server stops.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",  # rounded down to 0, a fraction would spin a core
}

for _name, _value in _DEFAULTS.items():
    os.environ.setdefault(_name, _value)
