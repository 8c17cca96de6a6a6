"""Packed Bernoulli draws on the device: bond signs and vacancies."""

import numpy as np

from spinsweep.arrays import Integers
from spinsweep.gpu import Buffer
from spinsweep.gpu.bernoulli import threshold
from spinsweep.sampling.device.state import NONE, DeviceState, groups_for
from spinsweep.sampling.numerics import RandomStream
from spinsweep.sampling.numerics.disorder import disorder_key


def draw_lanes(
    device: DeviceState, stream: RandomStream, chance: float, items: Integers, others: Integers | None = None
) -> Buffer:
    """[word][item]: the lanes whose sample drew this bond or site, or the other one. -1 is never drawn."""
    chains, limit = device.chains, threshold(chance)
    pairs = np.stack([items, np.full_like(items, -1) if others is None else others], axis=-1)
    drawn = device.buffer(4 * chains.words * items.size)
    kernel = device.bind("state/disorder", entries=device.upload(pairs.astype(np.uint32)), drawn=drawn)
    key = disorder_key(chains.seed, chains.model, stream)
    device.stream.dispatch(kernel, groups_for(chains.words * items.size), (*key, limit & NONE, limit >> 32, items.size))
    return drawn
