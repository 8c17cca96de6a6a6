"""Finds each two-state spin's place among packed random bits."""

import numpy as np

from spinsweep.arrays import Array, Integers
from spinsweep.sampling.chains import Chains


class Lanes:
    """The slot, word and lane of (site, chain), for some sites; each broadcasts to that shape."""

    def __init__(self, chains: Chains, sites: Integers) -> None:
        place, chain = chains.layout.slot_of_site[sites][:, None], np.arange(chains.count)
        if chains.folded:
            self.lane, self.slot = np.divmod(place, chains.layout.slots)
            self.word = chain
        else:
            self.slot = place
            self.word, self.lane = np.divmod(chain, 32)
        self._site_bit = (32 * self.slot + (self.lane if chains.folded else 0))[:, 0].astype(np.int64)
        self._chain_bit = 32 * chains.layout.slots * self.word + (0 if chains.folded else self.lane)
        self.folded = chains.folded
        self.count = chains.count
        self.quads = np.unique(self.slot // 4).astype(np.uint32)
        self._place = 4 * self.quads.searchsorted(self.slot // 4) + self.slot % 4  # among the slots of those quads
        self.words = np.arange(chains.words, dtype=np.uint32)

    def bit_of(self, flat: Integers) -> Integers:
        """(word × slots + slot) × 32 + lane, for flat indices into (site, chain)."""
        site, chain = np.divmod(flat, self.count)
        return np.asarray(self._site_bit[site] + self._chain_bit[chain])

    def pick(self, values: Array) -> Array:
        """From (quad, word, slot in the quad, lane) to (site, chain)."""
        by_slot = values.transpose(0, 2, 1, 3).reshape(-1, len(self.words), 32)
        if self.folded:
            return np.asarray(by_slot[self._place, self.word, self.lane])
        return np.asarray(by_slot.reshape(len(by_slot), -1).take(self._place[:, 0], axis=0)[:, : self.count])
