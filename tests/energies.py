"""A model's H in every state of its Ising spins."""

import itertools

import numpy as np


def all_energies(model):
    """The states, shape (state, site), and their energies."""
    spins = np.array(list(itertools.product((-1, 1), repeat=model.sites)))
    bonds = model.geometry.bonds
    return spins, model.offset - (
        spins[:, bonds.first] * spins[:, bonds.second]
    ) @ model.couplings - spins @ model.fields
