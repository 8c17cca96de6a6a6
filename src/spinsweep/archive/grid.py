"""The summary: every point's values on one grid over L, temperature and the scan axes, and as rows again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spinsweep.archive.hdf import strict
from spinsweep.archive.points import StoredPoint, value_text
from spinsweep.archive.variables import Variables

Arrays = Mapping[str, NDArray[Any]]


def to_grid(points: Sequence[StoredPoint], values: Sequence[Arrays]) -> Variables:
    """NaN fills what was not run, and then `converged` is 0 or 1 rather than a truth value."""
    axes = _axes(points)
    shape = tuple(map(len, axes.values()))
    betas = {t: beta for point in points for t, beta in zip(point.temperatures, point.betas, strict=True)}
    variables = {name: ((name,), np.array(labels)) for name, labels in axes.items()}
    grid: dict[str, Any] = {**variables, "beta": (("temperature",), [betas[t] for t in axes["temperature"]])}
    for place, arrays in zip(_places(points), values, strict=True):
        for name, array in arrays.items():
            if name not in grid:
                grid[name] = (tuple(axes), np.full(shape, np.nan))
            grid[name][1][place] = array
    if not np.isnan(converged := grid["converged"][1]).any():
        grid["converged"] = (tuple(axes), converged.astype(bool))
    return grid


def to_rows(points: Sequence[StoredPoint], arrays: Arrays) -> list[dict[str, Any]]:
    """One for each point and temperature, in the study's order; `arrays` are the grid's observables."""
    rows = []
    for point, place in zip(points, _places(points), strict=True):
        columns = {"temperature": point.temperatures, "beta": point.betas}
        columns |= {name: array[place].tolist() for name, array in arrays.items()}
        for t, advice in enumerate(point.advice):
            row: dict[str, Any] = {"L": point.label, "shape": point.shape, "sites": point.sites, "scan": point.scan}
            row |= {name: column[t] for name, column in columns.items()}
            rows.append(strict({**row, "converged": bool(row["converged"]), "advice": advice or None}))
    return rows


def _labels(points: Sequence[StoredPoint]) -> dict[str, list[Any]]:
    """Each point's coordinate on L and on each scan axis: numbers if all of an axis are, and otherwise text."""
    columns = {"L": [point.label for point in points]}
    columns |= {key: [point.scan[key] for point in points] for key in points[0].scan}
    return {
        name: column if all(isinstance(value, int | float) for value in column) else list(map(value_text, column))
        for name, column in columns.items()
    }


def _axes(points: Sequence[StoredPoint]) -> dict[str, list[Any]]:
    labels = {name: list(dict.fromkeys(column)) for name, column in _labels(points).items()}
    temperatures = sorted({t for point in points for t in point.temperatures})
    return {"L": labels.pop("L"), "temperature": temperatures, **labels}


def _places(points: Sequence[StoredPoint]) -> Iterator[tuple[Any, ...]]:
    indices = {name: {label: index for index, label in enumerate(axis)} for name, axis in _axes(points).items()}
    labels = _labels(points)
    for number, point in enumerate(points):
        size, *scan = (indices[name][column[number]] for name, column in labels.items())
        yield size, [indices["temperature"][t] for t in point.temperatures], *scan
