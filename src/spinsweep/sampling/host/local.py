"""Local updates of spins of more than one bit in NumPy."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from spinsweep.arrays import Array, ceil_div
from spinsweep.gpu.philox import philox
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.host.colours import colours_of
from spinsweep.sampling.numerics import BoltzmannWeights, Conditions, Key, RandomStream
from spinsweep.updates.neighbourhood import Neighbourhood

MOST_NUMBERS = 3  # that a rule takes for a unit vector
Rule = Callable[[Neighbourhood, Array, Any], Array]  # from the old spins and their random numbers to the new
Draw = Callable[[Chains, Array, int, Key], Any]


def draw(chains: Chains, slots: Array, step: int, key: Key) -> Array:
    """(slot, chain). A word and slot has a block of four numbers: one for each of its lanes, or all for a vector."""
    random = philox(step, np.arange(chains.words) * chains.layout.slots + slots[:, None], 0, 0, key)
    return random if chains.lanes == 1 else random.reshape(len(slots), -1)[:, : chains.count]


def draw_by_slots(chains: Chains, slots: Array, step: int, key: Key) -> Array:
    """(slot, chain, number). Two chains share a block for their first two numbers, and four one for their third."""
    pairs, fours = (np.arange(ceil_div(chains.count, size)) * chains.layout.slots + slots[:, None] for size in (2, 4))
    first_two = philox(step, pairs, 0, 0, key).reshape(len(slots), -1, 2)
    third = philox(step, fours, 0, 1, key).reshape(len(slots), -1, 1)
    return np.concatenate([first_two[:, : chains.count], third[:, : chains.count]], axis=-1)


def draw_by_quads(chains: Chains, slots: Array, step: int, key: Key) -> Array:
    """(slot, chain, number). Block j of a chain and quad has the j-th number of each of its four unit vectors."""
    quads, own = np.unique(slots // 4, return_inverse=True)
    places = np.arange(chains.words) * chains.layout.quads + quads[:, None]
    return np.asarray(philox(step, places[..., None], 0, np.arange(MOST_NUMBERS), key)[own, :, :, slots % 4])


def draw_attempts(chains: Chains, slots: Array, step: int, key: Key) -> Callable[[int], Array]:
    """(slot, chain, number) for each attempt: a block for every discrete spin."""
    words, lanes = np.divmod(np.arange(chains.count), chains.lanes)
    return lambda attempt: philox(step, words * chains.layout.slots + slots[:, None], lanes, attempt, key)


def _usual_draw(chains: Chains) -> Draw:
    if chains.kind.bits < 32:
        return draw
    return draw_by_quads if chains.vectors_in_quads else draw_by_slots


class LocalSweeper:
    def __init__(
        self,
        chains: Chains,
        spins: Array,
        rule: Rule,
        stream: RandomStream = RandomStream.SWEEP,
        draw: Draw | None = None,
    ) -> None:
        self.chains, self.spins, self.rule, self.stream = chains, spins, rule, stream
        self.colours = colours_of(chains)
        self.draw = draw or _usual_draw(chains)

    def configure(self, conditions: Conditions) -> None:
        self.clamped = conditions.clamped
        rates = BoltzmannWeights(conditions, self.chains.energy_bound)
        terms = [(term, rates.scaled(strengths)) for term, strengths in self.chains.sweep_terms(conditions)]
        bath, self.neighbourhoods = rates.bath(self.chains.temperature_of), []
        for c in self.colours:
            own = [c.own_part(term, strengths) for term, strengths in terms]
            self.neighbourhoods.append(partial(Neighbourhood, self.chains.kind, own, c.rows, c.sum_links, bath))

    def sweep(self, first: int, count: int) -> None:
        key, spins, slots = self.chains.key(self.stream, first), self.spins, self.chains.layout.slot_of_site
        for step in np.arange(first, first + count).astype(np.uint32).tolist():
            for colour, neighbourhood in zip(self.colours, self.neighbourhoods, strict=True):
                random = self.draw(self.chains, slots[colour.sites], step, key)
                new = self.rule(neighbourhood(spins[colour.neighbours]), spins[colour.sites], random)
                colour.store(spins, new, self.clamped)
