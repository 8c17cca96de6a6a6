"""The digest of an HDF5 file's content: every name, type, shape, value, attribute and dimension."""

import hashlib
import json
import math
from collections.abc import Container, Iterator, Mapping
from typing import Any

import h5py
import numpy as np
from h5py import h5d, h5ds, h5g, h5l, h5o, h5r
from numpy.typing import NDArray

from spinsweep.archive.low_level import attribute_names, get_attribute, get_values

SLAB_BYTES = 1 << 24


def content_digest(file: h5py.File) -> str:
    """SHA-256 of all but the root's own `digest`. It does not depend on how HDF5 lays the content out."""
    digest = hashlib.sha256()
    for piece in _group_pieces(file["/"].id, "/"):
        digest.update(piece)
    return digest.hexdigest()


def group_heading(path: str, attributes: Mapping[str, Any]) -> bytes:
    """Its members follow in the order of their names. `path` ends in a slash."""
    return json.dumps([path, attributes], sort_keys=True).encode()


def dataset_heading(path: str, dtype: np.dtype[Any], shape: Any, attributes: Mapping[str, Any]) -> bytes:
    """Its values follow."""
    return json.dumps([path, dtype.str, shape, dict(sorted(attributes.items()))]).encode()


def text_values(texts: NDArray[Any]) -> bytes:
    return json.dumps(texts.tolist()).encode()


def plain_value(value: Any) -> Any:
    """Of an attribute that is text or numbers."""
    if isinstance(value, str):
        return value
    array = np.asarray(value)
    return [array.dtype.str, array.shape, array.tobytes().hex()]


def _group_pieces(group: h5g.GroupID, path: str) -> Iterator[Any]:
    members = {name: _member(group, name) for name in sorted(name.decode() for name in group)}
    # References only join a dataset and its dimension scales, which share a group.
    names = {member: name for name, member in members.items()}
    yield group_heading(path, plain_attributes(group, names, skip=["digest"] if path == "/" else []))
    for name, member in members.items():
        if isinstance(member, h5g.GroupID):
            yield from _group_pieces(member, f"{path}{name}/")
            continue
        shape, dtype = getattr(member, "shape", "type"), member.dtype
        yield dataset_heading(path + name, dtype, shape, plain_attributes(member, names))
        if isinstance(member, h5d.DatasetID):
            yield from _values(member, shape, dtype)


def _member(group: h5g.GroupID, name: str) -> Any:
    if group.links.get_info(name.encode()).type != h5l.TYPE_HARD:
        raise ValueError(f"{name} is a link")
    return h5o.open(group, name.encode())


def _values(dataset: h5d.DatasetID, shape: Any, dtype: np.dtype[Any]) -> Iterator[Any]:
    nbytes = math.prod(shape) * dtype.itemsize
    if dtype.hasobject:
        yield text_values(np.asarray(h5py.Dataset(dataset).asstr()[()]))
    elif shape and (not nbytes or is_bare_dimension(dataset)):
        return
    elif nbytes <= SLAB_BYTES:
        yield get_values(dataset, shape, dtype).ravel()
    else:
        rows, whole = max(1, SLAB_BYTES * shape[0] // nbytes), h5py.Dataset(dataset)
        for start in range(0, shape[0], rows):
            yield whole[start : start + rows]


def is_bare_dimension(dataset: h5d.DatasetID) -> bool:
    """A dimension without coordinates has a length, but no stored values."""
    is_empty_scale = not dataset.get_storage_size() and bool(h5ds.is_scale(dataset))
    return is_empty_scale and b"not a netCDF" in get_attribute(dataset, "NAME")


def plain_attributes(item: Any, names: Mapping[Any, str], skip: Container[str] = ()) -> dict[str, Any]:
    """Of the object with this identifier. `names` has those of the objects that it may refer to."""

    def plain(value: Any) -> Any:
        if isinstance(value, h5py.Reference):
            return names[h5r.dereference(value, item)]
        if isinstance(value, str) or not np.asarray(value).dtype.hasobject:
            return plain_value(value)
        return [plain(element) for element in value]

    return {name: plain(get_attribute(item, name)) for name in sorted(attribute_names(item)) if name not in skip}
