"""Cuts the sites into tiles whose clusters a workgroup can label in its own memory. No result depends on them."""

import math

import numpy as np

from spinsweep.arrays import Integers, ceil_div
from spinsweep.gpu import Context
from spinsweep.model import Geometry, Lattice
from spinsweep.sampling.device.sparse_neighbours import ranks
from spinsweep.sampling.device.state import NONE
from spinsweep.sampling.numerics import Layout

TILE_SIZES = (32, 512)  # the least and the most
# Tiles of unit vectors also store their spins, which takes rows of whole cache lines, and they do better a bit smaller.
VECTOR_ROW, MOST_VECTORS = 32, 448
MOST_ON_A_PROCESSOR = 64  # llvmpipe is 40 times slower with twice as many
NODE_BYTES, OTHER_BYTES = 32, 192  # of workgroup memory, beside the queue
QUEUED_FOR_A_NODE = 2
AT_A_BORDER = 1 << 31
BONDS_FOR_A_NODE = 16  # in a tile; any more go with the outer bonds, which keeps a workgroup's loops short


class Tiles:
    """The tables of shaders/sampling/updates/swendsen_wang/tiles.wgsl and borders.wgsl."""

    def __init__(self, layout: Layout, context: Context, of_vectors: bool = False) -> None:
        geometry, bonds = layout.geometry, layout.geometry.bonds
        room = (context.max_workgroup_bytes - OTHER_BYTES) // (NODE_BYTES + 4 * QUEUED_FOR_A_NODE)
        most = context.max_workgroup_size if context.is_hardware else MOST_ON_A_PROCESSOR
        most = min(room, most, MOST_VECTORS if of_vectors else TILE_SIZES[1])
        tile = _tile_of_site(geometry, most, VECTOR_ROW if of_vectors and context.is_hardware else 0)
        self.size = max(int(np.bincount(tile).max()), TILE_SIZES[0])
        self.queue = QUEUED_FOR_A_NODE * self.size
        self.count = int(tile.max()) + 1
        sites = np.argsort(tile, kind="stable")
        node = np.empty_like(tile)
        node[sites] = ranks(tile[sites])
        self.members = np.full((self.count, self.size, 2), NONE, np.uint32)
        self.members[tile, node] = np.stack([np.arange(geometry.sites), layout.slot_of_site], axis=1)

        inner = np.flatnonzero(tile[bonds.first] == tile[bonds.second])
        inner = inner[np.argsort(tile[bonds.first[inner]], kind="stable")]
        inner = inner[ranks(tile[bonds.first[inner]]) < BONDS_FOR_A_NODE * self.size]
        first, second = bonds.first[inner], bonds.second[inner]
        starts = self.count + np.searchsorted(tile[first], np.arange(self.count + 1))
        nodes = np.minimum(node[first], node[second]) | np.maximum(node[first], node[second]) << 16
        rows = np.hstack([[starts[:-1], starts[1:]], [nodes, inner], np.zeros((2, 2 * self.size), np.int64)])
        self.inner_bonds = np.ascontiguousarray(rows.T, np.uint32)  # the shader loads ahead, into the zeros
        outer = np.delete(np.arange(geometry.bond_count), inner)
        self.outer_bonds = np.stack([bonds.first[outer], bonds.second[outer], outer, outer], axis=1).astype(np.uint32)
        ends = self.outer_bonds[:, :2]
        self.members[tile[ends], node[ends], 1] |= np.uint32(AT_A_BORDER)


def _tile_of_site(geometry: Geometry, size: int, row: int) -> Integers:
    """Boxes of cells on a lattice, since they have the fewest outer bonds, and runs of sites on a graph.

    Along the last axis, up to `row` sites stay together. That is no more than `size`.
    """
    if not isinstance(geometry, Lattice) or geometry.basis_size > size or geometry.sites <= size:
        return np.arange(geometry.sites) // size
    shape, box = geometry.shape, [min(side, size) for side in geometry.shape]
    while math.prod(box) * geometry.basis_size > size:
        # The longest side takes the next length that cuts its axis evenly.
        axis = box.index(max(box if box[-1] > max(1, row // geometry.basis_size) else box[:-1]))
        box[axis] = ceil_div(shape[axis], ceil_div(shape[axis], box[axis] - 1))
    tiles = np.zeros(1, np.int64)
    for cells, side in zip(shape, box, strict=True):
        tiles = np.add.outer(tiles * ceil_div(cells, side), np.arange(cells) // side).ravel()
    return np.repeat(tiles, geometry.basis_size)
