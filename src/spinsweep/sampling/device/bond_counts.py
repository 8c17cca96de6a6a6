"""The segments of bonds that a `Tally` counts: shells of multi-spin coding's links, or lists."""

from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Array, Integers, ceil_div
from spinsweep.gpu import Buffer
from spinsweep.gpu.buffers import round_up
from spinsweep.sampling.device.link_table import REVERSED
from spinsweep.sampling.device.packed_neighbours import PackedNeighbours
from spinsweep.sampling.device.state import DeviceState

LINE_WORDS = 32


class BondCounts(NamedTuple):
    """Each group of bonds has segments of its own. A segment's sum of sign × s × s' is its size less step × count."""

    shader: str
    values: dict[str, object]
    buffers: dict[str, Buffer | None]
    invocations: int  # for a word
    length: int  # as the shader takes it
    sizes: list[Integers]  # of each group's segments
    steps: list[int]
    weight: int  # 2 where each bond is met once, and 1 where it is met from both ends


def shell_counts(neighbours: PackedNeighbours, members: int, signed: bool) -> BondCounts:
    """Segments have at most so many `members`."""
    device, torus, shells = neighbours.device, neighbours.device.layout.torus, neighbours.shells
    quads = device.layout.quads // (2 if torus else 1)  # on a torus one colour's links are all the bonds
    most = max(1, members // (4 * max(shell.degree for shell in shells)))
    most *= 2 if torus and not device.chains.has_vacancies else 1  # without gaps, a member counts at most 1
    segments = ceil_div(quads, most)
    own_quads = (quads - np.arange(segments) - 1) // segments + 1
    values = neighbours.values | {"by_quads": True, "access": "read"}
    return BondCounts(
        "measure/count_bonds",
        values if signed else values | {"signed": False, "bimodal": False},
        neighbours.buffers,
        invocations=segments,
        length=quads,
        sizes=[4 * shell.degree * own_quads for shell in shells],
        steps=[2 if torus and not shell.gaps else 1 for shell in shells],
        weight=2 if torus else 1,
    )


def listed_counts(device: DeviceState, members: int, group_of_bond: Integers, is_reversed: Array | bool) -> BondCounts:
    bonds, slots = device.layout.geometry.bonds, device.layout.slot_of_site
    ends = np.stack([slots[bonds.first], slots[bonds.second] | np.where(is_reversed, REVERSED, 0)], axis=1)
    order = np.lexsort((ends[:, 1], ends[:, 0] // LINE_WORDS))  # so that neighbouring invocations read few cache lines
    groups = [ends[order[group_of_bond[order] == group]] for group in range(group_of_bond.max() + 1)]
    length = min(members, round_up(max(map(len, groups)), 4))
    tables, sizes = [], []
    for group in groups:
        segments = ceil_div(len(group), length)
        tables.append(np.pad(group, ((0, length * segments - len(group)), (0, 0))).reshape(length, segments, 2))
        sizes.append((len(group) - np.arange(segments) - 1) // segments + 1)
    table = np.hstack(tables).astype(np.uint32)
    return BondCounts(
        "measure/count_pairs",
        {},
        {"members": device.upload(table)},
        invocations=table.shape[1],
        length=length,
        sizes=sizes,
        steps=[1 if device.chains.has_vacancies else 2] * len(sizes),
        weight=2,
    )
