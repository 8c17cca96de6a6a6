"""Which arrays of an archive are deflated, and how. A sample of each decides, since random spins do not shrink."""

import itertools
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spinsweep.archive.low_level import COMPACT_BYTES, create_empty, new_properties

LARGE_BYTES = 1 << 22  # from here on, time matters more than the last few bytes
CHUNK_BYTES, SMALL_CHUNK_BYTES = 1 << 20, 1 << 17
THREADS = 8
THREADED_BYTES = 1 << 13  # a smaller array is deflated before a thread would have woken
MOST_WAITING_BYTES = 1 << 23  # of the arrays that the threads have in hand
SPARSE = 0.1  # of its size, when deflated
SAMPLES, FEWEST_SAMPLES, SAMPLE_BYTES = 64, 4, 1 << 11
DECIDED_FOR = 8  # small arrays of one name and shape, as a scan's points have them
SAMPLED_SHARE = 1 / 32  # of a small array, so that deciding takes less time than deflating


class Storage(NamedTuple):
    """Both filters are built into every HDF5 and netCDF library."""

    chunks: tuple[int, ...]
    shuffle: bool
    levels: tuple[int, ...]  # of each pass of deflate


def storage(array: NDArray[Any]) -> Storage | None:
    """None for an array that is stored as it is."""
    if array.nbytes <= COMPACT_BYTES or not array.ndim or array.dtype.hasobject:
        return None
    pieces = _sample(array)
    ratio, shuffle, is_large = _deflated_share(pieces), False, array.nbytes >= LARGE_BYTES
    if ratio >= SPARSE and array.itemsize > 1:
        # Shuffling stores all first bytes, then all second bytes, and so on.
        shuffled = _deflated_share(pieces.reshape(-1, array.itemsize).T)
        ratio, shuffle = min(ratio, shuffled), shuffled < ratio
    if ratio > (0.6 if is_large else 0.8):
        return None
    if ratio < SPARSE:
        # One pass leaves a thousandth of every run of NaN, and a summary's gaps grow as a scan's square.
        return Storage(_chunks(array, CHUNK_BYTES), False, (4 if array.nbytes > CHUNK_BYTES // 2 else 1, 4))
    chunk_bytes = min(CHUNK_BYTES, max(SMALL_CHUNK_BYTES, array.nbytes // THREADS))
    # In noise, a longer search finds next to nothing.
    return Storage(_chunks(array, chunk_bytes), shuffle, (1 if is_large or ratio > 0.5 else 4,))


class Deflater:
    """HDF5 would deflate on one core. Here threads do, while the file's next members are written."""

    def __init__(self, threads: Executor) -> None:
        self._threads = threads
        self._waiting: deque[tuple[Any, int, Iterator[tuple[tuple[int, ...], bytes]]]] = deque()
        self._waiting_bytes = 0
        self._decided: dict[tuple[object, ...], list[Storage | None]] = {}

    def storage(self, name: str, array: NDArray[Any]) -> Storage | None:
        if not COMPACT_BYTES < array.nbytes < LARGE_BYTES:
            return storage(array)
        decided = self._decided.setdefault((name, array.shape, array.dtype), [])
        decided += [] if decided else [storage(array)] * DECIDED_FOR
        return decided.pop()

    def create(self, group: Any, name: str, array: NDArray[Any], stored: Storage) -> Any:
        """The identifier of a new dataset, which has its values after `finish`."""
        dataset = create_empty(group, name, array.shape, array.dtype, _properties(stored))
        starts = itertools.product(*map(range, itertools.repeat(0), array.shape, stored.chunks))
        spread: Any = self._threads.map if array.nbytes >= THREADED_BYTES else map
        chunks = spread(lambda start: (start, _deflated(array, start, stored)), starts)
        self._waiting.append((dataset, array.nbytes, chunks))
        self._waiting_bytes += array.nbytes
        self.finish(leaving=MOST_WAITING_BYTES)
        return dataset

    def finish(self, leaving: int = 0) -> None:
        while self._waiting_bytes > leaving:
            dataset, nbytes, chunks = self._waiting.popleft()
            self._waiting_bytes -= nbytes
            for start, data in chunks:
                dataset.write_direct_chunk(start, data)


def _deflated(array: NDArray[Any], start: tuple[int, ...], stored: Storage) -> bytes:
    chunk = array[tuple(slice(first, first + length) for first, length in zip(start, stored.chunks, strict=True))]
    if chunk.shape != stored.chunks:  # one at the edge is stored whole too
        part, chunk = chunk, np.zeros(stored.chunks, array.dtype)
        chunk[tuple(map(slice, part.shape))] = part
    data: Any = chunk.ravel().view(np.uint8)
    if stored.shuffle:
        data = data.reshape(-1, array.itemsize).T.tobytes()
    for level in stored.levels:
        data = zlib.compress(data, level)
    return bytes(data)


@lru_cache(256)
def _properties(stored: Storage) -> Any:
    properties = new_properties()
    properties.set_chunk(stored.chunks)
    if stored.shuffle:
        properties.set_shuffle()
    for level in stored.levels:
        properties.set_deflate(level)
    return properties


def _deflated_share(data: NDArray[np.uint8]) -> float:
    return len(zlib.compress(data.tobytes(), 1)) / data.size


def _sample(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Evenly spread runs of whole items, as bytes."""
    items, run = np.ravel(array), SAMPLE_BYTES // array.itemsize
    count = min(SAMPLES, max(FEWEST_SAMPLES, int(SAMPLED_SHARE * items.size / run)))
    if items.size > count * run:
        step = (items.size - run) // (count - 1)
        items = np.concatenate([items[start : start + run] for start in range(0, count * step, step)])
    return items.view(np.uint8)


def _chunks(array: NDArray[Any], chunk_bytes: int) -> tuple[int, ...]:
    """Whole last axes, so that a chunk is one run of the array."""
    room, chunks = chunk_bytes // array.itemsize, []
    for length in reversed(array.shape):
        chunks.append(max(1, min(length, room)))
        room //= length
    return tuple(reversed(chunks))
