"""Runs an update rule over the colours: a dispatch for each, or many sweeps in workgroup memory."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from spinsweep.errors import InputError
from spinsweep.gpu.buffers import Buffer, ceil_div
from spinsweep.gpu.context import Context
from spinsweep.gpu.philox import round_keys
from spinsweep.sampling.device.store import GROUP, NONE, Store, groups_for
from spinsweep.sampling.streams import Key, Stream

LOOP_LIMIT = 50_000  # llvmpipe silently ends an invocation's loops after about 65,535 iterations in all
MAX_RESIDENT_SWEEPS = 256
MANY_WORDS = 256  # from here a card has a resident workgroup for each of its units, and smaller ones do better


def is_quick(context: Context) -> bool:
    """Whether the resident driver pays. Barriers make it about five times slower than dispatches on llvmpipe."""
    return context.is_hardware


class Driver:
    """`rule` is a file of shaders/sampling/rules, which updates a quad or a slot in at most `loops` iterations."""

    def __init__(
        self,
        store: Store,
        rule: str,
        values: Mapping[str, object],
        buffers: Mapping[str, Buffer | None],
        *,
        by_quads: bool,
        loops: int,
        stream: Stream = Stream.SWEEP,
    ) -> None:
        context, self.store, self.stream = store.context, store, stream
        if loops > LOOP_LIMIT and not context.is_hardware:
            raise InputError(
                f"a site has {store.chains.model.geometry.max_degree:,} neighbours, more than {context.name} can "
                "loop over; use a GPU, or --device numpy"
            )
        starts = [quad * (1 if by_quads else 4) for quad in store.layout.colour_quads]
        self.colours = [(first, end - first) for first, end in pairwise(starts)]
        values = {**values, "rule": f"sampling/rules/{rule}.wgsl", "by_quads": by_quads, "access": "read_write"}
        self.round_keys = store.buffer(80)
        self.key: Key | None = None
        buffers = {**buffers, "round_keys": self.round_keys}

        # The invocations for a word go over the largest colour in equal passes; a workgroup has `pack` words.
        widest = max(units for _, units in self.colours)
        most = min(256 if store.chains.words >= MANY_WORDS else 512, context.max_workgroup_size)
        width = ceil_div(widest, ceil_div(widest, most))
        pack = max(1, min(GROUP // width, store.chains.words // MANY_WORDS))
        held = pack * starts[-1] * store.kind.format.planes
        room = context.max_workgroup_bytes // (16 if by_quads else 4)
        sweep_loops = sum(2 + ceil_div(units, width) * (loops + 1) for _, units in self.colours)
        self.resident_sweeps = (
            min(MAX_RESIDENT_SWEEPS, LOOP_LIMIT // sweep_loops) if held <= room and is_quick(context) else 0
        )
        if self.resident_sweeps or not by_quads:  # these are short of registers
            values["one_key"] = True
        if self.resident_sweeps:
            values |= {"width": width, "pack": pack, "held": held}
            colour_starts = store.upload(np.array(starts, np.uint32))
            self.kernel = store.bind("sweep/resident", values, colour_starts=colour_starts, **buffers)
            self.groups = ceil_div(store.chains.words, pack)
        else:
            self.kernel = store.bind("sweep/by_colour", values, **buffers)

    def sweep(self, first: int, count: int) -> None:
        key, dispatch, first = self.store.chains.key(self.stream, first), self.store.stream.dispatch, first & NONE
        if key != self.key:
            self.key = key
            self.store.write(self.round_keys, round_keys(key))
        if self.resident_sweeps:
            for step in range(first, first + count, self.resident_sweeps):
                dispatch(self.kernel, self.groups, (*key, step, min(self.resident_sweeps, first + count - step)))
            return
        colours = [(groups_for(self.store.chains.words * units), start, units) for start, units in self.colours]
        for step in range(first, first + count):
            for groups, start, units in colours:
                dispatch(self.kernel, groups, (*key, step, start, units, NONE // units))
