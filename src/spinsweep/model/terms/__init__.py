"""The terms of H. Each has a file here, and its twin in shaders/sampling/terms."""

from spinsweep.model.cell_hamiltonian import has_tensors
from spinsweep.model.hamiltonian import Model
from spinsweep.model.terms.anisotropy import Anisotropy
from spinsweep.model.terms.base import Term
from spinsweep.model.terms.exchange import Exchange
from spinsweep.model.terms.field import Field
from spinsweep.model.terms.site_anisotropy import SiteAnisotropy, has_site_tensors
from spinsweep.model.terms.tensor_exchange import TensorExchange

TERMS = (Exchange, Field, Anisotropy)
KINDS_THAT_TAKE = {key: kinds for term in (*TERMS, TensorExchange) for key, kinds in term.keys.items()}


def all_terms(model: Model) -> list[Term]:
    """One for each of TERMS, in the form that this model needs, even if its strength is 0."""
    forms: dict[type[Term], type[Term]] = {
        Exchange: TensorExchange if has_tensors(model) else Exchange,
        Anisotropy: SiteAnisotropy if has_site_tensors(model) else Anisotropy,
    }
    return [forms.get(term, term)(model) for term in TERMS]


def terms_of(model: Model) -> list[Term]:
    return [term for term in all_terms(model) if term.is_linear or term.strength]


def further_terms(model: Model) -> list[Term]:
    """Those that only the general kernels handle: all but a plain exchange and a field."""
    return [term for term in terms_of(model) if not term.is_plain]
