"""The terms of H. Each has a file here, and its twin in shaders/sampling/terms."""

from spinsweep.model.hamiltonian import Model
from spinsweep.model.terms.anisotropy import Anisotropy
from spinsweep.model.terms.base import Term
from spinsweep.model.terms.exchange import Exchange
from spinsweep.model.terms.field import Field

TERMS = (Exchange, Field, Anisotropy)


def terms_of(model: Model) -> list[Term]:
    return [term for term in (each(model) for each in TERMS) if term.is_linear or term.strength]


def further_terms(model: Model) -> list[Term]:
    """Those that only the general kernels handle: all but a plain exchange and a plain field."""
    return [term for term in terms_of(model) if not term.is_linear]
