"""Arrays with named dimensions in an HDF5 group, stored as netCDF-4 stores them, so that xarray opens them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np
from numpy.typing import ArrayLike, NDArray

from spinsweep.archive.checksums import check_array, check_group
from spinsweep.archive.digest import is_bare_dimension
from spinsweep.archive.draft import Draft, Variable

if TYPE_CHECKING:
    import xarray

Variables = Mapping[str, tuple[tuple[str, ...], ArrayLike]]  # name -> dimensions, values


def put_variables(group: Draft, variables: Variables) -> None:
    """Fills a group. A variable named as its one dimension holds that dimension's coordinates."""
    arrays = {name: np.asarray(values) for name, (_, values) in variables.items()}
    lengths = {name: len(arrays[name]) for name, (dimensions, _) in variables.items() if dimensions == (name,)}
    for name, (dimensions, _) in variables.items():
        if dimensions == (name,):
            group.variables[name] = Variable(arrays[name], is_coordinate=True, compress=True)
            continue
        own = []
        for axis, (dimension, length) in enumerate(zip(dimensions, arrays[name].shape, strict=True)):
            # In netCDF a name has one length and one meaning, and appears once in a variable.
            taken = lengths[dimension] != length if dimension in lengths else dimension in variables
            if taken or dimension in dimensions[:axis]:
                dimension = f"{name}_axis_{axis}"
            if dimension not in lengths:
                lengths[dimension] = group.bare_dimensions[dimension] = length
            own.append(dimension)
        group.variables[name] = Variable(arrays[name], tuple(own), compress=True)


def put_array(group: Draft, name: str, values: ArrayLike) -> None:
    """Without dimensions, and not deflated."""
    group.variables[name] = Variable(np.asarray(values))


def get_array(dataset: h5py.Dataset) -> NDArray[Any]:
    if dataset.dtype.hasobject:
        array = np.asarray(dataset.asstr()[()], dtype=object).astype(str)
    else:
        array = np.asarray(dataset[()], bool if "dtype" in dataset.attrs else None)
    check_array(dataset, array)
    return array


def array_names(group: h5py.Group) -> list[str]:
    check_group(group)
    members = {name: group[name] for name in group}  # items() would give None for a damaged one
    return [name for name, item in members.items() if isinstance(item, h5py.Dataset) and not is_bare_dimension(item.id)]


def get_arrays(group: h5py.Group) -> dict[str, NDArray[Any]]:
    return {name: get_array(group[name]) for name in array_names(group)}


def get_variables(group: h5py.Group) -> dict[str, tuple[tuple[str, ...], NDArray[Any]]]:
    scales = {item.id: name for name, item in group.items() if isinstance(item, h5py.Dataset) and item.is_scale}

    def dimensions(name: str) -> tuple[str, ...]:
        dataset = group[name]
        return (name,) if dataset.is_scale else tuple(scales[axis[0].id] for axis in dataset.dims)

    return {name: (dimensions(name), values) for name, values in get_arrays(group).items()}


def to_dataset(variables: Variables) -> "xarray.Dataset":
    import xarray

    return xarray.Dataset(variables)
