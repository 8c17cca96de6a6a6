"""Recording work, and handing it to the device in batches."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.gpu import native
from spinsweep.gpu.buffers import Buffer, round_up
from spinsweep.gpu.device import OpenDevice
from spinsweep.gpu.kernels import PARAM_WORDS, Bound

MAX_GROUPS = 65535  # along one axis of a dispatch
SLOT_BYTES = 256  # dynamic offsets are multiples of this
SLOTS = 4096  # dispatches in one command buffer
_PADDING = [(0,) * (PARAM_WORDS - used) for used in range(PARAM_WORDS + 1)]


class _Batch:
    """The work of one command buffer: runs of dispatches, with a transfer after each but the last."""

    def __init__(self, *, is_cut: bool = False) -> None:
        self.is_cut = is_cut
        self.runs: list[list[native.Dispatch]] = [[]]
        self.transfers: list[Callable[[Any], None]] = []
        self.words: list[int] = []

    def submit(self, context: OpenDevice) -> int:
        with context.guard("submitting work"):
            # wgpu-native aborts the process on a submit that uses a freed buffer.
            for bound in {dispatch[0] for run in self.runs for dispatch in run}:
                bound.check_buffers()
            encoder = context.device.create_command_encoder()
            for run, transfer in zip(self.runs, self.transfers, strict=False):
                native.encode_dispatches(encoder, run)
                transfer(encoder)
            native.encode_dispatches(encoder, self.runs[-1])
            slots = np.zeros((len(self.words) // PARAM_WORDS, SLOT_BYTES // 4), np.uint32)
            slots[:, :PARAM_WORDS] = np.array(self.words, np.int64).reshape(-1, PARAM_WORDS)
            context.params.write(slots)
            return native.submit(context, [encoder])


class Stream:
    """Dispatches, copies and clears, which run in the order recorded once they are submitted."""

    def __init__(self, context: OpenDevice) -> None:
        self.context = context
        self._batches = [_Batch()]
        self._ticket: int | None = None

    def dispatch(self, bound: Bound, workgroups: int, params: Sequence[int] = ()) -> None:
        """Record a kernel's run, with up to 16 words for its `params`. Large counts fold into y, with a surplus."""
        if workgroups <= 0:
            return
        padding = _PADDING[len(params)]
        batch = self._batches[-1]
        if len(batch.words) == SLOTS * PARAM_WORDS:
            self._batches.append(batch := _Batch())
        rows = 1
        if workgroups > MAX_GROUPS:
            rows = ceil_div(workgroups, MAX_GROUPS)
            workgroups = ceil_div(workgroups, rows)
        words = batch.words
        batch.runs[-1].append((bound, workgroups, rows, len(words) * (SLOT_BYTES // PARAM_WORDS)))
        words.extend(params)
        words.extend(padding)

    def copy(
        self, source: Buffer, target: Buffer, nbytes: int | None = None, source_offset: int = 0, target_offset: int = 0
    ) -> None:
        """Record a copy of whole words between two different buffers; by default of as much as both hold."""
        size = min(source.nbytes - source_offset, target.nbytes - target_offset) if nbytes is None else int(nbytes)
        size = round_up(size, 4)
        source.check_range(source_offset, size)
        target.check_range(target_offset, size)
        if size:
            self._transfer(
                lambda encoder: encoder.copy_buffer_to_buffer(
                    source.handle, int(source_offset), target.handle, int(target_offset), size
                )
            )

    def clear(self, buffer: Buffer) -> None:
        self._transfer(lambda encoder: encoder.clear_buffer(buffer.handle))

    def cut(self) -> None:
        """What follows goes in a command buffer of its own, as a display driver resets after a long one.

        Unlike a submit, it makes the host wait for nothing, so the device does not run dry after a short part.
        """
        self._batches.append(_Batch(is_cut=True))

    def submit(self) -> None:
        """Start the recorded work, and wait only for the submit before it: the host encodes while the device works."""
        batches, self._batches = self._batches, [_Batch()]
        for batch in batches:
            if batch.words or batch.transfers:
                earlier, self._ticket = self._ticket, batch.submit(self.context)
                if not batch.is_cut:
                    native.wait(self.context, earlier)

    def wait(self) -> None:
        """Submit, and wait for all of this stream's work."""
        self.submit()
        native.wait(self.context, self._ticket)

    def _transfer(self, encode: Callable[[Any], None]) -> None:
        self._batches[-1].transfers.append(encode)
        self._batches[-1].runs.append([])
