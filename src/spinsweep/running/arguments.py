"""The arguments of a run, as Python callers and the command line give them."""

import os
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from spinsweep.archive.files import home_expanded
from spinsweep.archive.workspace import archive_name
from spinsweep.errors import InputError
from spinsweep.running.options import Options
from spinsweep.study import Study
from spinsweep.study.schema import as_study
from spinsweep.study.values import read_duration

PathLike = str | os.PathLike[str]
Duration = float | str | timedelta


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
