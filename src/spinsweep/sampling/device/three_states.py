"""A fast path of the heat bath, with the same bits: up to three states, and all sites and bonds alike."""

from itertools import combinations_with_replacement

import numpy as np

from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.dispatcher import SweepDispatcher
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics.boltzmann import BoltzmannWeights, Conditions
from spinsweep.updates.heat_bath import cumulative

MAX_DEGREE = 15  # so that a class fits a byte


def all_sites_alike(chains: Chains) -> bool:
    model, geometry = chains.model, chains.model.geometry
    if len(chains.kind.values) > 3 or chains.disorder or not 0 < geometry.max_degree <= MAX_DEGREE:
        return False
    if chains.layout.torus:
        return True
    regular = 2 * geometry.bond_count == geometry.max_degree * model.sites
    return regular and geometry.fields is None and not np.ptp(model.couplings)


class TableSweeper:
    def __init__(self, device: DeviceState) -> None:
        chains, model, kind = device.chains, device.chains.model, device.kind
        values = kind.values
        self.device, self.values, radix = device, values, model.geometry.max_degree + 1
        self.coupling = model.coupling[0] if device.layout.torus else model.couplings[0]
        neighbours = np.array(list(combinations_with_replacement(values, radix - 1)), np.int64)
        self.classes = ((neighbours & 1) + radix * (neighbours >> 1 & 1)).sum(axis=1)
        self.pairs = kind.pair(values[:, None, None], neighbours.astype(np.int8))  # (value, neighbourhood, link)
        self.table = np.zeros((chains.temperatures, radix**2, 2), np.uint32)
        self.thresholds = device.buffer(self.table.nbytes)
        rows = device.upload((np.arange(4 * chains.words) % chains.temperatures * radix**2).astype(np.uint32))
        buffers = {"rows": rows, "thresholds": self.thresholds}
        if not device.layout.torus:
            site, neighbour, _ = device.layout.links
            slots, links = device.layout.slot_of_site, np.zeros((radix - 1, device.layout.slots), np.uint32)
            links[np.arange(len(site)) % len(links), slots[site]] = slots[neighbour]
            buffers["links"] = device.upload(links)
        shape = {"degree": radix - 1}
        self.sweep = SweepDispatcher(device, "heat_bath_three_states", shape, buffers, by_quads=True, loops=0).sweep

    def configure(self, conditions: Conditions) -> None:
        kind, rates, values = (
            self.device.kind,
            BoltzmannWeights(conditions, self.device.chains.energy_bound),
            self.values[:, None],
        )
        gains = (rates.scaled(self.coupling) * self.pairs).astype(np.int64).sum(axis=-1)
        gains += (rates.scaled(conditions.field) * kind.along(values)).astype(np.int64)
        if (anisotropy := kind.anisotropy(values)) is not None:
            gains -= (rates.scaled(self.device.chains.model.anisotropy) * anisotropy).astype(np.int64)
        sums = cumulative(rates.weights((gains.max(axis=0) - gains)[..., None], np.arange(len(self.table))))
        # The least 31-bit number r for which r × total >> 31 reaches each sum.
        self.table[:, self.classes] = (-(-(sums[:2] << 31) // sums[-1])).T
        self.device.write(self.thresholds, self.table)
