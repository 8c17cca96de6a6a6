"""The table of shaders/sampling/neighbours/table.wgsl, in which every slot has the same number of links."""

import numpy as np

from spinsweep.arrays import Integers
from spinsweep.gpu import Buffer
from spinsweep.sampling.device.sparse_neighbours import ranks
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics import Layout

REVERSED, MISSING = 1 << 31, 1 << 30


def links_by_slot(layout: Layout, chosen: Integers | slice, degree: int) -> tuple[Integers, Integers]:
    """The neighbouring site and the bond, each (link, slot) or -1, of these of the layout's links.

    Links that keep their place within a quad come first, since a whole quad may face another along those.
    """
    site, neighbour, bond = (each[chosen] for each in layout.links)
    slot, other = layout.slot_of_site[site], layout.slot_of_site[neighbour]
    order = np.lexsort((other, slot % 4 != other % 4, slot))
    table = np.full((2, degree, layout.slots), -1)
    table[:, ranks(slot), slot] = neighbour[order], bond[order]
    return table[0], table[1]


def upload_links(device: DeviceState, entries: Integers) -> tuple[dict[str, object], Buffer]:
    """From (link, slot) entries: the shader's values, and its buffer."""
    by_quad, layout = entries.reshape(len(entries), -1, 4), device.layout
    is_plain = (by_quad < MISSING).all(axis=(1, 2))
    aligned = np.flatnonzero(is_plain & (by_quad == by_quad[..., :1] // 4 * 4 + np.arange(4)).all(axis=(1, 2)))
    facing = np.pad(by_quad[aligned, :, 0] // 4, ((0, -len(aligned) % 4), (0, 0)))
    table = np.concatenate([by_quad, facing.reshape(-1, 4, layout.quads).swapaxes(1, 2)])
    values = {"aligned": tuple(aligned.tolist()), "has_flags": not is_plain.all()}
    return values, device.upload(table.astype(np.uint32))
