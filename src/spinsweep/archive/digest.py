"""The digest of an HDF5 file's content: every name, type, shape, value, attribute and dimension."""

import hashlib
import json
from collections.abc import Container, Iterator, Mapping
from typing import Any

import h5py
import numpy as np

SLAB_BYTES = 1 << 24


def content_digest(file: h5py.File) -> str:
    """SHA-256 of all but the root's own `digest`. It does not depend on how HDF5 lays the content out."""
    digest = hashlib.sha256()
    for piece in _group_pieces(file["/"], "/"):
        digest.update(piece)
    return digest.hexdigest()


def _group_pieces(group: h5py.Group, path: str) -> Iterator[Any]:
    members = {name: _member(group, name) for name in sorted(group)}
    # References only join a dataset and its dimension scales, which share a group.
    names = {member.id: name for name, member in members.items()}
    yield json.dumps([path, plain_attributes(group, names, skip=["digest"] if path == "/" else [])]).encode()
    for name, member in members.items():
        if isinstance(member, h5py.Group):
            yield from _group_pieces(member, f"{path}{name}/")
            continue
        shape = getattr(member, "shape", "type")
        yield json.dumps([path + name, member.dtype.str, shape, plain_attributes(member, names)]).encode()
        if isinstance(member, h5py.Dataset):
            yield from _values(member)


def _member(group: h5py.Group, name: str) -> Any:
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise ValueError(f"{name} is a link")
    return group[name]


def _values(dataset: h5py.Dataset) -> Iterator[Any]:
    if dataset.dtype.hasobject:
        yield json.dumps(np.asarray(dataset.asstr()[()]).tolist()).encode()
    elif not dataset.shape:
        yield np.asarray(dataset[()]).tobytes()
    elif dataset.size and not is_bare_dimension(dataset):
        rows = max(1, SLAB_BYTES * len(dataset) // dataset.nbytes)
        for start in range(0, len(dataset), rows):
            yield dataset[start : start + rows]


def is_bare_dimension(dataset: h5py.Dataset) -> bool:
    """A dimension without coordinates has a length, but no stored values."""
    return not dataset.id.get_storage_size() and bool(dataset.is_scale) and b"not a netCDF" in dataset.attrs["NAME"]


def plain_attributes(item: Any, names: Mapping[Any, str], skip: Container[str] = ()) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, h5py.Reference):
            return names[h5py.h5r.dereference(value, item.id)]
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        if not array.dtype.hasobject:
            return [array.dtype.str, array.shape, array.tobytes().hex()]
        return [plain(element) for element in value]

    attributes = item.attrs
    return {name: plain(attributes[name]) for name in sorted(attributes) if name not in skip}
