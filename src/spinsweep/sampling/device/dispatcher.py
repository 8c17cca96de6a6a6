"""Runs an update rule over the colours: a dispatch for each, or many sweeps in workgroup memory."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np

from spinsweep.arrays import Array, ceil_div
from spinsweep.errors import InputError
from spinsweep.gpu import Bound, Buffer, Context
from spinsweep.gpu.buffers import round_up
from spinsweep.gpu.philox import round_keys
from spinsweep.sampling.device.state import GROUP, NONE, DeviceState
from spinsweep.sampling.numerics import Conditions, Key, RandomStream

LOOP_LIMIT = 50_000  # llvmpipe silently ends an invocation's loops after about 65,535 iterations in all
MAX_RESIDENT_SWEEPS = 256
PROCESSOR_LANES = 16
MANY_WORDS = 256  # from here a card has a resident workgroup for each of its units, and smaller ones do better
GROUP_SIZE = 128
BUSY = 1 << 16  # invocations that keep a card busy
MOST_SHARERS, FEWEST_SHARED_LINKS = 16, 4
SHARING_GROUP = 256
SERPENTINE = True
BY_WORD = 0
HEAD_STEPS = (
    128  # in the table of blocks.wgsl, which then fills the 16 KiB that every adapter binds as a uniform buffer
)


def use_shared_memory(context: Context) -> bool:
    """Whether the resident dispatcher pays. Barriers make it about five times slower than dispatches on llvmpipe."""
    return context.is_hardware


def share_links(context: Context) -> bool:
    """Whether several invocations should share the links of a slot, where there are too few slots to go round."""
    return context.is_hardware


class SweepDispatcher:
    """`rule` is a file of shaders/sampling/updates, which updates a quad or a slot in at most `loops` iterations."""

    def __init__(
        self,
        device: DeviceState,
        rule: str,
        values: Mapping[str, object],
        buffers: Mapping[str, Buffer | None],
        *,
        by_quads: bool,
        loops: int,
        stream: RandomStream = RandomStream.SWEEP,
        in_blocks: bool = False,
    ) -> None:
        context, self.device, self.stream = device.context, device, stream
        if loops > LOOP_LIMIT and not context.is_hardware:
            raise InputError(
                f"a site has {device.chains.model.geometry.max_degree:,} neighbours, more than {context.name} can "
                "loop over; use a GPU, or --device numpy"
            )
        starts = [quad * (1 if by_quads else 4) for quad in device.layout.colour_quads]
        self.colours = [(first, end - first) for first, end in pairwise(starts)]
        values = {**values, "rule": f"sampling/updates/{rule}.wgsl", "by_quads": by_quads, "access": "read_write"}
        self.round_keys = device.buffer(80)
        self.key: Key | None = None
        buffers = {**buffers, "round_keys": self.round_keys}

        # The invocations for a word go over the largest colour in equal passes; a workgroup has `pack` words.
        widest = max(units for _, units in self.colours)
        most = min(256 if device.chains.words >= MANY_WORDS else 512, context.max_workgroup_size)
        width = ceil_div(widest, ceil_div(widest, most))
        pack = max(1, min(GROUP // width, device.chains.words // MANY_WORDS))
        held = pack * starts[-1] * device.kind.planes
        room = context.max_workgroup_bytes // (16 if by_quads else 4)
        sweep_loops = sum(2 + ceil_div(units, width) * (loops + 1) for _, units in self.colours)
        sweeps = (
            min(MAX_RESIDENT_SWEEPS, LOOP_LIMIT // sweep_loops) if held <= room and use_shared_memory(context) else 0
        )
        self._by_word = BY_WORD
        if BY_WORD:
            sweeps, pack = 100, device.bundle
            width = round_up(ceil_div(widest, ceil_div(widest, BY_WORD)), 32)
        if sweeps or not by_quads:  # these are short of registers
            values["one_key"] = True
        if sweeps:
            values |= {"width": width, "pack": pack, "held": held}
            buffers["colour_starts"] = device.upload(np.array(starts, np.uint32))
            self.groups = ceil_div(device.chains.words, pack)
        self._sharers = self._count_sharers(widest) if device.kind.bits == 32 and not by_quads else 1
        size = SHARING_GROUP if self._sharers > 1 else GROUP_SIZE
        if not context.is_hardware:  # a processor runs a workgroup's idle invocations too
            size = min(size, round_up(device.bundles * widest, PROCESSOR_LANES) * self._sharers)
        values["group_size"] = size
        values["head_steps"] = HEAD_STEPS if in_blocks and not sweeps else 0
        self._heads, self._tabled = None, None
        if values["head_steps"]:
            buffers["heads"] = device.buffer(16 * 8 * HEAD_STEPS)
            self._heads = device.bind("dispatch/heads", heads=buffers["heads"])
        groups = [ceil_div(device.bundles * units, size // self._sharers) for _, units in self.colours]
        self._by_colour = [
            [
                (count, (first, units, NONE // units, count, (colour + odd * len(groups)) % 2 * SERPENTINE))
                for colour, ((first, units), count) in enumerate(zip(self.colours, groups, strict=True))
            ]
            for odd in range(2)
        ]
        self._values, self._buffers = values, buffers
        self.kernel, self.resident_sweeps = self._free = self._bind(sweeps, values, buffers)
        self._clamped: Array | None = None

    def _count_sharers(self, widest: int) -> int:
        device = self.device
        most = min(MOST_SHARERS, device.layout.geometry.max_degree // FEWEST_SHARED_LINKS)
        wanted = min(most, BUSY // (device.bundles * widest)) if share_links(device.context) else 1
        return 1 << max(1, wanted).bit_length() - 1

    def _bind(
        self, sweeps: int, values: Mapping[str, object], buffers: Mapping[str, Buffer | None]
    ) -> tuple[Bound, int]:
        together = 1 if sweeps and not self._by_word else self.device.bundle
        shape = {"together": together, "sharers": 1 if sweeps else self._sharers}
        values = {
            **values,
            **shape,
            "of_one_sample": self.device.of_one_sample(max(together, self.device.chains.lanes)),
        }
        name = "by_word" if self._by_word else "resident" if sweeps else "by_colour"
        return self.device.bind(f"dispatch/{name}", values, **buffers), sweeps

    @cached_property
    def _clamps(self) -> Buffer:
        return self.device.buffer(4 * self.device.layout.slots)

    @cached_property
    def _with_clamps(self) -> tuple[Bound, int]:
        # Beside the resident dispatcher's, the rules for larger spins have no buffer to spare at WebGPU's baseline.
        sweeps = self._free[1] if self.device.kind.bits == 1 else 0
        return self._bind(sweeps, {**self._values, "clamps": True}, {**self._buffers, "clamps": self._clamps})

    def configure(self, conditions: Conditions) -> None:
        clamped, layout = conditions.clamped, self.device.layout
        self.kernel, self.resident_sweeps = self._free if clamped is None else self._with_clamps
        if clamped is not None and clamped is not self._clamped:
            lanes, slots = np.divmod(layout.slot_of_site[clamped], layout.slots)
            masks = np.zeros(layout.slots, np.uint32)
            np.bitwise_or.at(masks, slots, (1 << lanes).astype(np.uint32) if layout.folded else np.uint32(NONE))
            self.device.write(self._clamps, masks)
            self._clamped = clamped

    def sweep(self, first: int, count: int) -> None:
        key, dispatch, first = self.device.chains.key(self.stream, first), self.device.stream.dispatch, first & NONE
        if key != self.key:
            self.key = key
            self.device.write(self.round_keys, round_keys(key))
        if self.resident_sweeps:
            for step in range(first, first + count, self.resident_sweeps):
                dispatch(self.kernel, self.groups, (*key, step, min(self.resident_sweeps, first + count - step)))
            return
        for step in range(first, first + count):
            if self._heads and self._tabled != (tabled := (*key, step - step % HEAD_STEPS)):
                self._tabled = tabled
                dispatch(self._heads, 8 * HEAD_STEPS // GROUP, tabled)
            head = (*key, step)
            for groups, colour in self._by_colour[step % 2]:
                dispatch(self.kernel, groups, head + colour)
