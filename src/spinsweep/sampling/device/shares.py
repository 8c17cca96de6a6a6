"""Cuts the links of a graph with hubs into equal shares, as shaders/sampling/neighbours/shares.wgsl counts them."""

from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Integers, ceil_div
from spinsweep.sampling.device.sparse_neighbours import ranks

LENGTHS = range(16, 33, 4)  # of a share, in links
HUB_SHARES = 2.5  # a slot with fewer links than so many shares keeps nobody waiting for long
MOST_SHARES = 1024  # of a colour
SHARE_BYTES = 32  # of workgroup memory


class Shares(NamedTuple):
    length: int
    table: Integers  # (colour, share, 4)
    pointers: Integers  # (unit, size): the first of its shares, and in the high half their number


def cut_into_shares(starts: Integers, counts: Integers, colours: Integers) -> Shares:
    """From (unit, size) arrays. There are none unless they shorten the longest count, and at most double the counts."""
    sizes = counts.shape[1]
    most = min(MOST_SHARES, 2 * sizes * np.bincount(colours).max())
    for length in LENGTHS:
        needed = np.maximum(ceil_div(counts, length), 1)
        width = int(np.bincount(colours, needed.sum(axis=1)).max())
        if width > most or counts.max() < HUB_SHARES * length:
            continue
        entry = np.repeat(np.arange(needed.size), needed.ravel())
        colour, first = colours[entry // sizes], length * ranks(entry)
        ends = np.minimum(first + length, counts.ravel()[entry])
        table = np.zeros((colours[-1] + 1, width, 4), np.int64)
        table[colour, ranks(colour)] = np.stack([starts.ravel()[entry], first, ends, np.ones_like(ends)], axis=1)
        return Shares(length, table, ranks(colour)[first == 0].reshape(counts.shape) | needed << 16)
    return Shares(0, np.zeros((0, 0, 4), np.int64), np.zeros_like(counts))
