"""The files that the reduce and Fourier steps leave for the archive, one of each for a point.

Every attempt writes them afresh, so they need no digest.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spinsweep.analysis.data import PointData
from spinsweep.analysis.summary import Summary
from spinsweep.archive.hdf import creating, get_json, opening, put_json
from spinsweep.archive.measurements import get_measurements, put_measurements
from spinsweep.archive.points import StoredPoint
from spinsweep.archive.variables import get_array, put_array
from spinsweep.study.points import Point

KIND = "part"
Arrays = dict[str, NDArray[Any]]


def write_reduced(path: Path, point: Point, data: PointData, summary: Summary, *, glass: bool) -> Path:
    stored = StoredPoint(
        index=point.index,
        label=point.label,
        shape=list(point.shape),
        sites=data.sites,
        scan=dict(point.scan),
        temperatures=list(point.temperatures),
        betas=list(point.betas),
        samples=data.samples,
        replicas=data.replicas,
        glass=glass,
        warnings=summary.warnings,
        advice=list(map(str, summary.advice)),
        units=dict(data.units),
        sublattices=list(data.sublattices),
    )
    with creating(path, KIND, sealed=False) as file:
        put_json(file, "point", stored.to_json())
        put_measurements(file.create_group("measurements"), data, point.temperatures)
        for name, arrays in (("values", summary.values), ("sample_values", summary.sample_values)):
            put_json(file, name, list(arrays))
            put_array(file, name, np.array(list(arrays.values()), float))
    return path


def read_summary(path: Path) -> tuple[StoredPoint, Arrays, Arrays]:
    """The point, its values, and its values for each sample."""
    with opening(path, KIND) as file:
        values, sample_values = (
            dict(zip(get_json(file, name), get_array(file[name]), strict=True)) for name in ("values", "sample_values")
        )
        return StoredPoint.from_json(get_json(file, "point")), values, sample_values


def read_measurements(path: Path) -> PointData:
    with opening(path, KIND) as file:
        return get_measurements(file["measurements"])


def write_spectra(path: Path, spectra: NDArray[Any] | None) -> Path:
    with creating(path, KIND, sealed=False) as file:
        if spectra is not None:
            put_array(file, "spectra", spectra)
    return path


def read_spectra(path: Path) -> NDArray[Any] | None:
    with opening(path, KIND) as file:
        return get_array(file["spectra"]) if "spectra" in file else None
