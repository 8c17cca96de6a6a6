"""Curves that follow from a point's histograms."""

import numpy as np
import xarray

from spinsweep.analysis.data import PointData
from spinsweep.analysis.reweighting import reweight
from spinsweep.analysis.summary import temperatures_of
from spinsweep.archive.labels import labelled
from spinsweep.archive.points import StoredPoint
from spinsweep.errors import InputError


def overlap_distribution(point: StoredPoint, data: PointData) -> xarray.DataArray:
    if (counts := data.overlap_histogram) is None:
        raise InputError(f"{point.name} has no overlaps, which need disorder and at least 2 replicas")
    width = 2 / counts.shape[1]
    density = counts / (width * np.maximum(counts.sum(axis=1, keepdims=True), 1))
    coordinates = {"temperature": point.temperatures, "q": (np.arange(counts.shape[1]) + 0.5) * width - 1}
    return labelled(xarray.DataArray(density, coordinates, list(coordinates), "overlap_distribution"), point.units)


def reweighted(point: StoredPoint, data: PointData) -> xarray.Dataset:
    """Curves are never joined across `segment`s. The attributes hold the `peaks`, and `notes` on any gaps."""
    curves = reweight(data)
    if not curves.values:
        raise InputError(f"{point.name}: {'; '.join(curves.notes)}")
    along = {"beta": curves.betas, "segment": curves.segment, "absolute": curves.absolute}
    dataset = xarray.Dataset(
        {name: ("temperature", values) for name, values in curves.values.items()},
        {"temperature": temperatures_of(curves.betas), **{name: ("temperature", along[name]) for name in along}},
        {"peaks": curves.peaks, "notes": curves.notes},
    )
    return labelled(dataset, point.units)
