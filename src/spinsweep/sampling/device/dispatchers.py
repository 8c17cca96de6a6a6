"""The ways to run an update rule over the colours. Each has its shader in shaders/sampling/dispatch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Protocol

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.gpu import Bound, Buffer
from spinsweep.gpu.buffers import round_up
from spinsweep.gpu.reductions import SUBGROUP_SIZE
from spinsweep.sampling.device.shares import SHARE_BYTES
from spinsweep.sampling.device.state import GROUP, NONE, DeviceState
from spinsweep.sampling.numerics import Key

LOOP_LIMIT = 50_000  # llvmpipe silently ends an invocation's loops after about 65,535 iterations in all
MOST_SWEEPS = 256  # in one dispatch
PROCESSOR_LANES = 16
MANY_WORDS = 256  # from here a card has a resident workgroup for each of its units, and smaller ones do better
SHARING_GROUP = 256
HEAD_STEPS = 128  # in the table of blocks.wgsl: the 16 KiB that every adapter binds as a uniform buffer


class Heads:
    """The table of blocks.wgsl. It is made when a dispatcher first asks for its `buffers`."""

    def __init__(self, device: DeviceState, is_used: bool) -> None:
        self._device, self._is_used = device, is_used
        self.values = {"head_steps": HEAD_STEPS * is_used}
        self.forget()

    def forget(self) -> None:
        """The table will be filled again before its next use."""
        self._tabled: tuple[int, ...] = ()

    @cached_property
    def buffers(self) -> dict[str, Buffer]:
        if not self._is_used:
            return {}
        table = self._device.buffer(16 * 8 * HEAD_STEPS)
        self._fill = self._device.bind("dispatch/heads", heads=table)
        return {"heads": table}

    def stretches(self, key: Key, first: int, count: int) -> Iterator[range]:
        """Each is tabled when it is reached."""
        if not self._is_used:
            yield range(first, first + count)
            return
        for start in range(first - first % HEAD_STEPS, first + count, HEAD_STEPS):
            if self._tabled != (*key, start):
                self._tabled = (*key, start)
                self._device.stream.dispatch(self._fill, 8 * HEAD_STEPS // GROUP, self._tabled)
            yield range(max(first, start), min(first + count, start + HEAD_STEPS))


@dataclass(frozen=True)
class Rule:
    """A file of shaders/sampling/updates, which updates a quad or a slot in at most `loops` iterations."""

    device: DeviceState
    values: Mapping[str, object]
    buffers: Mapping[str, Buffer | None]
    by_quads: bool
    loops: int
    heads: Heads

    @cached_property
    def starts(self) -> list[int]:
        """The first unit of each colour, and the end of the last."""
        return [quad * (1 if self.by_quads else 4) for quad in self.device.layout.colour_quads]

    @cached_property
    def units(self) -> list[int]:
        return [end - first for first, end in pairwise(self.starts)]

    @property
    def shares(self) -> int:
        """Of links, which a resident workgroup may count before each colour: see shares.wgsl."""
        shares = self.values.get("shares", 0)
        assert isinstance(shares, int)
        return shares

    def width_within(self, most: int) -> int:
        """Invocations that go over the largest colour in equal passes."""
        return ceil_div(max(self.units), ceil_div(max(self.units), most))

    def sweeps_in_a_dispatch(self, width: int) -> int:
        loops = sum(2 + ceil_div(units, width) * (self.loops + 1) for units in self.units)
        return min(MOST_SWEEPS, LOOP_LIMIT // loops)

    def bind(self, dispatcher: str, values: Mapping[str, object], together: int, **buffers: Buffer) -> Bound:
        """An invocation takes `together` words."""
        device = self.device
        shape = {"together": together, "one_sample": device.have_one_sample(together * device.chains.lanes)}
        shape["on_a_card"] = device.context.is_hardware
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
        values: dict[str, object] = {"group_size": size, "sharers": sharers}
        values |= {} if rule.by_quads else {"one_key": True}  # those are short of registers
        self._dispatch, self._heads = device.stream.dispatch, rule.heads
        self._kernel = rule.bind("by_colour", values | self._heads.values, device.bundle, **self._heads.buffers)
        groups = [ceil_div(device.bundles * units, size // sharers) for units in rule.units]
        self._colours = [  # in even and in odd sweeps
            [
                (count, (first, units, NONE // units, count, (odd * len(groups) + colour) % 2))
                for colour, (first, units, count) in enumerate(zip(rule.starts, rule.units, groups, strict=False))
            ]
            for odd in range(2)
        ]

    def sweep(self, key: Key, first: int, count: int) -> None:
        dispatch, kernel = self._dispatch, self._kernel
        for steps in self._heads.stretches(key, first, count):
            for step in steps:
                head = (*key, step)
                for groups, colour in self._colours[step % 2]:
                    dispatch(kernel, groups, head + colour)


class ByWord:
    """A workgroup takes one bundle through many sweeps, while the caches hold its spins."""

    def __init__(self, rule: Rule, width: int) -> None:
        device = rule.device
        # In a batch, a processor takes longer to load the heads than to work them out.
        self._heads = rule.heads if device.context.is_hardware else Heads(device, is_used=False)
        values = {"width": width, "sharers": 1, "one_key": True, **self._heads.values}
        starts = device.upload(np.array(rule.starts, np.uint32))
        self._kernel = rule.bind("by_word", values, device.bundle, colour_starts=starts, **self._heads.buffers)
        self._dispatch, self._groups = device.stream.dispatch, device.bundles
        self._most = rule.sweeps_in_a_dispatch(width)

    def sweep(self, key: Key, first: int, count: int) -> None:
        for steps in self._heads.stretches(key, first, count):
            for step in steps[:: self._most]:
                self._dispatch(self._kernel, self._groups, (*key, step, min(self._most, steps.stop - step)))


class Resident:
    """A workgroup holds `pack` words' spins in its own memory for many sweeps."""

    def __init__(self, rule: Rule, width: int, pack: int, sharers: int, in_shares: bool) -> None:
        device, held = rule.device, pack * rule.starts[-1] * rule.device.kind.planes
        values = {"width": width, "pack": pack, "held": held, "sharers": sharers, "one_key": True}
        values |= {"in_shares": True} if in_shares else {}
        self._kernel = rule.bind("resident", values, 1, colour_starts=device.upload(np.array(rule.starts, np.uint32)))
        self._dispatch, self._groups = device.stream.dispatch, ceil_div(device.chains.words, pack)
        self._most = rule.sweeps_in_a_dispatch(width)

    def sweep(self, key: Key, first: int, count: int) -> None:
        while count > self._most:
            self._dispatch(self._kernel, self._groups, (*key, first, self._most))
            first, count = first + self._most, count - self._most
        self._dispatch(self._kernel, self._groups, (*key, first, count))


def resident(rule: Rule, sharers: int) -> Resident | None:
    """If the spins fit workgroup memory. It takes fewer `sharers` where a workgroup has no room for all."""
    device, context, words = rule.device, rule.device.context, rule.device.chains.words
    most = min(256 if words >= MANY_WORDS else 512, context.max_workgroup_size)
    width = rule.width_within(most)
    sharers = min(sharers, context.max_workgroup_size // width)
    pack = max(1, min(GROUP // (width * sharers), words // MANY_WORDS))
    entries = rule.starts[-1] * (4 if rule.by_quads else 1) + (width * sharers if sharers > 1 else 0)
    spare = context.max_workgroup_bytes - 4 * pack * device.kind.planes * entries
    if in_shares := 0 < SHARE_BYTES * pack * rule.shares <= spare:
        # Alone on its unit, a workgroup counts all shares at once. Among others, it must leave them room.
        wanted = width if words >= MANY_WORDS else max(width, rule.shares)
        width = min(round_up(wanted, SUBGROUP_SIZE), most // pack)
    return Resident(rule, width, pack, sharers, in_shares) if spare >= 0 and rule.sweeps_in_a_dispatch(width) else None
