"""Which arrays of an archive are deflated, and how. A sample of each decides, since random spins do not shrink."""

import zlib
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

SMALLEST_BYTES = 256  # below this, describing the filter takes more room than it saves
LARGE_BYTES = 1 << 22  # from here on, time matters more than the last few bytes
CHUNK_BYTES = 1 << 20
SAMPLES, SAMPLE_BYTES = 32, 1 << 12


def storage(array: NDArray[Any]) -> dict[str, Any]:
    """Keywords for `create_dataset`. Both filters are built into every HDF5 and netCDF library."""
    if array.nbytes < SMALLEST_BYTES or not array.ndim:
        return {}
    pieces = _sample(array)
    plain = len(zlib.compress(pieces.tobytes(), 1)) / pieces.size
    # Shuffling stores all first bytes, then all second bytes, and so on.
    shuffled = len(zlib.compress(pieces.reshape(-1, array.itemsize).T.tobytes(), 1)) / pieces.size
    ratio, is_large = min(plain, shuffled), array.nbytes >= LARGE_BYTES
    if ratio > (0.6 if is_large else 0.9):
        return {}
    filters = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    is_sparse = ratio < 0.1
    if shuffled < plain and not is_sparse:
        filters.set_shuffle()
    filters.set_deflate(1 if is_large and not is_sparse else 4)
    if is_sparse:  # One pass leaves a thousandth of every run of NaN, and a summary's gaps grow as a scan's square.
        filters.set_deflate(4)
    return {"chunks": _chunks(array), "dcpl": filters}


def _sample(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Evenly spread runs of whole items, as bytes."""
    items, run = np.ravel(array), SAMPLE_BYTES // array.itemsize
    if items.size > SAMPLES * run:
        starts = np.linspace(0, items.size - run, SAMPLES, dtype=np.int64)
        items = items[starts[:, None] + np.arange(run)].ravel()
    return items.view(np.uint8)


def _chunks(array: NDArray[Any]) -> tuple[int, ...]:
    """Whole last axes, so that a chunk is one run of the array."""
    room, chunks = CHUNK_BYTES // array.itemsize, []
    for length in reversed(array.shape):
        chunks.append(max(1, min(length, room)))
        room //= length
    return tuple(reversed(chunks))
