"""Packed Bernoulli draws on the device: the random start, bond signs and vacancies."""

import numpy as np

from spinsweep.gpu.bernoulli import threshold
from spinsweep.gpu.buffers import Buffer
from spinsweep.sampling.arrays import Integers
from spinsweep.sampling.device.store import NONE, Store, groups_for
from spinsweep.sampling.samples import disorder_key
from spinsweep.sampling.streams import Stream


def draw_start(store: Store) -> None:
    store.stream.dispatch(store.bind("start"), groups_for(store.state_bytes // 16), store.chains.key(Stream.START))


def draw_lanes(store: Store, stream: Stream, chance: float, items: Integers, others: Integers | None = None) -> Buffer:
    """[word][item]: the lanes whose sample drew this bond or site, or the other one. -1 is never drawn."""
    chains, limit = store.chains, threshold(chance)
    pairs = np.stack([items, np.full_like(items, -1) if others is None else others], axis=-1)
    drawn = store.buffer(4 * chains.words * items.size)
    kernel = store.bind("disorder", entries=store.upload(pairs.astype(np.uint32)), drawn=drawn)
    key = disorder_key(chains.seed, chains.model, stream)
    store.stream.dispatch(kernel, groups_for(chains.words * items.size), (*key, limit & NONE, limit >> 32, items.size))
    return drawn
