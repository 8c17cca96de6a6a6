"""The links of two-state spins with a few sizes of coupling, as shaders/sampling/neighbours/counted.wgsl reads them."""

import numpy as np

from spinsweep.arrays import Integers, ceil_div
from spinsweep.gpu import Buffer
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.link_table import REVERSED
from spinsweep.sampling.device.sparse_neighbours import MOST_PADDING, ranks
from spinsweep.sampling.device.state import DeviceState

MOST_LINKS = 248  # as in the shader
LINKS_FOR_A_SIZE = 3  # of an average site. With fewer, turning the counts into fields costs more than counting saves
SHARE = 8  # the fewest links that another invocation counts for a slot
MOST_SHARES = 256  # of a colour


def is_worth_counting(chains: Chains) -> bool:
    if not chains.few_weights or chains.has_vacancies:
        return False
    geometry = chains.model.geometry
    return 2 * geometry.bond_count >= LINKS_FOR_A_SIZE * len(chains.few_weights.sizes) * geometry.sites


def _shares(starts: Integers, counts: Integers, colours: Integers) -> tuple[int, Integers, Integers]:
    """From (unit, size) arrays: the links in a share, the table of shares, and each entry's word that points into it.

    There are none unless they shorten the longest count by much, with no more shares than a colour has units.
    """
    counts, most = np.minimum(counts, MOST_LINKS), min(MOST_SHARES, np.bincount(colours).max())
    for length in range(SHARE, 2 * int(counts.max()) // 5, 8):
        needed = np.maximum(counts - 1, 0) // length
        if (width := int(np.bincount(colours, needed.sum(axis=1)).max())) > most:
            continue
        entry = np.repeat(np.arange(needed.size), needed.ravel())
        colour, first = colours[entry // counts.shape[1]], length * (1 + ranks(entry))
        table = np.zeros((colours[-1] + 1, width, 4), np.int64)
        ends = np.minimum(first + length, counts.ravel()[entry])
        table[colour, ranks(colour), :3] = np.stack([starts.ravel()[entry], first, ends], axis=1)
        words, is_first = np.zeros(needed.size, np.int64), first == length
        words[entry[is_first]] = ranks(colour)[is_first] * 0x10001 + (needed.ravel()[entry[is_first]] << 16)
        return length, table, words.reshape(counts.shape)
    return 0, np.zeros((0, 0, 4), np.int64), np.zeros_like(counts)


class CountedNeighbours:
    """A slot's links of one size lie in fours: as [four][slot] where degrees are alike, and else slot after slot."""

    def __init__(self, device: DeviceState) -> None:
        self.device, layout, chains = device, device.layout, device.chains
        assert chains.few_weights
        (sizes, size_of_bond, is_reversed), (site, neighbour, bond) = chains.few_weights, layout.links
        entries = layout.slot_of_site[neighbour] | np.where(is_reversed[bond], REVERSED, 0)
        # Invocations that run in step then have about equally many links.
        degrees = np.bincount(layout.slot_of_site[site], minlength=layout.slots)
        colours = np.repeat(np.arange(layout.colours), 4 * np.diff(layout.colour_quads))
        slot_of_unit = np.lexsort((-degrees, colours))
        row = np.argsort(slot_of_unit)[layout.slot_of_site[site]] * len(sizes) + size_of_bond[bond]
        order = np.argsort(row, kind="stable")
        row, entries = row[order], entries[order]
        counts = np.bincount(row, minlength=layout.slots * len(sizes)).reshape(layout.slots, -1)
        fours = ceil_div(counts, 4)
        most = fours.max(axis=0)
        room = min(MOST_PADDING * fours.sum(), device.context.max_binding_bytes // 16)
        in_columns = bool(most.sum() * layout.slots <= room)
        if in_columns:
            starts = np.arange(layout.slots)[:, None] + (np.cumsum(most) - most) * layout.slots
        else:
            starts = np.cumsum(fours).reshape(fours.shape) - fours
        four, place = np.divmod(ranks(row), 4)
        table = np.zeros((most.sum() * layout.slots if in_columns else fours.sum(), 4), np.uint32)
        table[starts.ravel()[row] + four * (layout.slots if in_columns else 1), place] = entries

        self._fields = chains.sample.fields + np.bincount(site, sizes[size_of_bond[bond]], chains.model.sites)
        self._field: float | None = None
        self.fields = device.buffer(4 * len(self._fields) * layout.slots)
        share, shares, pointers = _shares(starts, counts, colours)
        ranges = np.stack(np.broadcast_arrays(starts.T, counts.T, slot_of_unit, pointers.T), axis=-1)
        self.values = {
            "share": share,
            "shares": shares.shape[1],
            "sizes": len(sizes),
            "in_columns": in_columns,
            "signed": bool(is_reversed.any()),
            "has_hubs": bool(counts.max() > MOST_LINKS),
        }
        self.buffers: dict[str, Buffer | None] = {
            "link_ranges": device.upload(np.concatenate([ranges.ravel(), shares.ravel()]).astype(np.uint32)),
            "links": device.upload(table),
            "sizes": device.upload(sizes.astype(np.float32)),
            "site_fields": self.fields,
        }

    def set_field(self, field: float) -> None:
        if field != self._field:
            self._field = field
            self.device.write_fields(self.fields, self._fields, field)
