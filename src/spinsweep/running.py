"""`spinsweep.run`: the pipeline, through Prefect or directly."""

import logging
import os
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from spinsweep import gpu
from spinsweep.archive.files import home_expanded
from spinsweep.archive.reading import Archive, open_archive
from spinsweep.errors import InputError
from spinsweep.options import Observer, Options
from spinsweep.preflight import archive_name, check_start, is_up_to_date, output_path
from spinsweep.study import Study
from spinsweep.study.plan import make_plan
from spinsweep.study.schema import as_study
from spinsweep.study.values import read_duration

PathLike = str | os.PathLike[str]
Duration = float | str | timedelta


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


def read_arguments(
    study: Study | Mapping[str, Any] | PathLike,
    output: PathLike | None,
    device: int | str | None,
    extend: PathLike | None,
    overwrite: bool,
    time_limit: Duration | None,
    checkpoint_every: Duration,
) -> tuple[Study, Options]:
    study = as_study(study)
    options = Options(
        output=read_output(output, study),
        device=device,
        extend=None if extend is None else home_expanded(extend),
        overwrite=overwrite,
        time_limit=None if time_limit is None else seconds("time_limit", time_limit),
        checkpoint_every=seconds("checkpoint_every", checkpoint_every),
    )
    return study, options


def read_output(output: PathLike | None, study: Study) -> Path | None:
    """A final slash, which a Path forgets, asks for a folder."""
    if output is None:
        return None
    return home_expanded(output) / (archive_name(study) if os.fspath(output).endswith(("/", os.sep)) else "")


def seconds(name: str, duration: Duration) -> float:
    try:
        return read_duration(duration)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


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
        from spinsweep.pipeline import run_steps

        return run_steps(study, options, observer=observer)
    check_start(study, options)
    from spinsweep.flows.launch import launch

    return launch(study, options, observer, dask)
