"""Cuts the sites into segments whose members share their weights, so that a packed count can stand for a sum.

There is one pass over the sites for each axis that has waves. Waves that belong to no axis join the first.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Array, Integers, ceil_div
from spinsweep.gpu.buffers import round_up
from spinsweep.observables.sums import Wave
from spinsweep.sampling.device.state import NONE
from spinsweep.sampling.measurement.spec import MeasurementSpec


class Slabs(NamedTuple):
    """A pass on a torus: each of the slabs across an axis has `size` sites of a colour, in `parts` segments."""

    axis: int
    side: int
    size: int
    parts: int
    inner: int
    start: int
    end: int


@dataclass(frozen=True)
class Segments:
    rows: Integers  # each segment's row of weights
    sizes: Integers
    weights: Integers  # (row, strip, wave); there is one strip unless the lattice is folded
    slabs: tuple[Slabs, ...] = ()  # members by formula,
    members: Array | None = None  # or from this table of slots, (member, segment)

    @property
    def length(self) -> int:
        return round_up(int(self.sizes.max()), 4)


NO_SEGMENTS = Segments(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, 1, 0), np.int64))


def cut_sites(spec: MeasurementSpec, waves: list[Wave], most: int) -> Segments:
    """Into segments of at most so many sites, a multiple of 4."""
    axes = sorted({wave.axis for wave in waves if wave.axis is not None}) or [0]
    passes = {axis: np.array([(axes[0] if w.axis is None else w.axis) == axis for w in waves]) for axis in axes}
    plain = all(not any(q for k, q in enumerate(wave.vector) if k != wave.axis) for wave in waves)
    return (_by_formula if spec.chains.layout.torus and plain else _by_table)(spec, waves, passes, most)


def _by_formula(spec: MeasurementSpec, waves: list[Wave], passes: dict[int, Array], most: int) -> Segments:
    torus, strips = spec.chains.layout.torus, 32 if spec.chains.folded else 1
    assert torus
    slabs: list[Slabs] = []
    weights: list[Integers] = []
    rows, sizes = [], []
    for axis, included in passes.items():
        side = torus[axis]
        size = math.prod(torus) // (2 * side)
        parts, start = ceil_div(size, most), slabs[-1].end if slabs else 0
        slabs.append(Slabs(axis, side, size, parts, math.prod(torus[axis + 1 :]) // 2, start, start + 2 * side * parts))
        if axis == len(torus) - 1:  # in either order, neighbouring invocations read neighbouring words
            (part, colour, x), unit = np.indices((parts, 2, side)).reshape(3, -1), 1
        else:
            (colour, x, part), unit = np.indices((2, side, parts)).reshape(3, -1), 4  # the parts take quads in turn
        rows.append(sum(len(table) for table in weights) + colour * side + x)
        sizes.append(unit * ceil_div(size // unit - part, parts))

        colour, x, strip = np.indices((2, side, strips)).reshape(3, -1)
        fractional = np.zeros((len(x), len(torus)))
        fractional[:, axis] = x + (side * strip if axis == 0 else 0)
        table = np.array([wave.weights(fractional, 1 - 2 * colour) for wave in waves]).T * included
        weights.append(table.reshape(2 * side, strips, -1))
    return Segments(np.concatenate(rows), np.concatenate(sizes), np.concatenate(weights), tuple(slabs))


def _by_table(spec: MeasurementSpec, waves: list[Wave], passes: dict[int, Array], most: int) -> Segments:
    layout = spec.chains.layout
    slots = np.flatnonzero(layout.site_of_slot >= 0)
    by_slot = spec.site_weights(waves).astype(np.int32)[:, layout.site_of_slot[slots]]
    weights: list[Array] = []
    rows, entries = [], []
    segments = 0
    for included in passes.values():
        order = np.lexsort(by_slot[included])
        table = by_slot[:, order] * included[:, None]
        starts = np.flatnonzero(np.concatenate([[True], (table[:, 1:] != table[:, :-1]).any(axis=0)]))
        counts = np.diff(starts, append=len(order))
        # Few sites may share their weights, as in a chain. Long segments for those that do would pad all the others.
        parts = ceil_div(counts, min(most, round_up(2 * len(order) // len(starts), 4)))
        rows.append(sum(len(table) for table in weights) + np.repeat(np.arange(len(starts)), parts))
        weights.append(table[:, starts].T[:, None, :])
        member, part = np.divmod(np.arange(len(order)) - np.repeat(starts, counts), np.repeat(parts, counts))
        entries.append((member, segments + np.repeat(np.cumsum(parts) - parts, counts) + part, slots[order]))
        segments += int(parts.sum())
    members = np.full((round_up(1 + max(int(member.max()) for member, _, _ in entries), 4), segments), NONE, np.uint32)
    for member, segment, slot in entries:
        members[member, segment] = slot
    return Segments(np.concatenate(rows), (members != NONE).sum(axis=0), np.concatenate(weights), members=members)
