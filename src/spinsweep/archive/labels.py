"""The `units` attribute of variables, in HDF5 and in xarray. A study in reduced units has none, but on a moment."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeVar

from spinsweep.analysis.units import UnitNames, unit_of
from spinsweep.archive.draft import Draft

if TYPE_CHECKING:
    import xarray

Labelled = TypeVar("Labelled", "xarray.Dataset", "xarray.DataArray")

PURE_NUMBER = "1"  # as netCDF's conventions write it


def variable_units(results: Iterable[str], coordinates: Iterable[str], units: UnitNames) -> dict[str, str]:
    """Results that are pure numbers say so. A coordinate may be a count or a text, and then has no unit."""
    named = {name: unit_of(name, units) for name in coordinates}
    named |= {name: unit_of(name, units) or PURE_NUMBER * bool(units) for name in results}
    return {name: unit for name, unit in named.items() if unit}


def put_units(group: Draft, named: Mapping[str, str]) -> None:
    for name, unit in named.items():
        if unit and name in group.variables:
            group.variables[name].attrs["units"] = unit


def labelled(data: Labelled, units: UnitNames) -> Labelled:
    """The same object. A lone array is a pure number."""
    results = getattr(data, "data_vars", ())
    for name, unit in variable_units(map(str, results), map(str, data.coords), units).items():
        data[name].attrs["units"] = unit
    if units and not results:
        data.attrs["units"] = PURE_NUMBER
    return data
