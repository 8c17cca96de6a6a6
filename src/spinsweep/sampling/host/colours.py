"""The sites of one colour and their neighbours, for updating them all at once."""

import numpy as np
import scipy  # its parts load on first use

from spinsweep.arrays import Array
from spinsweep.model import Term
from spinsweep.sampling.chains import Chains


class Colour:
    """A link is a bond seen from a site of this colour."""

    def __init__(self, chains: Chains, colour: int) -> None:
        self.chains = chains
        colours = chains.model.geometry.colours
        self.sites = np.flatnonzero(colours == colour)
        site, neighbour, bond = chains.layout.links
        mine = colours[site] == colour
        self.neighbours, self.bonds = neighbour[mine], bond[mine]
        self.backwards = site[mine] != chains.model.geometry.bonds.first[self.bonds]
        self.rows = np.searchsorted(self.sites, site[mine])  # each link's place in `sites`
        links = np.arange(len(self.rows))
        ones = np.ones(len(links), np.int8)
        self._summing = scipy.sparse.csr_array((ones, (self.rows, links)), (len(self.sites), len(links)))

    def by_chain(self, terms: Array) -> Array:
        return by_chain(self.chains, terms)

    def own_part(self, term: Term, strengths: Array) -> tuple[Term, Array]:
        """A term and its (sample, item) strengths, on this colour's links or sites."""
        items, backwards = (self.bonds, self.backwards) if term.on_bonds else (self.sites, False)
        return term.restricted(items, backwards), self.by_chain(strengths[:, items])

    def store(self, spins: Array, values: Array, clamped: Array | None) -> None:
        """Gives this colour's sites their new values, unless they are clamped."""
        free = slice(None) if clamped is None else ~clamped[self.sites]
        spins[self.sites[free]] = values[free]

    def sum_links(self, values: Array) -> Array:
        """From (link, ...) to (site, ...)."""
        flat = values.reshape(len(values), int(np.prod(values.shape[1:])))
        return np.asarray(self._summing @ flat).reshape(len(self.sites), *values.shape[1:])


def colours_of(chains: Chains) -> list[Colour]:
    return [Colour(chains, colour) for colour in range(chains.layout.colours)]


def by_chain(chains: Chains, terms: Array) -> Array:
    """From (sample, item) to (item, chain), or to (item, 1) with one sample."""
    return np.ascontiguousarray((terms if len(terms) == 1 else terms[chains.sample_of]).T)
