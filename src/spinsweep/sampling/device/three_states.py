"""A fast path of the heat bath, with the same bits: up to three states, and all sites and bonds alike."""

from itertools import combinations_with_replacement

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.alike_sites import all_sites_alike, running_weights, table_dispatcher
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics import Conditions

MAX_DEGREE = 15  # so that a class fits a byte


def applies(chains: Chains) -> bool:
    return len(chains.kind.values) <= 3 and all_sites_alike(chains, MAX_DEGREE)


class TableSweeper:
    def __init__(self, device: DeviceState) -> None:
        chains, self.device, radix = device.chains, device, device.chains.model.geometry.max_degree + 1
        self.neighbours = np.array(list(combinations_with_replacement(device.kind.values, radix - 1))).T
        self.classes = ((self.neighbours & 1) + radix * (self.neighbours >> 1 & 1)).sum(axis=0)
        self.table = np.zeros((chains.temperatures, radix**2, 2), np.uint32)
        self.thresholds = device.buffer(self.table.nbytes)
        self.dispatcher = table_dispatcher(device, "heat_bath_three_states", radix**2, self.thresholds)
        self.sweep = self.dispatcher.sweep

    def configure(self, conditions: Conditions) -> None:
        self.dispatcher.configure(conditions)
        sums = running_weights(self.device.chains, conditions, self.neighbours)
        # The least 31-bit number r for which r × total >> 31 reaches each sum.
        self.table[:, self.classes] = ceil_div(sums[:2] << 31, sums[-1]).T
        self.device.write(self.thresholds, self.table)
