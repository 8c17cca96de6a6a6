"""Small arrays and attributes through h5py's low-level calls.

A scan has hundreds for each point, and h5py's classes spend three times as long on each, mostly to describe its type.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import h5py
import numpy as np
from h5py import h5a, h5d, h5g, h5p, h5r, h5s, h5t
from numpy.typing import NDArray

TEXT = h5py.string_dtype()
SCALES = h5py.vlen_dtype(h5py.ref_dtype)  # of one axis
USE = np.dtype([("dataset", h5py.ref_dtype), ("dimension", np.uint32)], align=True)  # of a scale
COMPACT_BYTES = 1 << 10  # up to here an array lies in its header, and needs no write of its own
MOST_COMPACT_ATTRIBUTES = 32  # of a group; more get a heap and an index

_read_as: dict[bytes, tuple[np.dtype[Any], Any]] = {}  # by HDF5's encoding of a stored type
# These are not cached by `_type`, to which all types of objects look alike.
_TEXT_TYPES, _SCALES_TYPES, _USE_TYPES = (
    (h5t.py_create(dtype, logical=True), h5t.py_create(dtype)) for dtype in (TEXT, SCALES, USE)
)


def create_group(parent: Any, name: str) -> Any:
    """Here, groups and datasets are given and returned as their identifiers."""
    return h5g.create(parent, name.encode(), gcpl=_group_properties())


def create_array(group: Any, name: str, array: NDArray[Any]) -> Any:
    """Of contiguous numbers, or of TEXT."""
    stored, in_memory = _TEXT_TYPES if array.dtype.hasobject else (_type(array.dtype),) * 2
    properties = _compact_properties() if 0 < array.nbytes <= COMPACT_BYTES else _plain_properties()
    dataset = h5d.create(group, name.encode(), stored, _space(array.shape), properties)
    dataset.write(h5s.ALL, h5s.ALL, array, in_memory)
    return dataset


def create_empty(group: Any, name: str, shape: tuple[int, ...], dtype: np.dtype[Any], properties: Any = None) -> Any:
    return h5d.create(group, name.encode(), _type(dtype), _space(shape), properties or _plain_properties())


def new_properties() -> Any:
    """Of a dataset. It gets no times, as in h5py."""
    properties = h5p.create(h5p.DATASET_CREATE)
    properties.set_obj_track_times(False)
    return properties


def put_attribute(item: Any, name: str, value: Any) -> None:
    """A new one: text, or numbers."""
    if isinstance(value, str):
        _put(item, name.encode(), np.array(str(value), TEXT), *_TEXT_TYPES)
        return
    array = np.asarray(value, order="C")
    _put(item, name.encode(), array, stored := _type(array.dtype), stored)


def reference_to(item: Any) -> h5py.Reference:
    return h5r.create(item, b".", h5r.OBJECT)


def put_dimension_list(dataset: Any, scales: Sequence[h5py.Reference]) -> None:
    lists = np.empty(len(scales), SCALES)
    for axis, scale in enumerate(scales):
        lists[axis] = np.array([scale], h5py.ref_dtype)
    _put(dataset, b"DIMENSION_LIST", lists, *_SCALES_TYPES)


def put_reference_list(scale: Any, uses: list[tuple[h5py.Reference, int]]) -> None:
    _put(scale, b"REFERENCE_LIST", np.array(uses, USE), *_USE_TYPES)


def _put(item: Any, name: bytes, array: NDArray[Any], stored: Any, in_memory: Any) -> None:
    h5a.create(item, name, stored, _space(array.shape)).write(array, in_memory)


def attribute_names(item: Any) -> list[str]:
    names: list[bytes] = []
    h5a.iterate(item, names.append)
    return [name.decode() for name in names]


def get_attribute(item: Any, name: str) -> Any:
    """What h5py's `attrs` gives."""
    attribute = h5a.open(item, name.encode())
    stored, shape = attribute.get_type(), attribute.shape
    if (key := stored.encode()) not in _read_as:
        _read_as[key] = stored.dtype, h5t.py_create(stored.dtype)
    dtype, in_memory = _read_as[key]
    if shape is None or dtype.subdtype:
        raise ValueError(f"the attribute {name} has a form that no release writes")
    array = np.zeros(shape, dtype)
    attribute.read(array, in_memory)
    if dtype.kind == "O" and h5t.check_string_dtype(dtype):
        array = np.array([text.decode(errors="surrogateescape") for text in array.flat], dtype).reshape(shape)
    return array if shape else array[()]


def get_values(dataset: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """All the numbers of the dataset with this identifier."""
    array = np.zeros(shape, dtype)
    dataset.read(h5s.ALL, h5s.ALL, array, _type(dtype))
    return array


@cache
def _type(dtype: np.dtype[Any]) -> Any:
    return h5t.py_create(dtype, logical=True)


@lru_cache(1024)
def _space(shape: tuple[int, ...]) -> Any:
    return h5s.create_simple(shape)


@cache
def _compact_properties() -> Any:
    properties = new_properties()
    properties.set_layout(h5d.COMPACT)
    return properties


@cache
def _group_properties() -> Any:
    properties = h5p.create(h5p.GROUP_CREATE)
    properties.set_obj_track_times(False)
    properties.set_attr_phase_change(MOST_COMPACT_ATTRIBUTES, MOST_COMPACT_ATTRIBUTES)
    return properties


_plain_properties = cache(new_properties)
