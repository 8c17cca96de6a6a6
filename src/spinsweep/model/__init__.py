"""Lattices, graphs and their file formats, colouring, disorder and Hamiltonians."""

from spinsweep.model.disorder import GAUSSIAN_LIMIT, Disorder
from spinsweep.model.geometry.colouring import keep_colours
from spinsweep.model.geometry.graph import Graph
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.hamiltonian import Geometry, Model, colours_to_store
from spinsweep.model.kinds import SPIN_KINDS
from spinsweep.model.kinds.base import SpinKind
from spinsweep.model.terms import TERMS, all_terms, further_terms, terms_of
from spinsweep.model.terms.base import Sample, Term

__all__ = [
    "GAUSSIAN_LIMIT",
    "SPIN_KINDS",
    "TERMS",
    "Disorder",
    "Geometry",
    "Graph",
    "Lattice",
    "Model",
    "Sample",
    "SpinKind",
    "Term",
    "all_terms",
    "colours_to_store",
    "further_terms",
    "keep_colours",
    "terms_of",
]
