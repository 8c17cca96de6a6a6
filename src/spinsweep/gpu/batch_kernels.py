"""The kernel that does one kernel's work for all members of a batch, and the trials that it passes first."""

from collections.abc import Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from spinsweep.errors import DeviceError
from spinsweep.gpu.batch_source import MOST_MEMBERS, NotBatchable, batch_source
from spinsweep.gpu.buffers import VIEW_ALIGNMENT, Buffer
from spinsweep.gpu.context import Context
from spinsweep.gpu.kernels import PARAM_WORDS, Bound, Kernel
from spinsweep.gpu.passed import have_passed, note_passed
from spinsweep.gpu.streams import Stream, Work

TRIALS = 3  # dispatches

_known: "WeakKeyDictionary[Kernel, dict[tuple[int, ...], BatchKernel]]" = WeakKeyDictionary()


def stride_of(nbytes: int) -> int:
    """Of buffers side by side. It is in the shader's text, so only powers of two are used."""
    return max(VIEW_ALIGNMENT, 1 << (nbytes - 1).bit_length())


def side_by_side(buffers: Sequence[Buffer]) -> Buffer:
    """Room for buffers of one size. There is a part to spare, since a view may begin inside the first."""
    stride = stride_of(buffers[0].nbytes)
    return Buffer(buffers[0].context, stride + _bound_bytes(len(buffers), stride))


def _bound_bytes(members: int, stride: int) -> int:
    """A uniform buffer is declared for the largest batch."""
    return max(members * stride, MOST_MEMBERS * VIEW_ALIGNMENT)


def batch_kernel(context: Context, bound: Bound) -> "BatchKernel":
    strides = tuple(stride_of(view.buffer.nbytes) for view in bound.views[1:])
    with context.lock:
        known = _known.setdefault(bound.kernel, {})
        if strides not in known:
            known[strides] = BatchKernel(context, bound.kernel, strides)
        return known[strides]


class BatchKernel:
    """A driver may refuse the rewritten shader, miscompile it, or round otherwise in it. Then `kernel` is None."""

    def __init__(self, context: Context, alone: Kernel, strides: tuple[int, ...]) -> None:
        self.context, self.strides, self.trials_left = context, strides, TRIALS
        self.kernel: Kernel | None = None
        with suppress(NotBatchable, DeviceError):
            source = batch_source(alone.text, dict(zip(alone.names[1:], strides, strict=True)))
            self.kernel = Kernel(context, f"{alone.path}, batched", source)
            self.trials_left = 0 if have_passed(context, [source]) else TRIALS

    def bind(self, wholes: Sequence[Buffer], like: Bound, members: int) -> Bound:
        """`wholes` has the members' buffers side by side, for each resource."""
        assert self.kernel
        views = [self.context.params.view(0, 4 * PARAM_WORDS * MOST_MEMBERS)]
        for whole, view, stride in zip(wholes, like.views[1:], self.strides, strict=True):
            views.append(whole.view(view.offset, _bound_bytes(members, stride)))
        return Bound(self.kernel, views)

    def try_on(self, work: Sequence[Work], stream: Stream) -> None:
        """Does each member's work alone, and the first and last member's again on copies, which must end up equal."""
        tried, (like, workgroups, _) = (work[0], work[-1]), work[0]
        columns = list(zip(*([view.buffer for view in bound.views[1:]] for bound, _, _ in tried), strict=True))
        copies = {buffers: side_by_side(buffers) for buffers in columns}
        parts = [
            (buffer, whole, member * stride_of(buffer.nbytes))
            for buffers, whole in copies.items()
            for member, buffer in enumerate(buffers)
        ]
        for buffer, whole, offset in parts:
            stream.copy(buffer, whole, buffer.nbytes, target_offset=offset)
        together = self.bind([copies[buffers] for buffers in columns], like, len(tried))
        stream.dispatch_batch(together, workgroups, [params for _, _, params in tried])
        for each in work:
            stream.dispatch(*each)
        stream.submit()
        written = {
            buffer
            for name, buffers in zip(like.kernel.names[1:], columns, strict=True)
            for buffer in buffers
            if name in like.kernel.written
        }
        self.trials_left -= 1
        for buffer, whole, offset in parts:
            if buffer in written and not np.array_equal(
                buffer.read(np.uint8), whole.read(np.uint8, buffer.nbytes, offset)
            ):
                self.kernel = None
        for whole in copies.values():
            whole.free()
        if self.kernel and not self.trials_left:
            note_passed(self.context, [self.kernel.text])
