"""S(k) and G(r) with their coordinates, from a point's `fourier` and `lattice` groups."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray

from spinsweep.analysis import fourier
from spinsweep.errors import InputError

Arrays = Mapping[str, NDArray[Any]]


def cartesian_names(dimension: int) -> list[str]:
    return list("xyzw"[:dimension]) if dimension <= 4 else [f"x{axis + 1}" for axis in range(dimension)]


def structure_factor(stored: Arrays, zones: int) -> xarray.DataArray:
    """The axes k1, k2... count in reciprocal cell vectors; kx, ky... are Cartesian."""
    if not isinstance(zones, int | np.integer) or zones < 1:
        raise InputError(f"zones: {zones!r} is not a count; give a whole number from 1")
    cells, periodic = stored["cells"].tolist(), stored["periodic"].tolist()
    values, k = fourier.structure_factor(
        _spectra(stored), cells, periodic, stored["basis"], stored["reciprocal"], zones
    )
    axes = {f"k{axis + 1}": np.fft.fftfreq(zones * side, 1 / zones) for axis, side in enumerate(cells)}
    cartesian = {f"k{name}": (list(axes), k[..., axis]) for axis, name in enumerate(cartesian_names(len(cells)))}
    coordinates = {"temperature": stored["temperature"], **axes, **cartesian}
    return xarray.DataArray(values, coordinates, ["temperature", *axes], "structure_factor")


def correlation(stored: Arrays) -> xarray.DataArray:
    """The axes r1, r2... count cells; x, y... and `distance` lead to the nearest periodic image."""
    cells, periodic, basis = stored["cells"].tolist(), stored["periodic"].tolist(), stored["basis"]
    values, offsets = fourier.correlation(_spectra(stored), cells, periodic)
    axes = {f"r{axis + 1}": offset for axis, offset in enumerate(offsets)}
    steps = np.stack(np.meshgrid(*offsets, indexing="ij"), axis=-1)
    between = (basis[None, :] - basis[:, None]).reshape(len(basis), len(basis), *[1] * len(cells), -1)
    vectors = _nearest_image(steps + between, stored["cells"] * stored["periodic"], stored["vectors"])
    sublattices = {name: np.arange(len(basis)) for name in ("sublattice_a", "sublattice_b")}
    dimensions = [*sublattices, *axes]
    cartesian = {name: (dimensions, vectors[..., axis]) for axis, name in enumerate(cartesian_names(len(cells)))}
    distance = np.linalg.norm(vectors, axis=-1)
    if (heights := stored.get("heights")) is not None:  # of a layer's or a chain's sites, off its own axes
        distance = np.hypot(distance, np.linalg.norm(heights - heights[:, None], axis=-1).reshape(between.shape[:-1]))
    cartesian["distance"] = (dimensions, distance)
    coordinates = {"temperature": stored["temperature"], **sublattices, **axes, **cartesian}
    result = xarray.DataArray(values, coordinates, ["temperature", *dimensions], "correlation")
    return result if len(basis) > 1 else result.squeeze(list(sublattices), drop=True)


def _spectra(stored: Arrays) -> NDArray[Any]:
    return stored["structure_factor"] * (len(stored["basis"]) * math.prod(stored["cells"].tolist()))


def _nearest_image(fractional: NDArray[Any], periods: NDArray[Any], vectors: NDArray[Any]) -> NDArray[Any]:
    """Cartesian. In an oblique cell the nearest image may lie one period beyond the wrapped offset."""
    wrapped = (fractional - periods * np.round(fractional / np.maximum(periods, 1))) @ vectors
    best = wrapped
    if np.count_nonzero(np.round(vectors @ vectors.T, 12)) > len(vectors):
        for shift in np.ndindex(*[3] * len(periods)):
            other = wrapped + ((np.array(shift) - 1) * periods) @ vectors
            nearer = (other**2).sum(-1) < (best**2).sum(-1) - 1e-9
            best = np.where(nearer[..., None], other, best)
    return np.asarray(best)
