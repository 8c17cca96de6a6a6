"""A checksum on every array and every group, so that a reader checks what it reads and no more."""

import json
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from spinsweep.archive.digest import plain_attributes

CHECKSUM = "crc32"  # the attribute


def has_checksums(file: h5py.File) -> bool:
    """Release 0.1.0 wrote none, so only the digest of the whole vouches for its files."""
    return CHECKSUM in file.attrs


def array_checksum(array: NDArray[Any]) -> np.uint32:
    if array.dtype.kind in "UO":
        return np.uint32(zlib.crc32(json.dumps(array.tolist()).encode()))
    return np.uint32(zlib.crc32(array.ravel().view(np.uint8).data, _heading_checksum(array.dtype.str, array.shape)))


@lru_cache(1024)
def _heading_checksum(dtype: str, shape: tuple[int, ...]) -> int:
    return zlib.crc32(json.dumps([dtype, shape]).encode())


def group_checksum(group: h5py.Group) -> np.uint32:
    return listing_checksum(plain_attributes(group.id, {}, skip=(CHECKSUM, "digest")), sorted(group))


def listing_checksum(attributes: Mapping[str, Any], names: Sequence[str]) -> np.uint32:
    """Of a group's attributes, as the digest has them, and its members' names in order."""
    return np.uint32(zlib.crc32(json.dumps([attributes, names], sort_keys=True).encode()))


def check_array(dataset: h5py.Dataset, array: NDArray[Any]) -> None:
    if (CHECKSUM in dataset.attrs or has_checksums(dataset.file)) and dataset.attrs[CHECKSUM] != array_checksum(array):
        raise ValueError(f"{dataset.name} fails its checksum")


def check_group(group: h5py.Group) -> None:
    if has_checksums(group.file) and group.attrs[CHECKSUM] != group_checksum(group):
        raise ValueError(f"the group {group.name} fails its checksum")
