"""A fast path of the heat bath for Potts spins, with the same bits, whose cost does not depend on q.

All sites and bonds must be alike. A state's weight then depends only on how many neighbours have it, and on whether it
is state 0, which feels the field. So a table needs a row only for each way in which sorted neighbours can be equal.
"""

import numpy as np

from spinsweep.gpu.buffers import round_up
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.alike_sites import all_sites_alike, running_weights, table_dispatcher
from spinsweep.sampling.device.state import NONE, DeviceState
from spinsweep.sampling.numerics import Conditions

MAX_DEGREE = 8  # so that a class fits a byte
MOST_WEIGHTS = 1 << 23  # that the host works out for a table


def applies(chains: Chains) -> bool:
    if chains.model.kind != "potts" or not all_sites_alike(chains, MAX_DEGREE):
        return False
    return chains.temperatures * len(chains.kind.values) << chains.model.geometry.max_degree <= MOST_WEIGHTS


class SortingSweeper:
    """Bit k of a class says that the k-th of the sorted neighbours is above the one before it, or above state 0."""

    def __init__(self, device: DeviceState) -> None:
        self.device, degree = device, device.layout.geometry.max_degree
        states = np.cumsum(2 * np.arange(2**degree) >> np.arange(degree + 1)[:, None] & 1, axis=0)
        self.classes = np.flatnonzero(states[-1] < len(device.kind.values))
        self.states = states[:, self.classes]  # state 0, and then the lowest neighbours that each class can have
        self.table = np.zeros((device.chains.temperatures, 2**degree, round_up(degree + 4, 4)), np.uint32)
        self.buffer = device.buffer(self.table.nbytes)
        self.dispatcher = table_dispatcher(device, "heat_bath_potts", 2**degree, self.buffer)
        self.sweep = self.dispatcher.sweep

    def configure(self, conditions: Conditions) -> None:
        self.dispatcher.configure(conditions)
        sums = running_weights(self.device.chains, conditions, self.states[1:])
        # The weight of a state that no neighbour has. Where there is none, any will do.
        plain = sums[-1] - sums[-2]
        offsets = sums[self.states, np.arange(len(self.classes))] - self.states[..., None] * plain
        columns = np.stack([sums[-1], plain, NONE // np.maximum(plain, 1), *offsets])
        self.table[:, self.classes, : len(columns)] = columns.T & NONE
        self.device.write(self.buffer, self.table)
