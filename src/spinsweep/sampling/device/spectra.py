"""The structure factor on the device: unpack a batch of chains, transform it, and add |F|² to the mean."""

import math

import numpy as np

from spinsweep.analysis.components import pairs_of
from spinsweep.arrays import Array
from spinsweep.gpu.fft import FFTPlan
from spinsweep.sampling.device.state import DeviceState, groups_for
from spinsweep.sampling.measurement.grid import Grid

BATCH_VALUES = 1 << 24
BATCHES_IN_A_SUBMIT = 8  # all chains' transforms at once could outlast a display driver's patience
BATCH_ITEMS = 1024  # one invocation sums over them


class DeviceSpectra:
    """An item is one component of one ladder. A batch has some items at each of a block of temperatures.

    By component, it has whole ladders.
    """

    def __init__(self, device: DeviceState, *, by_component: bool = False) -> None:
        self.device, chains = device, device.chains
        self.grid = grid = Grid(chains)
        self.components = device.kind.components
        self.all_items = chains.ladders * self.components
        pairs, together = (pairs_of(self.components), self.components) if by_component else ([], 1)
        self.shape = grid.shape_with(pairs)[1:]
        item_values, mean_values = grid.basis * math.prod(grid.shape), math.prod(self.shape)
        most = min(BATCH_ITEMS, BATCH_VALUES // item_values)
        self.items = together * _even_share(self.all_items // together, most // together)
        block = _even_share(chains.temperatures, BATCH_VALUES // max(self.items * item_values, mean_values))
        self.block, batch = block, block * self.items * grid.basis

        arrays, waves = device.buffer(4 * batch * math.prod(grid.shape)), device.buffer(8 * batch * grid.modes)
        run = 1 if grid.cells[-1] % 4 else 4
        values = {"axes": tuple(zip(grid.cells, grid.shape, strict=True)), "basis": grid.basis, "run": run}
        self.unpack = device.bind("measure/unpack", values, arrays=arrays)
        self.unpack_groups = groups_for(batch * math.prod(grid.shape) // run)
        self.transform = FFTPlan(device.context, grid.shape, batch, "r2c").bind(arrays, waves)
        self.blocks, power = [], "measure/component_power" if by_component else "measure/power"
        for first in range(0, chains.temperatures, block):
            count = min(block, chains.temperatures - first)
            mean = device.buffer(4 * count * mean_values)
            self.blocks.append((first, count, mean, device.bind(power, {"pairs": pairs}, waves=waves, mean=mean)))

    def add(self, taken: int) -> None:
        stream, grid, batches = self.device.stream, self.grid, 0
        for first, count, _, power in self.blocks:
            for item in range(0, self.all_items, self.items):
                held = min(self.items, self.all_items - item)
                share = int(np.float32(held / (taken * self.all_items + item + held)).view(np.uint32))
                stream.dispatch(self.unpack, self.unpack_groups, (first, self.block, item, self.items))
                self.transform.encode(stream)
                params = (count, self.items, held, grid.basis, grid.modes, self.components, share)
                stream.dispatch(power, groups_for(count * math.prod(grid.mean_shape[1:])), params)
                if (batches := batches + 1) % BATCHES_IN_A_SUBMIT == 0:
                    stream.cut()

    def clear(self) -> None:
        for _, _, mean, _ in self.blocks:
            self.device.stream.clear(mean)

    def read(self) -> Array:
        return np.concatenate([self.device.read(mean, np.float32, (n, *self.shape)) for _, n, mean, _ in self.blocks])

    def write(self, mean: Array) -> None:
        for first, count, buffer, _ in self.blocks:
            self.device.write(buffer, mean[first : first + count])


def _even_share(total: int, most: int) -> int:
    """The size of equal parts of `total` that are no larger than `most`, or 1."""
    return math.ceil(total / math.ceil(total / max(1, most)))
