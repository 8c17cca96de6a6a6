"""The streams through which HDF5 reads and writes, which keep from it the two things that it cannot survive."""

import io
import struct
from typing import Any, BinaryIO

HEAP_SIGNATURE = b"GCOL\x01\0\0\0"
HEAP_HEADER = struct.Struct("<H6xQ")  # of an object: its index and size. The heap's own header has the size there too


class ShieldedWriter(io.RawIOBase):
    """A failed write can crash HDF5. This keeps the first failure for later, and from then on only pretends."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.failure: OSError | None = None
        self._place: int | None = None  # where the stream stands, if that is known

    def _attempt(self, method: str, *arguments: Any) -> Any:
        try:
            return 0 if self.failure else getattr(self.stream, method)(*arguments)
        except OSError as error:
            self.failure = error
            return 0

    def readinto(self, buffer: Any) -> Any:
        """Fills the buffer, since h5py ignores a short read and HDF5 would follow stale bytes as addresses of text."""
        count, self._place = self._attempt("readinto", buffer), None
        memoryview(buffer)[count:] = bytes(len(buffer) - count)
        return len(buffer)

    def write(self, data: Any) -> int:
        self._attempt("write", data)
        if self._place is not None:
            self._place += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = 0) -> Any:
        """HDF5 seeks before every write. Where that is needless, the stream can gather small writes into one."""
        if whence or offset != self._place:
            self._place = self._attempt("seek", offset, whence)
        return self._place

    def truncate(self, size: int | None = None) -> Any:
        return self._attempt("truncate", size)

    def flush(self) -> None:
        """Whoever opened the stream flushes it, once."""


class CheckedReader(io.BufferedReader):
    """HDF5 has no checksum on the heaps that hold text, and loops for ever on one whose sizes are damaged."""

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer)
        if memoryview(buffer)[: len(HEAP_SIGNATURE)].tobytes() == HEAP_SIGNATURE:
            after = self.tell()
            self._check_heap(after - count)
            self.seek(after)
        return count

    def _check_heap(self, start: int) -> None:
        end, place = start + self._header(start)[1], start + HEAP_HEADER.size
        while place + HEAP_HEADER.size <= end:
            index, size = self._header(place)
            place += HEAP_HEADER.size + size + -size % 8 if index else size  # 0 is the free space, header and all
            if place > end or (index == 0 and place != end):
                raise OSError("a heap of text is broken")

    def _header(self, place: int) -> tuple[int, ...]:
        self.seek(place)
        return HEAP_HEADER.unpack(self.read(HEAP_HEADER.size).ljust(HEAP_HEADER.size, b"\0"))
