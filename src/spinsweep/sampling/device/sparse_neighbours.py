"""Links of any number with real couplings, as shaders/sampling/neighbours/sparse.wgsl reads them."""

import numpy as np

from spinsweep.gpu import Buffer
from spinsweep.sampling.device.state import DeviceState


class SparseNeighbours:
    def __init__(self, device: DeviceState, with_couplings: bool = False) -> None:
        """`with_couplings` adds the sum of a site's couplings to its field."""
        self.device, layout, chains = device, device.layout, device.chains
        site, neighbour, bond = layout.links
        couplings = chains.sample.couplings.astype(np.float32)
        second = bond if chains.disorder else couplings[0, bond].view(np.uint32)
        if (rows := device.exchange.rows) is not None:
            second = (2 * bond if chains.disorder else rows[bond]) + (site != chains.model.geometry.bonds.first[bond])
        counts = np.bincount(layout.slot_of_site[site], minlength=layout.slots)
        self.fields = device.buffer(4 * len(couplings) * layout.slots)
        self.buffers: dict[str, Buffer | None] = {
            "link_starts": device.upload(np.concatenate([[0], np.cumsum(counts)]).astype(np.uint32)),
            "links": device.upload(np.stack([layout.slot_of_site[neighbour], second], axis=1).astype(np.uint32)),
            "couplings": device.upload(couplings) if chains.disorder else None,
            "site_fields": self.fields,
        }
        self._fields = chains.sample.fields
        if with_couplings:
            self._fields = self._fields + [np.bincount(site, row[bond], chains.model.sites) for row in couplings]
        self._field: float | None = None

    def set_field(self, field: float) -> None:
        if field != self._field:
            self._field = field
            self.device.write(self.fields, self.device.by_slot(self._fields + self.device.chains.model.on_sites(field)))
