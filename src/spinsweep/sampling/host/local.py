"""Local updates of spins of more than one bit in NumPy."""

from collections.abc import Callable

import numpy as np

from spinsweep.arrays import Array
from spinsweep.gpu.philox import philox
from spinsweep.sampling.chains import Chains, Conditions
from spinsweep.sampling.host.colours import colours_of
from spinsweep.sampling.kinds.base import Kind
from spinsweep.sampling.neighbourhood import Neighbourhood
from spinsweep.sampling.numerics.boltzmann import BoltzmannWeights, energy_bound
from spinsweep.sampling.numerics.random_streams import Key, RandomStream

Rule = Callable[[Neighbourhood, Array, Array], Array]  # from the old spins and their random numbers to the new


def draw(chains: Chains, slots: Array, step: int, key: Key) -> Array:
    """(slot, chain). A word and slot has four numbers: one for each of its lanes, or all for a vector."""
    random = philox(step, np.arange(chains.words) * chains.layout.slots + slots[:, None], 0, 0, key)
    return random if chains.lanes == 1 else random.reshape(len(slots), -1)[:, : chains.count]


class LocalSweeper:
    def __init__(self, kind: Kind, spins: Array, rule: Rule, stream: RandomStream = RandomStream.SWEEP) -> None:
        self.kind, self.chains, self.spins, self.rule, self.stream = kind, kind.chains, spins, rule, stream
        self.colours, self.bound = colours_of(self.chains), energy_bound(self.chains)

    def configure(self, conditions: Conditions) -> None:
        self.rates, terms = BoltzmannWeights(conditions, self.bound), self.chains.terms
        couplings, fields = self.rates.scaled(terms.couplings), self.rates.scaled(terms.fields + conditions.field)
        self.terms = [(c.by_chain(couplings[:, c.bonds]), c.by_chain(fields[:, c.sites])) for c in self.colours]

    def sweep(self, first: int, count: int) -> None:
        key, spins, slots = self.chains.key(self.stream, first), self.spins, self.chains.layout.slot_of_site
        for step in np.arange(first, first + count).astype(np.uint32).tolist():
            for colour, (couplings, fields) in zip(self.colours, self.terms, strict=True):
                near = Neighbourhood(self.kind, colour, self.rates, couplings, fields, spins[colour.neighbours])
                random = draw(self.chains, slots[colour.sites], step, key)
                spins[colour.sites] = self.rule(near, spins[colour.sites], random)
