"""One file for each kind of spin, named as `model.kind` and ending in `KIND = <its class>`."""

from importlib import import_module

from spinsweep.sampling.chains import Chains
from spinsweep.sampling.kinds.base import Kind


def kind_of(chains: Chains) -> Kind:
    kind: type[Kind] = import_module(f"{__name__}.{chains.model.kind}").KIND
    return kind(chains)
