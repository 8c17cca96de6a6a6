"""The local fields of a dense graph on the device, and its couplings, as shaders/sampling/dense/fields.wgsl has them.

The sites are cut into tiles that fit a team's registers, and the chains into pieces whose buffers fit a binding.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from spinsweep.arrays import Array, ceil_div
from spinsweep.errors import InputError
from spinsweep.gpu import Bound, Buffer, Context
from spinsweep.gpu.buffers import round_up
from spinsweep.gpu.streams import Work
from spinsweep.sampling.device.dispatchers import LOOP_LIMIT
from spinsweep.sampling.device.state import DeviceState

TILE_BLOCKS = 64  # a lane has a site in each, and so as many registers, or half as many narrow ones
LOOPS_FOR_A_BLOCK = 4  # beside one for each flip
SITE = np.dtype([("total", "<i4"), ("whole", "<i4"), ("rest", "<f4")])


@cache
def team_size(context: Context) -> int:
    """The invocations that sweep one chain: a subgroup where there are any, up to 32. The shaders are right for any."""
    if "subgroups" not in context.features:
        return 32 if context.is_hardware else 8
    width, stream = context.buffer(4), context.stream()
    stream.dispatch(context.kernel("sampling/dense/width.wgsl").bind(width=width), 1)
    stream.submit()
    return min(32, max(4, int(width.read(np.uint32, 1)[0])))


@dataclass(frozen=True)
class Piece:
    """One tile of some chains. Pieces of the same samples share their rows."""

    tile: int
    chains: range
    samples: range
    shape: Mapping[str, int]  # for the shaders
    rows: Buffer
    held: Buffer
    held_words: int  # for each chain


class LocalFields:
    """A new buffer is zero, which is right for spins that are all up; the shaders catch up with the true ones."""

    def __init__(self, device: DeviceState) -> None:
        self.device, chains, context = device, device.chains, device.context
        self.team, self.is_narrow, sites = team_size(context), chains.dense.is_narrow, chains.model.sites
        # Smaller tiles where one sample's couplings to a whole one would pass the binding.
        tile_bytes = sites * TILE_BLOCKS * self.team * (0.5 if self.is_narrow else 4)
        self.tile_blocks = TILE_BLOCKS if tile_bytes <= context.max_binding_bytes else TILE_BLOCKS // 2
        self.tiles = ceil_div(sites, self.tile_blocks * self.team)
        catching_up = sites + 2 * ceil_div(sites, self.team)
        sweeping = min(self.tile_blocks, ceil_div(sites, self.team)) * (self.team + LOOPS_FOR_A_BLOCK)
        self.most_sweeps = (LOOP_LIMIT - (0 if context.is_hardware else catching_up)) // sweeping
        if self.most_sweeps < 1:
            raise InputError(
                f"a dense graph of {sites:,} sites is more than {context.name} can loop over; "
                "use a GPU, or --device numpy"
            )
        self.table = np.zeros((len(chains.dense.matrix), sites), SITE)
        self.sites = device.buffer(self.table.nbytes)
        self.pieces = [piece for tile in range(self.tiles) for piece in self._pieces(tile)]
        self._write_couplings()
        device.write(self.sites, self.table)  # energies may be read with no sweeper to set the biases

    def _pieces(self, tile: int) -> Iterator[Piece]:
        device, chains, sites = self.device, self.device.chains, self.device.chains.model.sites
        blocks = min(self.tile_blocks, round_up(ceil_div(sites, self.team) - tile * self.tile_blocks, 4))
        registers, loads = (blocks // 2, ceil_div(blocks, 32)) if self.is_narrow else (blocks, blocks // 4)
        shape = {"blocks": blocks, "registers": registers, "loads": loads, "tile_words": self.tile_blocks // 32}
        sample_bytes = 16 * sites * loads * self.team
        held_words = (registers + 1 + ceil_div(sites, 32 * self.team)) * self.team
        room, each = device.context.max_binding_bytes, chains.replicas * chains.temperatures
        for samples in _cut(range(len(self.table)), room // sample_bytes):
            rows = device.buffer(len(samples) * sample_bytes)
            for some in _cut(range(samples.start * each, samples.stop * each), room // (4 * held_words)):
                yield Piece(tile, some, samples, shape, rows, device.buffer(4 * held_words * len(some)), held_words)

    def _write_couplings(self) -> None:
        matrix, width = self.device.chains.dense.matrix, self.tile_blocks * self.team
        self.table["total"] = matrix.sum(axis=-1)
        for piece in {id(piece.rows): piece for piece in self.pieces}.values():
            columns = matrix[piece.samples.start : piece.samples.stop, :, piece.tile * width : (piece.tile + 1) * width]
            self.device.write(piece.rows, pack_rows(columns, self.team, piece.shape["loads"], self.is_narrow))

    def reweigh(self) -> None:
        """Takes the chains' new couplings, which are narrow if the old were. `set_biases` must follow."""
        self._write_couplings()
        for piece in self.pieces:
            self.device.stream.clear(piece.held)

    def set_biases(self, whole: Array, rest: Array) -> None:
        self.table["whole"], self.table["rest"] = whole, rest
        self.device.write(self.sites, self.table)

    def bind(self, name: str, values: Mapping[str, object], **buffers: Buffer) -> list[Bound]:
        """A shader of sampling/dense, for each piece."""
        values = {**values, "team": self.team, "narrow": self.is_narrow}
        return [
            self.device.bind(
                f"dense/{name}", {**values, **p.shape}, sites=self.sites, rows=p.rows, held=p.held, **buffers
            )
            for p in self.pieces
        ]

    def work(self, kernels: Sequence[Bound], params: Sequence[int]) -> list[Work]:
        """Tile after tile."""
        return [
            (kernel, len(p.chains), (p.chains.start, len(p.chains), p.samples.start, p.tile, self.tiles, *params))
            for kernel, p in zip(kernels, self.pieces, strict=True)
        ]

    def dispatch(self, kernels: Sequence[Bound], params: Sequence[int]) -> None:
        self.device.stream.dispatch_all(self.work(kernels, params))


def local_fields(device: DeviceState) -> LocalFields:
    """The one set of a device's chains."""
    if "local_fields" not in device.shared:
        device.shared["local_fields"] = LocalFields(device)
    fields: LocalFields = device.shared["local_fields"]
    return fields


def pack_rows(columns: Array, team: int, loads: int, is_narrow: bool) -> Array:
    """From (..., site in the tile) to (..., load, lane, 4) words, so that a team's loads lie side by side.

    Wide, a word is one block's coupling. Narrow, it has those of 8 blocks: the even ones in its low half.
    """
    padded = np.zeros((*columns.shape[:-1], loads * (32 if is_narrow else 4) * team), columns.dtype)
    padded[..., : columns.shape[-1]] = columns
    if is_narrow:
        nibbles = (padded + 8).view(np.uint8).reshape(-1, 4, 2, team)
        halves = sum(nibbles[:, k].astype(np.uint32) << 4 * k for k in range(4))
        assert isinstance(halves, np.ndarray)
        padded = halves[:, 0] | halves[:, 1] << 16
    return np.ascontiguousarray(padded.reshape(-1, 4, team).swapaxes(1, 2))


def _cut(items: range, most: int) -> list[range]:
    step = max(1, most)
    return [items[start : start + step] for start in range(0, len(items), step)]
