"""Links of any number with real couplings, as shaders/sampling/neighbours/sparse.wgsl reads them."""

import numpy as np

from spinsweep.arrays import Integers
from spinsweep.gpu import Buffer
from spinsweep.sampling.device.state import DeviceState

MOST_PADDING = 2  # the size of a table of columns, over that of its links


def ranks(ascending: Integers) -> Integers:
    """Each entry's place among its equals."""
    counts = np.bincount(ascending)
    return np.asarray(np.arange(len(ascending)) - (np.cumsum(counts) - counts)[ascending])


class SparseNeighbours:
    """Where degrees are alike the table is [link][slot], so that neighbouring invocations read neighbouring entries."""

    def __init__(self, device: DeviceState, with_couplings: bool = False) -> None:
        """`with_couplings` adds the sum of a site's couplings to its field."""
        self.device, self.with_couplings, layout, chains = device, with_couplings, device.layout, device.chains
        geometry, (site, neighbour, _) = layout.geometry, layout.links
        slot, degree = layout.slot_of_site[site], geometry.max_degree
        counts = np.bincount(slot, minlength=layout.slots)
        room = min(MOST_PADDING * len(site), device.context.max_binding_bytes // 8)
        in_columns = 0 < degree * layout.slots <= room
        self._places, self._own = np.arange(len(site)), slot  # each link's entry, and each entry's slot
        if in_columns:
            # Links into one colour follow each other, since they read the same stretch of spins.
            order = np.argsort(slot * layout.colours + geometry.colours[neighbour], kind="stable")
            self._places[order] = ranks(slot) * layout.slots + slot
            self._own = np.tile(np.arange(layout.slots), degree)
        is_regular = in_columns and len(site) == degree * geometry.sites
        self.values = {"in_columns": in_columns, "degree": degree if is_regular else None}
        self.fields = device.buffer(4 * len(chains.sample.couplings) * layout.slots)
        self.links = device.buffer(8 * len(self._own))
        self.buffers: dict[str, Buffer | None] = {
            "link_starts": device.upload(np.concatenate([[0], np.cumsum(counts)]).astype(np.uint32)),
            "links": self.links,
            "couplings": device.upload(chains.sample.couplings.astype(np.float32)) if chains.disorder else None,
            "site_fields": self.fields,
        }
        self.reweigh(couplings_too=True)

    def reweigh(self, couplings_too: bool) -> None:
        """Takes the chains' sample, which may be a new one where there is no disorder. `set_field` must follow."""
        device, chains = self.device, self.device.chains
        site, neighbour, bond = device.layout.links
        if couplings_too:
            couplings = chains.sample.couplings.astype(np.float32)
            second = bond if chains.disorder else couplings[0, bond].view(np.uint32)
            if (rows := device.exchange.rows) is not None:
                backwards = site != chains.model.geometry.bonds.first[bond]
                second = (2 * bond if chains.disorder else rows[bond]) + backwards
            table = np.zeros((len(self._own), 2), np.uint32)
            table[:, 0] = self._own  # a padding slot is its own neighbour
            table[self._places, 0], table[self._places, 1] = device.layout.slot_of_site[neighbour], second
            device.write(self.links, table)
            summed = couplings if self.with_couplings else ()
            self._sums = [np.bincount(site, row[bond], chains.model.sites) for row in summed]
        self._fields = chains.sample.fields + self._sums if self._sums else chains.sample.fields
        self._field: float | None = None

    def set_field(self, field: float) -> None:
        if field != self._field:
            self._field = field
            self.device.write_fields(self.fields, self._fields, field)
