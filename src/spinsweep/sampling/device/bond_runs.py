"""The bonds in short runs that share their near end, as shaders/sampling/measure/sums.wgsl goes over them."""

import numpy as np

from spinsweep.arrays import Array, ceil_div
from spinsweep.model import Lattice
from spinsweep.sampling.device.sparse_neighbours import ranks
from spinsweep.sampling.device.state import DeviceState

LONGEST = 4
STRETCH = 32


class BondRuns:
    """Neighbouring runs begin at neighbouring slots. Sums are of integers, so no result depends on the runs."""

    def __init__(self, device: DeviceState) -> None:
        layout, geometry = device.layout, device.layout.geometry
        near, far = (layout.slot_of_site[end] for end in (geometry.bonds.first, geometry.bonds.second))
        order = np.argsort(near * layout.colours + geometry.colours[geometry.bonds.second], kind="stable")
        near, far, counts = near[order], far[order], np.bincount(near)
        # A table has a row for each sample, or for the helicity one more than there are axes.
        rows = max(len(device.chains.samples), 1 + (geometry.dimension if isinstance(geometry, Lattice) else 1))
        room = device.context.max_binding_bytes // (4 * rows) - geometry.sites
        sizes = {length: int(ceil_div(counts, length).sum()) for length in range(1, LONGEST + 1)}
        fitting = [length for length, runs in sizes.items() if length == 1 or length * runs <= room]
        self.length = min(fitting, key=lambda length: sizes[length] * (length + 1))
        self.count = sizes[self.length]

        turn, place = np.divmod(ranks(near), self.length)
        starts = np.flatnonzero(place == 0)
        position = np.empty(self.count, np.int64)
        # All colours advance through the lattice together, a stretch of slots at a time.
        within = near[starts] - 4 * np.array(layout.colour_quads)[geometry.colours[geometry.bonds.first[order[starts]]]]
        position[np.lexsort((turn[starts], within // STRETCH))] = np.arange(self.count)
        columns = place * self.count + position[np.cumsum(place == 0) - 1]
        self._column_of_bond = np.empty_like(columns)
        self._column_of_bond[order] = columns
        ends = np.empty((1 + self.length, self.count), np.uint32)
        ends[:, position] = near[starts]
        ends[1:].reshape(-1)[columns] = far
        self.ends = device.upload(ends)

    def arranged(self, table: Array) -> Array:
        """From (..., bond) to (..., column), with zeros where a run is only filled up."""
        result = np.zeros((*table.shape[:-1], self.length * self.count), table.dtype)
        result[..., self._column_of_bond] = table
        return result


def bond_runs(device: DeviceState) -> BondRuns:
    if "runs" not in device.shared:
        device.shared["runs"] = BondRuns(device)
    runs: BondRuns = device.shared["runs"]
    return runs
