"""Device memory."""

from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np
from numpy.typing import DTypeLike, NDArray

from spinsweep.arrays import ceil_div
from spinsweep.errors import DeviceError
from spinsweep.gpu import forks, native
from spinsweep.gpu.device import OpenDevice

VIEW_ALIGNMENT = 256
TRANSFER_BYTES = 16 << 20  # transfers are staged in pieces, so a large one does not double its memory
READ_AHEAD_BYTES = 1 << 16  # up to here, a read is mostly the wait for the device


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


def window(data: "Buffer | View", start: int, stop: int, itemsize: int) -> tuple["View", int]:
    """A view that covers items `start` to `stop`, and the index of the item at which it begins."""
    offset = start * itemsize // VIEW_ALIGNMENT * VIEW_ALIGNMENT
    return data.view(offset, stop * itemsize - offset), offset // itemsize


class View(NamedTuple):
    """A part of a buffer that a kernel can bind."""

    buffer: "Buffer"
    offset: int
    nbytes: int

    def view(self, offset: int, nbytes: int) -> "View":
        return self.buffer.view(self.offset + offset, nbytes)


class Buffer:
    """Zeroed device memory, freed by `free` or once nothing refers to it."""

    def __init__(self, context: OpenDevice, nbytes: int) -> None:
        self.context = context
        self.nbytes = max(16, round_up(int(nbytes), 16))
        if self.nbytes > context.max_buffer_bytes:
            raise DeviceError(
                f"{context.name}: cannot allocate {self.nbytes:,} bytes: "
                f"a buffer holds at most {context.max_buffer_bytes:,}."
            )
        with context.guard(f"allocating {self.nbytes:,} bytes"):
            self._handle = native.create_buffer(context, self.nbytes)
        self.start = 0  # of its bytes in the handle's
        self.has_moved = False
        self._parts: WeakSet[Buffer] | None = None  # that have moved into it
        # Of a part that has not been written or read by itself since its whole was written: that whole, and its own
        # bytes once a neighbour's read has brought them along.
        self._whole: Buffer | None = None
        self._read_ahead: NDArray[np.uint8] | None = None

    @property
    def handle(self) -> Any:
        if self._handle is None:
            raise DeviceError(f"A buffer of {self.nbytes:,} bytes was used after it was freed.")
        return self._handle

    def move_to(self, whole: "Buffer", start: int) -> None:
        """From now on it is this part of another, to which a submit has copied it, and whose owner frees it."""
        self.free()
        self._handle, self.start, self.has_moved = whole.handle, start, True
        if self.nbytes <= READ_AHEAD_BYTES:
            whole._parts = whole._parts or WeakSet()
            whole._parts.add(self)

    def note_change(self) -> None:
        """As a write to it is handed to the device."""
        self._whole = self._read_ahead = None
        for part in self._parts or ():
            if part._handle is self._handle:
                part._whole, part._read_ahead = self, None

    def lies_in(self, whole: "Buffer") -> bool:
        return self._handle is whole.handle

    def view(self, offset: int, nbytes: int) -> View:
        """`nbytes` from `offset`, a multiple of 256; rounded up to 16 bytes, as the buffer is."""
        nbytes = max(16, round_up(int(nbytes), 16))
        self.check_range(offset, nbytes, VIEW_ALIGNMENT)
        return View(self, int(offset), nbytes)

    def write(self, array: NDArray[Any], offset: int = 0) -> None:
        """Store the array's bytes, padded with zeros to whole words, after the work submitted so far."""
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        self.check_range(offset, data.size)
        self.note_change()
        for start in range(0, data.size, TRANSFER_BYTES):
            piece = data[start : start + TRANSFER_BYTES]
            if piece.size % 4:
                piece = np.pad(piece, (0, -piece.size % 4))
            with self.context.guard(f"writing {data.size:,} bytes"):
                native.write(self.context, self.handle, self.start + int(offset) + start, piece)
                # Staging memory is given back only by a submit that has finished.
                ticket = native.submit(self.context, []) if data.size > TRANSFER_BYTES else None
            native.wait(self.context, ticket)

    def read(self, dtype: DTypeLike, count: int | None = None, offset: int = 0) -> NDArray[Any]:
        """`count` items from byte `offset`, once the work submitted so far is done."""
        itemsize = np.dtype(dtype).itemsize
        nbytes = itemsize * int((self.nbytes - offset) // itemsize if count is None else count)
        self.check_range(offset, nbytes)
        if self._whole and self._read_ahead is None:
            self._whole._read_parts()
        ahead, self._whole, self._read_ahead = self._read_ahead, None, None
        if ahead is not None:
            return ahead[offset : offset + nbytes].copy().view(dtype)
        data = np.empty(round_up(nbytes, 4), np.uint8)
        for start in range(0, data.size, TRANSFER_BYTES):
            native.read_into(self.context, data[start : start + TRANSFER_BYTES], self, int(offset) + start)
        return data[:nbytes].view(dtype)

    def _read_parts(self) -> None:
        """The members of a batch read the same things in turn."""
        parts = [part for part in self._parts or () if part._whole is self]
        data = self.read(np.uint8, max(part.start + part.nbytes for part in parts))
        for part in parts:
            part._read_ahead = data[part.start : part.start + part.nbytes]

    def free(self) -> None:
        """Give the memory back. Work already submitted still completes."""
        if forks.has_inherited_wgpu:  # it is the parent's
            return
        with self.context.lock:
            handle, self._handle = self._handle, None
            self._whole = self._read_ahead = None
            if handle is not None and not self.has_moved:
                handle.destroy()

    def check_range(self, offset: int, nbytes: int, alignment: int = 4) -> None:
        if offset % alignment:
            raise ValueError(f"offset {offset} is not a multiple of {alignment}")
        if not 0 <= offset <= offset + nbytes <= self.nbytes:
            raise ValueError(f"{nbytes} bytes at offset {offset} do not lie in a buffer of {self.nbytes}")
