"""Runs an update rule over the colours, with the dispatcher that suits the job and the device."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from spinsweep.arrays import Array
from spinsweep.errors import DeviceError, InputError
from spinsweep.gpu import Buffer, Context
from spinsweep.gpu.buffers import round_up
from spinsweep.gpu.philox import round_keys
from spinsweep.sampling.device.dispatchers import (
    LOOP_LIMIT,
    PROCESSOR_LANES,
    ByColour,
    ByWord,
    Dispatcher,
    Heads,
    Rule,
    resident,
)
from spinsweep.sampling.device.race import quickest
from spinsweep.sampling.device.state import NONE, DeviceState
from spinsweep.sampling.numerics import Conditions, Key, RandomStream
from spinsweep.study.cutting import JOB_BYTES

BUSY = 1 << 16  # invocations that keep a card busy
BUSY_WITH_MANY_LINKS = 1 << 18  # these mostly wait for memory
MANY_LINKS, MOST_SHARERS, FEWEST_SHARED_LINKS = 24, 16, 6
FEW_UNITS, FEW_INVOCATIONS = 512, 2048  # of one colour, in a word and in all: a processor then sweeps by word
RACED_BYTES, RACED_BUNDLES = 5 << 20, 32  # a smaller job may be part of a batch, and fewer leave most of a card idle
RACE_AFTER_SECONDS = 1.0  # a shorter job would not win back the compiling
RIVAL_WIDTHS = (512, 1024)  # the most invocations of a workgroup


def use_shared_memory(context: Context) -> bool:
    """Whether the resident dispatcher pays. Barriers make it about five times slower than dispatches on llvmpipe."""
    return context.is_hardware


def has_idle_units(context: Context) -> bool:
    """Whether it matters how work is spread over invocations. A processor has only a few at a time."""
    return context.is_hardware


def has_slow_dispatches(context: Context) -> bool:
    """A processor wakes its threads for each, which takes as long as a thousand invocations do."""
    return not context.is_hardware


class SweepDispatcher:
    """`rule` names a file of shaders/sampling/updates. With `in_blocks` it draws through blocks.wgsl."""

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
        self.round_keys = device.buffer(80)
        self.key: Key = (0, 0)
        self._high_half: int | None = None  # of the sweeps that have this key
        values, buffers = (
            {**values, "rule": f"sampling/updates/{rule}.wgsl"},
            {**buffers, "round_keys": self.round_keys},
        )
        self._rule = Rule(device, values, buffers, by_quads, loops, Heads(device, in_blocks))
        self._invocations = device.bundles * max(self._rule.units)
        self._sharers = self._count_sharers() if device.kind.bits == 32 and not by_quads else 1
        self._chosen = self._free = self._choose(self._rule, self._may_reside())
        self._clamped: Array | None = None
        self._may_race = self._is_worth_racing()
        self._began, self._longest = math.inf, 1

    @property
    def _hides_rounding(self) -> bool:
        """Where float32 decides on discrete spins, a rival that rounds otherwise would seldom show it."""
        kind = self.device.kind
        return not self._rule.by_quads if kind.bits == 1 else kind.bits == 8 and not kind.has_whole_products

    def _may_reside(self) -> bool:
        if self.device.bundle > 1:  # unit vectors are resident one chain at a time, so a busy card does better without
            return self._invocations * min(self._sharers, 4) < BUSY
        # A large job does better by colour, unless it has hubs. Those that can race find that out for themselves.
        return not self._hides_rounding or self._invocations <= 4 * BUSY or bool(self._rule.shares)

    def _is_worth_racing(self) -> bool:
        device = self.device
        is_large = RACED_BYTES < device.state_bytes <= JOB_BYTES and device.bundles >= RACED_BUNDLES
        return is_large and self._sharers == 1 and not self._hides_rounding and has_idle_units(device.context)

    def _count_sharers(self) -> int:
        """Sharing changes the order of a float sum, so it depends on the job and the kind of device alone."""
        degree = self.device.layout.geometry.max_degree
        most = min(MOST_SHARERS, degree // FEWEST_SHARED_LINKS) if degree >= MANY_LINKS else 1
        wanted = min(most, BUSY_WITH_MANY_LINKS // self._invocations) if has_idle_units(self.device.context) else 1
        return 1 << (wanted // 2).bit_length()  # a power of two

    def _choose(self, rule: Rule, may_reside: bool) -> Dispatcher:
        context = self.device.context
        if may_reside and use_shared_memory(context):
            return resident(rule, self._sharers) or ByColour(rule, self._sharers)
        is_short = max(rule.units) <= FEW_UNITS and self._invocations <= FEW_INVOCATIONS and self._sharers == 1
        if may_reside and is_short and has_slow_dispatches(context) and rule.sweeps_in_a_dispatch(PROCESSOR_LANES):
            return ByWord(rule, PROCESSOR_LANES)
        return ByColour(rule, self._sharers)

    def _rivals(self) -> Iterator[Dispatcher]:
        """A driver may refuse a large workgroup, and then any larger one too."""
        rule, most = self._rule, self.device.context.max_workgroup_size
        widths = {round_up(rule.width_within(min(width, most)), 32) for width in RIVAL_WIDTHS}
        with suppress(DeviceError):
            if not isinstance(self._free, ByColour):
                yield ByColour(rule)
            yield from (ByWord(rule, width) for width in sorted(widths) if rule.sweeps_in_a_dispatch(width))

    @cached_property
    def _clamps(self) -> Buffer:
        return self.device.buffer(4 * self.device.layout.slots)

    @cached_property
    def _with_clamps(self) -> Dispatcher:
        values, buffers = {**self._rule.values, "clamps": True}, {**self._rule.buffers, "clamps": self._clamps}
        # Beside the resident dispatcher's, the rules for larger spins have no buffer to spare at WebGPU's baseline.
        return self._choose(replace(self._rule, values=values, buffers=buffers), self.device.kind.bits == 1)

    def configure(self, conditions: Conditions) -> None:
        self._rule.heads.forget()  # in case the work that filled it was lost
        clamped, layout = conditions.clamped, self.device.layout
        self._chosen = self._free if clamped is None else self._with_clamps
        if clamped is not None and clamped is not self._clamped:
            lanes, slots = np.divmod(layout.slot_of_site[clamped], layout.slots)
            masks = np.zeros(layout.slots, np.uint32)
            np.bitwise_or.at(masks, slots, (1 << lanes).astype(np.uint32) if layout.folded else np.uint32(NONE))
            self.device.write(self._clamps, masks)
            self._clamped = clamped

    def sweep(self, first: int, count: int) -> None:
        if first >> 32 != self._high_half:
            self.key = self.device.chains.key(self.stream, first)
            self.device.write(self.round_keys, round_keys(self.key))
            self._high_half = first >> 32
        if self._may_race and self._chosen is self._free:
            self._began, self._longest = min(self._began, time.monotonic()), max(self._longest, count)
            if time.monotonic() - self._began >= RACE_AFTER_SECONDS:
                self._may_race = False
                self._chosen = self._free = quickest(self.device, self._free, self._rivals(), self.key, self._longest)
        self._chosen.sweep(self.key, first & NONE, count)
