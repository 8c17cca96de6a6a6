"""What one attempt's steps hand to each other. What does not fit in a bounded memory lies on the disk."""

import pickle
import tempfile
import threading
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from spinsweep.archive.files import write_error

MEMORY_BYTES = 1 << 28


class Scratch:
    """Values by key, whose arrays nobody may change afterwards.

    Its one file has no name: nobody else can write it, and it goes with the process.
    """

    def __init__(self, folder: Path, archive: Path) -> None:
        self._folder, self._archive = folder, archive
        self._file: IO[bytes] | None = None
        self._starts: dict[Hashable, int] = {}
        self._end = 0
        self._held: dict[Hashable, tuple[bytes, list[memoryview]]] = {}  # a pickle, and its arrays' own memory
        self._held_bytes = 0
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._held or key in self._starts

    def is_in_memory(self, key: Hashable) -> bool:
        return key in self._held

    def __setitem__(self, key: Hashable, value: object) -> None:
        buffers: list[pickle.PickleBuffer] = []
        rest = pickle.dumps(value, pickle.HIGHEST_PROTOCOL, buffer_callback=buffers.append)
        arrays = [buffer.raw().toreadonly() for buffer in buffers]
        nbytes = len(rest) + sum(array.nbytes for array in arrays)
        with self._lock:
            if self._held_bytes + nbytes <= MEMORY_BYTES:
                self._held[key] = rest, arrays
                self._held_bytes += nbytes
                return
            self._held.pop(key, None)
            try:
                self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115 (see `close`)
                self._file.seek(self._end)
                pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            except OSError as error:
                raise write_error(self._archive, error) from None
            self._starts[key], self._end = self._end, self._file.tell()

    def __getitem__(self, key: Hashable) -> Any:
        with self._lock:
            if held := self._held.get(key):
                return pickle.loads(held[0], buffers=held[1])
            start = self._starts[key]
            assert self._file
            self._file.seek(start)
            return pickle.load(self._file)

    def close(self) -> None:
        with self._lock, suppress(OSError):  # what a full disk has not taken is of no more use
            file, self._file, self._starts, self._end = self._file, None, {}, 0
            self._held, self._held_bytes = {}, 0
            if file:
                file.close()
