"""Curves that follow from a point's histograms."""

import numpy as np
import xarray

from spinsweep.analysis.data import PointData
from spinsweep.archive.points import StoredPoint
from spinsweep.errors import InputError


def overlap_distribution(point: StoredPoint, data: PointData) -> xarray.DataArray:
    if (counts := data.overlap_histogram) is None:
        raise InputError(f"{point.name} has no overlaps, which need disorder and at least 2 replicas")
    width = 2 / counts.shape[1]
    density = counts / (width * np.maximum(counts.sum(axis=1, keepdims=True), 1))
    coordinates = {"temperature": point.temperatures, "q": (np.arange(counts.shape[1]) + 0.5) * width - 1}
    return xarray.DataArray(density, coordinates, list(coordinates), "overlap_distribution")
