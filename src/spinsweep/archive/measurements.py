"""A point's pooled measurements in an HDF5 group: all that the analysis needs, to be done again."""

from dataclasses import fields
from typing import Any

import h5py
import numpy as np

from spinsweep.analysis.data import HISTOGRAM_SUMS, Histograms, PointData
from spinsweep.analysis.populations import Populations
from spinsweep.analysis.units import unit_of
from spinsweep.analysis.walk import Walk
from spinsweep.archive.draft import Draft
from spinsweep.archive.hdf import get_json, put_json
from spinsweep.archive.labels import put_units
from spinsweep.archive.variables import get_arrays, put_variables

DIMENSIONS = {
    "betas": ("temperature",),
    "bins": ("group", "bin", "temperature", "moment"),
    "bin_length": ("group", "bin"),
    "group_chains": ("group",),
    "series": ("chain", "time", "temperature", "quantity"),
    "chain_means": ("sample", "replica", "temperature", "moment"),
    "overlap_histogram": ("temperature", "overlap_cell"),
    "acceptance": ("temperature",),
    "swap_rate": ("temperature",),
    "min_energy": ("temperature",),
    "sample_min_energy": ("sample",),
}
MATERIAL = ("units", "energy_scale", "site_moments", "sublattices")  # one JSON attribute, where a study has any
ENERGIES = ("min_energy", "sample_min_energy", "histogram_start", "histogram_width")
WITH_ENERGIES = ("bins", "series", "chain_means", "histogram_sums")  # among other quantities
ENSEMBLES = {"walk": Walk, "populations": Populations}  # each has a group of its own, and names its dimensions


def put_measurements(group: Draft, data: PointData, temperatures: Any) -> None:
    """Arrays become datasets, and numbers attributes; what is None is left out."""
    variables: dict[str, Any] = {
        "temperature": (("temperature",), np.array(temperatures, float)),
        "moment": (("moment",), data.moments),
        "quantity": (("quantity",), ["energy", "order"]),
    }
    for field in fields(data):
        value = getattr(data, field.name)
        if isinstance(value, Histograms):
            variables["sum"] = (("sum",), HISTOGRAM_SUMS)
            variables["histogram_start"] = (("temperature",), value.start)
            variables["histogram_width"] = (("temperature",), value.width)
            variables["histogram_sums"] = (("block", "temperature", "cell", "sum"), value.sums)
        elif field.name in ENSEMBLES and value is not None:
            arrays = {each.name: (each.metadata.get("axes", ()), getattr(value, each.name)) for each in fields(value)}
            put_variables(group.create_group(field.name), arrays)
        elif isinstance(value, np.ndarray):
            variables[field.name] = (DIMENSIONS[field.name], value)
        elif value is not None and field.name not in ("moments", *MATERIAL):
            group.attrs[field.name] = value
    put_variables(group, variables)
    if data.units or data.site_moments:
        put_json(group, "material", {name: getattr(data, name) for name in MATERIAL})
    if inner := unit_of("temperature", data.units):
        put_units(group, {"betas": unit_of("beta", data.units), **dict.fromkeys(("temperature", *ENERGIES), inner)})
        for name in filter(variables.__contains__, WITH_ENERGIES):
            group.variables[name].attrs["energy_units"] = inner


def get_measurements(group: h5py.Group) -> PointData:
    stored: dict[str, Any] = {
        **{name: np.asarray(value).item() for name, value in group.attrs.items()},
        **get_arrays(group),
    }
    stored["moments"] = tuple(stored["moment"].tolist())
    if "histogram_sums" in stored:
        stored["histograms"] = Histograms(*(stored[f"histogram_{part}"] for part in ("start", "width", "sums")))
    for name in filter(group.__contains__, ENSEMBLES):
        stored[name] = ENSEMBLES[name](**{key: array[()] for key, array in get_arrays(group[name]).items()})
    values: dict[str, Any] = {
        field.name: stored.get(field.name) for field in fields(PointData) if field.name not in MATERIAL
    }
    if "material" in group.attrs:
        material = get_json(group, "material")
        values |= {name: tuple(value) if isinstance(value, list) else value for name, value in material.items()}
    return PointData(**values)
