"""The ways to run an update rule over the colours. Each has its shader in shaders/sampling/dispatch."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Protocol

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.gpu import Bound, Buffer
from spinsweep.gpu.buffers import round_up
from spinsweep.sampling.device.state import GROUP, NONE, DeviceState
from spinsweep.sampling.numerics import Key

LOOP_LIMIT = 50_000  # llvmpipe silently ends an invocation's loops after about 65,535 iterations in all
MOST_SWEEPS = 256  # in one dispatch
PROCESSOR_LANES = 16
MANY_WORDS = 256  # from here a card has a resident workgroup for each of its units, and smaller ones do better
SHARING_GROUP = 256
HEAD_STEPS = (
    128  # in the table of blocks.wgsl, which then fills the 16 KiB that every adapter binds as a uniform buffer
)
SERPENTINE = True
UNIFORM_STEP = False
RESIDENT_WIDTH = 256


@dataclass(frozen=True)
class Rule:
    """A file of shaders/sampling/updates, which updates a quad or a slot in at most `loops` iterations."""

    device: DeviceState
    values: Mapping[str, object]
    buffers: Mapping[str, Buffer | None]
    by_quads: bool
    loops: int
    in_blocks: bool  # it draws through blocks.wgsl

    @cached_property
    def starts(self) -> list[int]:
        """The first unit of each colour, and the end of the last."""
        return [quad * (1 if self.by_quads else 4) for quad in self.device.layout.colour_quads]

    @cached_property
    def units(self) -> list[int]:
        return [end - first for first, end in pairwise(self.starts)]

    def width_within(self, most: int) -> int:
        """Invocations that go over the largest colour in equal passes."""
        return ceil_div(max(self.units), ceil_div(max(self.units), most))

    def sweeps_in_a_dispatch(self, width: int) -> int:
        return min(
            MOST_SWEEPS, LOOP_LIMIT // sum(2 + ceil_div(units, width) * (self.loops + 1) for units in self.units)
        )

    def bind(self, dispatcher: str, values: Mapping[str, object], together: int, **buffers: Buffer) -> Bound:
        """An invocation takes `together` words."""
        device = self.device
        shape = {"together": together, "one_sample": device.have_one_sample(together * device.chains.lanes)}
        values = {**self.values, "by_quads": self.by_quads, "access": "read_write", "head_steps": 0, **shape, **values}
        return device.bind(f"dispatch/{dispatcher}", values, **self.buffers, **buffers)


class Dispatcher(Protocol):
    def sweep(self, key: Key, first: int, count: int) -> None: ...


class ByColour:
    """A dispatch for each colour, for any size. So many `sharers` add up the links of one slot."""

    def __init__(self, rule: Rule, sharers: int = 1) -> None:
        device, size = rule.device, SHARING_GROUP if sharers > 1 else GROUP
        if not device.context.is_hardware:  # a processor runs a workgroup's idle invocations too
            size = min(size, round_up(device.bundles * max(rule.units), PROCESSOR_LANES) * sharers)
        values: dict[str, object] = {"group_size": size, "sharers": sharers, "uniform_step": UNIFORM_STEP}
        values |= {} if rule.by_quads else {"one_key": True}  # those are short of registers
        self._dispatch, self._fill_heads, buffers = device.stream.dispatch, None, {}
        self._tabled: tuple[int, ...] = ()
        if rule.in_blocks and HEAD_STEPS:
            values["head_steps"], buffers["heads"] = HEAD_STEPS, device.buffer(16 * 8 * HEAD_STEPS)
            self._fill_heads = device.bind("dispatch/heads", **buffers)
        self._kernel = rule.bind("by_colour", values, device.bundle, **buffers)
        groups = [ceil_div(device.bundles * units, size // sharers) for units in rule.units]
        self._colours = [  # in even and in odd sweeps
            [
                (count, (first, units, NONE // units, count, (odd * len(groups) + colour) % 2 * SERPENTINE))
                for colour, (first, units, count) in enumerate(zip(rule.starts, rule.units, groups, strict=False))
            ]
            for odd in range(2)
        ]

    def sweep(self, key: Key, first: int, count: int) -> None:
        dispatch, kernel = self._dispatch, self._kernel
        for step in range(first, first + count):
            if self._fill_heads and self._tabled != (tabled := (*key, step - step % HEAD_STEPS)):
                self._tabled = tabled
                dispatch(self._fill_heads, 8 * HEAD_STEPS // GROUP, tabled)
            head = (*key, step)
            for groups, colour in self._colours[step % 2]:
                dispatch(kernel, groups, head + colour)


class ByWord:
    """A workgroup takes its own words through all colours and many sweeps."""

    def __init__(self, rule: Rule, shader: str, width: int, values: Mapping[str, object], words: int) -> None:
        device, together = rule.device, words if shader == "by_word" else 1
        starts = device.upload(np.array(rule.starts, np.uint32))
        self._kernel = rule.bind(shader, {**values, "width": width, "one_key": True}, together, colour_starts=starts)
        self._dispatch, self._groups = device.stream.dispatch, ceil_div(device.chains.words, words)
        self._most = rule.sweeps_in_a_dispatch(width)

    def sweep(self, key: Key, first: int, count: int) -> None:
        for step in range(first, first + count, self._most):
            self._dispatch(self._kernel, self._groups, (*key, step, min(self._most, first + count - step)))


def by_word(rule: Rule, width: int) -> ByWord | None:
    """In device memory, whose cache then serves most loads."""
    return ByWord(rule, "by_word", width, {}, rule.device.bundle) if rule.sweeps_in_a_dispatch(width) else None


def resident(rule: Rule, sharers: int) -> ByWord | None:
    """In workgroup memory, if the spins fit there. It takes fewer `sharers` where a workgroup has no room for all."""
    device, context, words = rule.device, rule.device.context, rule.device.chains.words
    width = rule.width_within(min(RESIDENT_WIDTH if words >= MANY_WORDS else 512, context.max_workgroup_size))
    sharers = min(sharers, context.max_workgroup_size // width)
    pack = max(1, min(GROUP // (width * sharers), words // MANY_WORDS))
    held = pack * rule.starts[-1] * device.kind.planes
    shared_fields = 4 * device.kind.planes * width * pack * sharers * (sharers > 1)
    if held * (16 if rule.by_quads else 4) + shared_fields > context.max_workgroup_bytes:
        return None
    values = {"pack": pack, "held": held, "sharers": sharers}
    return ByWord(rule, "resident", width, values, pack) if rule.sweeps_in_a_dispatch(width) else None
