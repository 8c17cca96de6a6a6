"""Ising chains whose couplings and fields have been assigned, as in training a Boltzmann machine."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from spinsweep.model import Sample
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.numerics import Layout
from spinsweep.sampling.numerics.dense import DenseCouplings, survive_rounding


@dataclass(frozen=True, kw_only=True)
class Reweighed(Chains):
    """They keep the sites, bonds and random streams of `origin`, and take kernels for any real weights."""

    origin: Chains
    given: Sample

    def draw(self, samples: range) -> Sample:
        return self.given

    @cached_property
    def field_classes(self) -> None:
        return None

    @cached_property
    def few_weights(self) -> None:
        return None

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.model.geometry, False) if self.origin.folded else self.origin.layout

    @cached_property
    def is_dense(self) -> bool:
        return self.origin.is_dense and survive_rounding(self.model.geometry.bonds, self.given.couplings[0])

    @cached_property
    def _source(self) -> str:
        return self.origin._source


def reweighed(chains: Chains, **strengths: Any) -> Reweighed:
    """With other (1, item) strengths for the terms of these names."""
    sample = Sample({**chains.sample.drawn, **strengths}, chains.sample.occupied)
    values: dict[str, Any] = {each.name: getattr(chains, each.name) for each in fields(Chains)}
    values.update(disorder=None, folded=False)
    new = Reweighed(**values, origin=chains.origin if isinstance(chains, Reweighed) else chains, given=sample)
    if not chains.folded:
        vars(new)["layout"] = chains.layout
    if sample.couplings is chains.sample.couplings:
        vars(new).update({name: vars(chains)[name] for name in ("is_dense", "dense") if name in vars(chains)})
    elif chains.is_dense and new.is_dense:  # once wide, they stay so, and keep their shaders
        vars(new)["dense"] = DenseCouplings(chains.model, sample.couplings, chains.dense.is_narrow)
    return new


def share_kernels(old: Chains, new: Reweighed) -> bool:
    """Whether the sweeper of the old chains can take the new weights."""
    if old.disorder or old.is_dense != new.is_dense:
        return False
    return old.dense.is_narrow == new.dense.is_narrow if old.is_dense else not (old.field_classes or old.few_weights)
