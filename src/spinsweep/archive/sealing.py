"""Writes a draft as netCDF-4 lays it out, with its checksums, and takes its digest on the way.

`digest.py` finds the same digest in the finished file. To read the file back for it would double the time to write it.
"""

import hashlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import h5py
import numpy as np
from h5py import h5ds, h5g
from numpy.typing import NDArray

from spinsweep.archive import low_level
from spinsweep.archive.checksums import CHECKSUM, array_checksum, listing_checksum
from spinsweep.archive.compression import THREADS, Deflater
from spinsweep.archive.digest import dataset_heading, group_heading, plain_value, text_values
from spinsweep.archive.draft import Draft

BARE = "This is a netCDF dimension but not a netCDF variable.%10d"
BARE_TYPE = np.dtype("f4")

Users = dict[str, list[tuple[str, int]]]  # for each dimension, the variables that have it, and as which axis


def write_sealed(file: h5py.File, root: Draft) -> None:
    digest, group = hashlib.sha256(), file["/"].id
    with ThreadPoolExecutor(THREADS) as threads:
        _write_group(group, "/", root, digest, deflater := Deflater(threads))
        deflater.finish()
    low_level.put_attribute(group, "digest", digest.hexdigest())


def _write_group(group: h5g.GroupID, path: str, draft: Draft, digest: Any, deflater: Deflater) -> None:
    names, plain = draft.names, _put_attributes(group, draft.attrs)
    plain |= _put_attributes(group, {CHECKSUM: listing_checksum(plain, names)})
    digest.update(group_heading(path, plain))
    arrays = {name: _as_stored(variable.values) for name, variable in draft.variables.items()}
    attributes = _write_datasets(group, draft, arrays, deflater)
    for name in names:
        if name in draft.groups:
            member = low_level.create_group(group, name)
            _write_group(member, f"{path}{name}/", draft.filled_group(name), digest, deflater)
        elif (array := arrays.get(name)) is None:
            digest.update(dataset_heading(path + name, BARE_TYPE, (draft.bare_dimensions[name],), attributes[name]))
        else:
            digest.update(dataset_heading(path + name, array.dtype, array.shape, attributes[name]))
            digest.update(text_values(array) if array.dtype.hasobject else array.ravel())


def _as_stored(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind in "UO":
        return values.astype(low_level.TEXT)
    return np.asarray(values.view(np.int8) if values.dtype.kind == "b" else values, order="C")


def _write_datasets(
    group: h5g.GroupID, draft: Draft, arrays: dict[str, NDArray[Any]], deflater: Deflater
) -> dict[str, dict[str, Any]]:
    """Returns the attributes of each, as the digest has them."""
    users: Users = defaultdict(list)
    datasets: dict[str, Any] = {}
    plain: dict[str, dict[str, Any]] = {}
    for name, length in draft.bare_dimensions.items():
        datasets[name] = low_level.create_empty(group, name, (length,), BARE_TYPE)
        plain[name] = _make_scale(datasets[name], BARE % length)
    # Coordinates come first, as the others refer to them.
    for name, variable in sorted(draft.variables.items(), key=lambda item: not item[1].is_coordinate):
        if variable.compress and (stored := deflater.storage(name, arrays[name])):
            dataset = datasets[name] = deflater.create(group, name, arrays[name], stored)
        else:
            dataset = datasets[name] = low_level.create_array(group, name, arrays[name])
        own = {CHECKSUM: array_checksum(variable.values), **variable.attrs}
        if variable.values.dtype.kind == "b":
            own["dtype"] = "bool"  # xarray's way, since netCDF has no truth values
        plain[name] = _put_attributes(dataset, own)
        if variable.is_coordinate:
            plain[name] |= _make_scale(dataset, name)
        for axis, dimension in enumerate(variable.dimensions):
            users[dimension].append((name, axis))
    _attach_scales(datasets, draft, users, plain)
    return plain


def _attach_scales(datasets: dict[str, Any], draft: Draft, users: Users, plain: dict[str, dict[str, Any]]) -> None:
    """What HDF5's `attach_scale` leaves behind. That rewrites both lists for every axis."""
    having = {name: variable.dimensions for name, variable in draft.variables.items() if variable.dimensions}
    references = {name: low_level.reference_to(datasets[name]) for name in (*users, *having)}
    for name, dimensions in having.items():
        low_level.put_dimension_list(datasets[name], [references[each] for each in dimensions])
        plain[name]["DIMENSION_LIST"] = [[each] for each in dimensions]
    for name, uses in users.items():
        low_level.put_reference_list(datasets[name], [(references[user], axis) for user, axis in uses])
        plain[name]["REFERENCE_LIST"] = [[user, _plain_axis(axis)] for user, axis in uses]


def _make_scale(dataset: Any, name: str) -> dict[str, Any]:
    h5ds.set_scale(dataset, name.encode())
    return dict(_plain_scale(name))


def _put_attributes(item: Any, attributes: dict[str, Any]) -> dict[str, Any]:
    for name, value in attributes.items():
        low_level.put_attribute(item, name, value)
    return {name: plain_value(value) for name, value in attributes.items()}


@lru_cache(1024)
def _plain_scale(name: str) -> dict[str, Any]:
    return {"CLASS": plain_value(b"DIMENSION_SCALE"), "NAME": plain_value(name.encode())}


@lru_cache(32)
def _plain_axis(axis: int) -> Any:
    return plain_value(low_level.USE["dimension"].type(axis))
