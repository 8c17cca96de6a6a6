"""A fast path of the heat bath, with the same bits: up to four states, and all sites and bonds alike."""

from itertools import combinations_with_replacement

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.alike_sites import all_sites_alike, running_weights, table_dispatcher
from spinsweep.sampling.device.state import NONE, DeviceState
from spinsweep.sampling.numerics import Conditions

MAX_DEGREE, MAX_DEGREE_FOR_FOUR = 15, 5  # so that a class fits a byte


def applies(chains: Chains) -> bool:
    states = len(chains.kind.values)
    return states <= 4 and all_sites_alike(chains, MAX_DEGREE if states < 4 else MAX_DEGREE_FOR_FOUR)


class TableSweeper:
    def __init__(self, device: DeviceState) -> None:
        chains, self.device, radix = device.chains, device, device.chains.model.geometry.max_degree + 1
        self.neighbours = np.array(list(combinations_with_replacement(device.kind.values, radix - 1))).T
        has_four, low, high = len(device.kind.values) == 4, self.neighbours & 1, self.neighbours >> 1 & 1
        self.classes = (low + radix * high + has_four * radix**2 * (low & high)).sum(axis=0)
        self.table = np.zeros((chains.temperatures, radix ** (2 + has_four), 4 if has_four else 2), np.uint32)
        self.thresholds = device.buffer(self.table.nbytes)
        self.dispatcher = table_dispatcher(device, "heat_bath_few_states", self.table.shape[1], self.thresholds)
        self.sweep = self.dispatcher.sweep

    def configure(self, conditions: Conditions) -> None:
        self.dispatcher.configure(conditions)
        sums = running_weights(self.device.chains, conditions, self.neighbours)
        # The greatest 31-bit number r for which r × total >> 31 stays below each sum, or -1.
        self.table[:, self.classes] = ceil_div(sums[: self.table.shape[2]] << 31, sums[-1]).T - 1 & NONE
        self.device.write(self.thresholds, self.table)
