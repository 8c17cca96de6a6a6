"""Sweeps of two-state spins in NumPy: the statement that the packed shaders are tested against."""

from types import ModuleType

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.gpu.philox import philox
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.host.colours import Colour, colours_of
from spinsweep.sampling.host.lanes import Lanes
from spinsweep.sampling.numerics import Conditions, Key, RandomStream

SPINS_AT_ONCE = 1 << 19  # small lattices draw many sweeps' numbers in one go
BLOCKS = np.arange(8, dtype=np.uint32)
SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").view(np.uint64)[:, 0]


class MultiSpinSweeper:
    """Each spin has a 40-bit number of its own, which is compared with its class's threshold.

    The counter is (step, word × quads + quad, 0, block), and a block has one word for each slot of the quad.
    Blocks 0 to 7 give each lane the top 8 bits. The few lanes that these leave tied take blocks 8, 9, ...,
    in order of lane, for their low 32 bits.
    """

    def __init__(self, rules: ModuleType, chains: Chains, spins: Array) -> None:
        assert chains.field_classes
        self.rules, self.chains, self.spins, self.classes = rules, chains, spins, chains.field_classes
        self.colours = [(c, Lanes(chains, c.sites), self._link_weights(c)) for c in colours_of(chains)]
        self.middle = sum(
            2 * s.degree // s.stride * place for s, place in zip(self.classes.shells, self.classes.places, strict=True)
        )

    def _link_weights(self, colour: Colour) -> Array:
        """Twice the level is `middle` less Σ weight × neighbour."""
        shell_of = self.chains.model.geometry.bonds.shell[colour.bonds]
        weights = np.sign(self.chains.sample.couplings[:, colour.bonds])
        for shell, place in zip(self.classes.shells, self.classes.places, strict=True):
            weights[:, shell_of == shell.index] *= np.sign(shell.coupling) * (2 // shell.stride) * place
        return colour.by_chain(weights.astype(np.int16))

    def configure(self, conditions: Conditions) -> None:
        self.clamped = conditions.clamped
        table = self.classes.thresholds(conditions, self.rules.chance_down)
        self.row = (self.chains.temperature_of * table.shape[1]).astype(np.intp)
        side = np.tile(2 * np.arange(table.shape[1]) + 1 - table.shape[1], len(table))
        symmetric = self.classes.is_symmetric(conditions)
        self.mirrored = symmetric & (side > 0)
        self.may_tie = (side != 0) | (not symmetric)  # the middle class has one half, which needs no low bits
        self.top, self.low = (table >> 32).astype(np.uint8).ravel(), table.astype(np.uint32).ravel()

    def sweep(self, first: int, count: int) -> None:
        key, spins = self.chains.key(RandomStream.SWEEP, first), self.spins
        at_once = max(1, SPINS_AT_ONCE // (self.chains.layout.slots * self.chains.words * 32))
        for start in range(first, first + count, at_once):
            steps = np.arange(start, min(start + at_once, first + count)).astype(np.uint32)
            tops = [self._top_bytes(lanes, steps, key) for _, lanes, _ in self.colours]
            for k, step in enumerate(steps.tolist()):
                for (colour, lanes, weights), top in zip(self.colours, tops, strict=True):
                    near = spins.take(colour.neighbours, axis=0)
                    # With J = 0 the weights vanish; the halved level is then some level, and all are alike.
                    entry = self.row + ((self.middle - colour.sum_links(weights * near)) >> 1)
                    if self.chains.update == "metropolis":
                        entry += (spins[colour.sites] < 0) * np.int32(self.classes.count)
                    down = self._is_below(lanes, lanes.pick(top[k]), entry, step, key) ^ self.mirrored.take(entry)
                    colour.store(spins, 1 - 2 * down.view(np.int8), self.clamped)

    def _is_below(self, lanes: Lanes, top: Array, entry: Integers, step: int, key: Key) -> Array:
        limit = self.top.take(entry)
        below = top < limit
        tied = np.flatnonzero(top == limit)
        tied = tied[self.may_tie[entry.take(tied)]]
        if len(tied):
            bit = lanes.bit_of(tied)
            order = np.sort(bit)
            rank = order.searchsorted(bit) - order.searchsorted(bit & -32)
            low = philox(step, bit >> 7, 0, 8 + rank, key)[np.arange(len(bit)), bit >> 5 & 3]
            below.put(tied, low < self.low[entry.take(tied)])
        return np.asarray(below)

    def _top_bytes(self, lanes: Lanes, steps: Array, key: Key) -> Array:
        """(step, quad, word, slot in the quad, lane), put together from eight planes of bits."""
        quads = lanes.words * np.uint32(self.chains.layout.quads) + lanes.quads[:, None]
        planes = philox(steps[:, None, None], quads, 0, BLOCKS[:, None, None, None], key)
        spread = SPREAD.take(np.ascontiguousarray(planes).view(np.uint8))
        for plane in range(1, 8):
            spread[0] |= spread[plane] << np.uint64(plane)
        return np.asarray(spread[0].view(np.uint8).reshape(*planes.shape[1:], 32))


class Float32Sweeper:
    """Each spin has 32 random bits of its own, in word lane % 4 of (step, word × slots + slot, 0, block).

    Block lane/8 has their high half and block 4 + lane/8 their low: in the word's upper half if lane % 8 < 4.
    """

    def __init__(self, rules: ModuleType, chains: Chains, spins: Array) -> None:
        self.rules, self.chains, self.spins = rules, chains, spins
        self.colours = [
            (c, Lanes(chains, c.sites), c.by_chain(chains.sample.couplings[:, c.bonds].astype(np.float32)))
            for c in colours_of(chains)
        ]

    def configure(self, conditions: Conditions) -> None:
        self.clamped = conditions.clamped
        self.betas = conditions.betas[self.chains.temperature_of].astype(np.float32)
        fields = self.chains.site_fields(conditions.field).astype(np.float32)
        self.fields = [colour.by_chain(fields[:, colour.sites]) for colour, _, _ in self.colours]

    def sweep(self, first: int, count: int) -> None:
        key, spins, rule = self.chains.key(RandomStream.SWEEP, first), self.spins, self.rules
        for step in np.arange(first, first + count).astype(np.uint32):
            for (colour, lanes, couplings), fields in zip(self.colours, self.fields, strict=True):
                random = philox(
                    step, (lanes.word[::32] * self.chains.layout.slots + lanes.slot)[..., None], 0, BLOCKS, key
                )
                high, low = random[..., :4, :], random[..., 4:, :]
                random = np.stack([high >> 16 << 16 | low >> 16, high << 16 | low & 0xFFFF], axis=-2)
                uniform = random.reshape(len(colour.sites), -1)[:, : self.chains.count] / 2**32
                gap = 2 * self.betas * (fields + colour.sum_links(couplings * spins[colour.neighbours]))
                colour.store(spins, rule.two_state(spins[colour.sites], gap, uniform), self.clamped)
