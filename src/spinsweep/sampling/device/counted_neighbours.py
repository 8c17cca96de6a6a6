"""The links of two-state spins with a few sizes of coupling, as shaders/sampling/neighbours/counted.wgsl reads them."""

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.gpu import Buffer
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.link_table import REVERSED
from spinsweep.sampling.device.shares import cut_into_shares
from spinsweep.sampling.device.sparse_neighbours import MOST_PADDING, ranks
from spinsweep.sampling.device.state import DeviceState

MOST_LINKS = 248  # as in the shader
LINKS_FOR_A_SIZE = 3  # of an average site. With fewer, turning the counts into fields costs more than counting saves


def is_worth_counting(chains: Chains) -> bool:
    if not chains.few_weights or chains.has_vacancies:
        return False
    geometry = chains.model.geometry
    return 2 * geometry.bond_count >= LINKS_FOR_A_SIZE * len(chains.few_weights.sizes) * geometry.sites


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
        shares = cut_into_shares(starts, np.minimum(counts, MOST_LINKS), colours)
        ranges = np.stack(np.broadcast_arrays(starts.T, counts.T, slot_of_unit, shares.pointers.T), axis=-1)
        self.values = {
            "share": shares.length,
            "shares": shares.table.shape[1],
            "sizes": len(sizes),
            "in_columns": in_columns,
            "signed": bool(is_reversed.any()),
            "has_hubs": bool(counts.max() > MOST_LINKS),
        }
        self.buffers: dict[str, Buffer | None] = {
            "link_ranges": device.upload(np.concatenate([ranges.ravel(), shares.table.ravel()]).astype(np.uint32)),
            "links": device.upload(table),
            "sizes": device.upload(sizes.astype(np.float32)),
            "site_fields": self.fields,
        }

    def set_field(self, field: float) -> None:
        if field != self._field:
            self._field = field
            self.device.write_fields(self.fields, self._fields, field)
