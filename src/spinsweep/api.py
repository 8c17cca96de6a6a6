"""`spinsweep.run`: the pipeline, through Prefect or directly."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spinsweep import gpu
from spinsweep.archive.reading import Archive, open_archive
from spinsweep.errors import InputError
from spinsweep.running.arguments import Duration, PathLike, read_arguments
from spinsweep.running.options import Observer, Options
from spinsweep.running.preflight import check_start, is_up_to_date, output_path
from spinsweep.study import Study, make_plan


class LoggingObserver(Observer):
    def note(self, text: str) -> None:
        logging.getLogger("spinsweep").info(text)

    def warn(self, text: str) -> None:
        logging.getLogger("spinsweep").warning(text)


def run(
    study: Study | Mapping[str, Any] | PathLike,
    output: PathLike | None = None,
    device: int | str | None = None,
    direct: bool = False,
    *,
    extend: PathLike | None = None,
    overwrite: bool = False,
    time_limit: Duration | None = None,
    checkpoint_every: Duration = 60,
    dask: str | None = None,
) -> Archive:
    """Runs a study, or resumes it, and returns its archive. The arguments are those of `spinsweep run`."""
    study, options = read_arguments(study, output, device, extend, overwrite, time_limit, checkpoint_every)
    return open_archive(start(study, options, LoggingObserver(), direct=direct, dask=dask))


def start(study: Study, options: Options, observer: Observer, *, direct: bool, dask: str | None) -> Path:
    """Refuses bad input first, and starts Prefect only if there is work for it."""
    if direct and dask:
        raise InputError("--dask spreads the Prefect flow's jobs, and --direct runs without Prefect; keep one.")
    make_plan(study)
    if not dask:
        gpu.select_adapter(options.device)
    if is_up_to_date(study, options, observer):
        return output_path(study, options)
    if direct:
        from spinsweep.running.pipeline import run_steps

        return run_steps(study, options, observer=observer)
    check_start(study, options)
    from spinsweep.flows.service.launch import launch

    return launch(study, options, observer, dask)
