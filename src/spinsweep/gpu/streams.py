"""Recording work, and handing it to the device in batches."""

import struct
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spinsweep.arrays import ceil_div
from spinsweep.gpu import native
from spinsweep.gpu.buffers import Buffer, round_up
from spinsweep.gpu.device import OpenDevice
from spinsweep.gpu.kernels import PARAM_WORDS, Bound

Work = tuple[Bound, int, Sequence[int]]  # the arguments of a dispatch
MAX_GROUPS = 65535  # along one axis of a dispatch
SLOT_BYTES = 256  # dynamic offsets are multiples of this
SLOTS = 4096  # in one command buffer; a dispatch takes one
ROW_BYTES = 4 * PARAM_WORDS  # a batch's dispatch takes a row for each member, and as many slots as those fill
_REST_OF_A_SLOT = bytes(SLOT_BYTES - ROW_BYTES)
_PACKERS = [struct.Struct(f"={used}I{ROW_BYTES - 4 * used}x").pack for used in range(PARAM_WORDS + 1)]


def _row(params: Sequence[int]) -> bytes:
    try:
        return _PACKERS[len(params)](*params)
    except struct.error:  # a word counts modulo 2^32, so that it may be signed
        return _PACKERS[len(params)](*[int(word) & 0xFFFFFFFF for word in params])


def _folded(workgroups: int) -> tuple[int, int]:
    rows = ceil_div(workgroups, MAX_GROUPS)
    return ceil_div(workgroups, rows), rows


class _Commands:
    """The work of one command buffer: runs of dispatches, with a transfer after each but the last."""

    def __init__(self) -> None:
        self.runs: list[list[native.Dispatch]] = [[]]
        self.transfers: list[Callable[[Any], None]] = []
        self.params = bytearray()  # whole slots

    def submit(self, context: OpenDevice) -> int:
        with context.guard("submitting work"):
            # wgpu-native aborts the process on a submit that uses a freed buffer.
            for bound in {dispatch[0] for run in self.runs for dispatch in run}:
                bound.prepare()
            encoder = native.create_encoder(context)
            for run, transfer in zip(self.runs, self.transfers, strict=False):
                native.encode_dispatches(encoder, run)
                transfer(encoder)
            native.encode_dispatches(encoder, self.runs[-1])
            context.params.write(np.frombuffer(self.params, np.uint8))
            return native.submit(context, [encoder])


class Stream:
    """Dispatches, copies and clears, which run in the order recorded once they are submitted."""

    def __init__(self, context: OpenDevice) -> None:
        self.context = context
        self._recorded = [_Commands()]
        self._ticket: int | None = None

    def dispatch(self, bound: Bound, workgroups: int, params: Sequence[int] = ()) -> None:
        """Record a kernel's run, with up to 16 words for its `params`. Large counts fold into y, with a surplus."""
        if workgroups <= 0:
            return
        commands = self._recorded[-1]
        if len(commands.params) == SLOTS * SLOT_BYTES:
            self._recorded.append(commands := _Commands())
        x, y = (workgroups, 1) if workgroups <= MAX_GROUPS else _folded(workgroups)
        commands.runs[-1].append((bound, x, y, 1, len(commands.params)))
        commands.params += _row(params) + _REST_OF_A_SLOT

    def dispatch_all(self, work: Sequence[Work]) -> None:
        """Each has at least one workgroup."""
        for bound, workgroups, params in work:
            self.dispatch(bound, workgroups, params)

    def dispatch_batch(self, bound: Bound, workgroups: int, params: Sequence[Sequence[int]]) -> None:
        """Record a run of a kernel from `batch_source`, with these workgroups and own `params` for each member."""
        members, commands = len(params), self._recorded[-1]
        rows = _row(params[0]) * members if params.count(params[0]) == members else b"".join(map(_row, params))
        if len(commands.params) + len(rows) > SLOTS * SLOT_BYTES:
            self._recorded.append(commands := _Commands())
        x, y = (workgroups, 1) if workgroups <= MAX_GROUPS else _folded(workgroups)
        commands.runs[-1].append((bound, x, y, members, len(commands.params)))
        commands.params += rows + bytes(-len(rows) % SLOT_BYTES)

    def copy(
        self, source: Buffer, target: Buffer, nbytes: int | None = None, source_offset: int = 0, target_offset: int = 0
    ) -> None:
        """Record a copy of whole words between two different buffers; by default of as much as both hold."""
        size = min(source.nbytes - source_offset, target.nbytes - target_offset) if nbytes is None else int(nbytes)
        size = round_up(size, 4)
        source.check_range(source_offset, size)
        target.check_range(target_offset, size)

        def encode(encoder: Any) -> None:
            target.note_change()
            encoder.copy_buffer_to_buffer(
                source.handle, source.start + int(source_offset), target.handle, target.start + int(target_offset), size
            )

        if size:
            self.transfer(encode)

    def clear(self, buffer: Buffer) -> None:
        def encode(encoder: Any) -> None:
            buffer.note_change()
            encoder.clear_buffer(buffer.handle, buffer.start, buffer.nbytes)

        self.transfer(encode)

    def read_later(self, buffer: Buffer) -> Callable[[], NDArray[np.uint8]]:
        """Record a read. The result is called once, and waits for no work that was submitted after the read."""
        with self.context.guard(f"allocating {buffer.nbytes:,} bytes"):
            staging = native.create_staging(self.context, buffer.nbytes)
        is_submitted = False

        def encode(encoder: Any) -> None:
            nonlocal is_submitted
            encoder.copy_buffer_to_buffer(buffer.handle, buffer.start, staging, 0, buffer.nbytes)
            is_submitted = True

        def fetch() -> NDArray[np.uint8]:
            if not is_submitted:
                self.submit()
            native.copy_out(self.context, data := np.empty(buffer.nbytes, np.uint8), staging)
            staging.destroy()
            return data

        self.transfer(encode)
        return fetch

    def begin_pass(self) -> None:
        """The dispatches that follow start together, as far as each is the first to use its buffers."""
        self.transfer(lambda encoder: None)

    def cut(self) -> None:
        """What follows goes in a command buffer of its own, as a display driver resets after a long one.

        Unlike a submit, it makes the host wait for nothing, so the device does not run dry after a short part.
        """
        self._recorded.append(_Commands())

    def submit(self) -> None:
        """Start the recorded work, and wait only for the submit before it: the host encodes while the device works."""
        recorded, self._recorded = self._recorded, [_Commands()]
        earlier = self._ticket
        for commands in recorded:
            if commands.params or commands.transfers:
                self._ticket = commands.submit(self.context)
        # Not between the command buffers, or the device would run dry after a short last one.
        if self._ticket != earlier:
            native.wait(self.context, earlier)

    def wait(self) -> None:
        """Submit, and wait for all of this stream's work."""
        self.submit()
        native.wait(self.context, self._ticket)

    def seconds_to_finish(self) -> float:
        """Submits, and times the work more closely than `wait` would, which naps for a share of that time."""
        self.submit()
        started = time.perf_counter()
        native.wait(self.context, self._ticket, longest_nap=0)
        return time.perf_counter() - started

    def transfer(self, encode: Callable[[Any], None]) -> None:
        """Record whatever `encode` does with a command encoder. It calls `note_change` on what it writes."""
        self._recorded[-1].transfers.append(encode)
        self._recorded[-1].runs.append([])
