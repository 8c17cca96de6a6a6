"""Streams that do the same work on their own buffers, merged so that one dispatch serves them all.

A small dispatch takes as long to start as one many times its size. Whatever cannot be merged runs as it would alone,
but beside the rest where the device allows it.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import zip_longest
from typing import Any

from spinsweep.gpu.batch_kernels import batch_kernel, side_by_side, stride_of
from spinsweep.gpu.batch_source import MOST_MEMBERS
from spinsweep.gpu.buffers import Buffer
from spinsweep.gpu.context import Context
from spinsweep.gpu.kernels import Bound
from spinsweep.gpu.streams import Stream, Work

# One piece of work of each of some members: their kernels, their workgroups and their params.
Column = tuple[tuple[Any, ...], tuple[int, ...], tuple[Any, ...]]


class MemberStream(Stream):
    """It keeps its work for the batch to merge. What it submits before that runs alone."""

    def __init__(self, shared: Stream, family: int) -> None:
        super().__init__(shared.context)
        self._shared, self.family = shared, family
        self.work: list[Any] = []  # a dispatch's arguments; or None, 0 and a transfer, which for a cut is None too

    def dispatch(self, bound: Bound, workgroups: int, params: Sequence[int] = ()) -> None:
        if workgroups > 0:
            self.work.append((bound, workgroups, params))

    def dispatch_all(self, work: Sequence[Work]) -> None:
        self.work += work

    def transfer(self, encode: Callable[[Any], None]) -> None:
        self.work.append((None, 0, encode))

    def cut(self) -> None:
        self.work.append((None, 0, None))

    def submit(self) -> None:
        _record_alone(self._shared, self.take())
        self._shared.submit()

    def wait(self) -> None:
        self.submit()
        self._shared.wait()

    def take(self) -> list[Any]:
        work, self.work = self.work, []
        return work


def _record_alone(stream: Stream, work: Iterable[Any]) -> None:
    for bound, workgroups, rest in work:
        if bound:
            stream.dispatch(bound, workgroups, rest)
        elif rest:
            stream.transfer(rest)
        else:
            stream.cut()


def _columns(works: Sequence[list[Any]]) -> list[Any]:
    return [tuple(zip(*work, strict=True)) for work in zip(*works, strict=True)]


class StreamBatch:
    """Its members must share no buffers: their order is kept, but not that between them."""

    def __init__(self, context: Context) -> None:
        self.context, self._stream = context, context.stream()
        # Members that have once differed stay apart, so that their buffers are not moved to and fro.
        self._alike: dict[Hashable, list[MemberStream]] = {}
        self._is_new = True
        self._bound: dict[tuple[Bound, ...], Bound | None] = {}
        self._wholes: list[tuple[tuple[Buffer, ...], Buffer]] = []  # parts, and the buffer that they were moved to

    def member(self, family: int) -> MemberStream:
        """A new one, before the first merge. Only those of one family are merged."""
        members = self._alike.setdefault(family, [])
        assert len(members) < MOST_MEMBERS
        members.append(MemberStream(self._stream, family))
        return members[-1]

    def leave(self, member: Stream) -> None:
        """When it has no more work to merge. The others' buffers are put side by side anew."""
        others = {key: [each for each in members if each is not member] for key, members in self._alike.items()}
        self._alike = {key: members for key, members in others.items() if members}

    def close(self) -> None:
        """Frees the buffers that have been moved."""
        for _, whole in self._wholes:
            whole.free()

    def merge(self, is_lasting: Callable[[int, int], bool] = lambda family, dispatches: False) -> None:
        """Takes what the members have recorded. Any member's `submit` then starts it.

        Members that differ take turns, with a dispatch each in a round. Lasting dispatches get a compute pass for each
        round, and so overlap. In one pass they cannot: wgpu puts a barrier before every dispatch that writes to a
        buffer again, and that waits for the others too. The first uses in a pass share one barrier, before it.
        """
        if self._is_new:  # what a member does first depends on what it has set up already
            self._is_new = False
            for members in self._alike.values():
                for member in members:
                    _record_alone(self._stream, member.take())
        queues = [queue for key in list(self._alike) for queue in self._take(key)]
        lengths = sorted(len(columns) for first, columns in queues if is_lasting(first.family, len(columns)))
        overlapping = lengths[-2] if len(lengths) > 1 else 0
        for index, round in enumerate(zip_longest(*[columns for _, columns in queues])):
            if index < overlapping:
                self._stream.begin_pass()
            for column in round:
                if column:
                    self._record(column)

    def _take(self, key: Hashable) -> list[tuple[MemberStream, list[Column]]]:
        """The first member and the work of each group that these members now fall into."""
        members = self._alike[key]
        works = [member.take() for member in members]
        if len(set(map(len, works))) == 1 and all(map(self._is_known, columns := _columns(works))):
            return [(members[0], columns)]
        parted: dict[Hashable, list[int]] = {}
        for index, work in enumerate(works):
            kernels = tuple((bound and bound.kernel, workgroups) for bound, workgroups, _ in work)
            parted.setdefault(kernels, []).append(index)
        del self._alike[key]
        self._alike |= {members[some[0]]: [members[index] for index in some] for some in parted.values()}
        return [(members[some[0]], _columns([works[index] for index in some])) for some in parted.values()]

    def _is_known(self, column: Column) -> bool:
        """Whether it is alike for all, going by what has been merged before."""
        bounds, workgroups, _ = column
        is_even = workgroups.count(workgroups[0]) == len(workgroups)
        return is_even and (len(bounds) == 1 or not workgroups[0] or bounds in self._bound)

    def _record(self, column: Column) -> None:
        bounds, workgroups, params = column
        if bounds[0] and len(bounds) > 1 and bounds not in self._bound:
            kernel = batch_kernel(self.context, bounds[0]) if self._can_merge(bounds) else None
            if kernel and kernel.kernel and kernel.trials_left > 0:
                kernel.try_on(list(zip(*column, strict=True)), self._stream)
                return
            if kernel and kernel.kernel:
                columns = zip(*([view.buffer for view in bound.views[1:]] for bound in bounds), strict=True)
                self._bound[bounds] = kernel.bind(list(map(self._gather, columns)), bounds[0], len(bounds))
            else:
                self._bound[bounds] = None
        if together := self._bound.get(bounds):
            self._stream.dispatch_batch(together, workgroups[0], params)
        else:
            _record_alone(self._stream, zip(*column, strict=True))

    def _can_merge(self, bounds: Sequence[Bound]) -> bool:
        """Whether they bind the same parts of buffers of the same sizes, and those fit a binding side by side."""
        shapes = {tuple((view.buffer.nbytes, view.offset) for view in bound.views[1:]) for bound in bounds}
        largest = max(nbytes for shape in shapes for nbytes, _ in shape)
        return len(shapes) == 1 and (len(bounds) + 1) * stride_of(largest) <= self.context.max_binding_bytes

    def _gather(self, buffers: tuple[Buffer, ...]) -> Buffer:
        """The buffer in which these lie side by side. They are moved there if need be."""
        for parts, whole in self._wholes:
            if parts == buffers and all(part.lies_in(whole) for part in parts):
                return whole
        if any(buffer.has_moved for buffer in buffers):
            self._bound.clear()
        whole, stride = side_by_side(buffers), stride_of(buffers[0].nbytes)
        for member, buffer in enumerate(buffers):
            self._stream.copy(buffer, whole, buffer.nbytes, target_offset=member * stride)
        self._stream.submit()
        for member, buffer in enumerate(buffers):
            buffer.move_to(whole, member * stride)
        self._free_empty()
        self._wholes.append((buffers, whole))
        return whole

    def _free_empty(self) -> None:
        empty = [whole for parts, whole in self._wholes if not any(part.lies_in(whole) for part in parts)]
        self._wholes = [(parts, whole) for parts, whole in self._wholes if whole not in empty]
        for whole in empty:
            whole.free()
