"""A model: a kind of spin and its parameters, on a lattice or a graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spinsweep.arrays import Floats
from spinsweep.errors import InputError
from spinsweep.identity import FORMAT_1_KEYS
from spinsweep.model.geometry.conversion import Edges, graph_from_dimod, graph_from_edges, graph_from_networkx
from spinsweep.model.geometry.graph import Graph
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.kinds import SPIN_KINDS
from spinsweep.model.kinds.base import SpinKind

Geometry = Lattice | Graph


def colours_to_store(geometry: Geometry) -> NDArray[Any] | None:
    """Any but a checkerboard, since another release of rustworkx may find another colouring, and so other spins."""
    if isinstance(geometry, Lattice) and geometry.is_checkerboard:
        return None
    return geometry.colours.astype(np.min_scalar_type(int(geometry.colours.max())))


@dataclass(frozen=True)
class Model:
    kind: str
    geometry: Geometry
    coupling: tuple[float, ...] = (1.0,)  # by shell
    field: float = 0.0
    anisotropy: float = 0.0
    q: int | None = None
    further: tuple[tuple[str, Any], ...] = ()  # a study's other keys under `model`, where they are given

    def __post_init__(self) -> None:
        object.__setattr__(self, "coupling", tuple(map(float, self.coupling)))
        shells = len(self.geometry.loop_weights)
        if len(self.coupling) != shells:
            fix = "a graph takes one number" if isinstance(self.geometry, Graph) else f"give {shells}, one a shell"
            raise InputError(f"model.coupling: {list(self.coupling)}; {fix}")
        # A spin's product with itself is 1, unless the spin can be 0.
        if self.kind == "blume_capel" and isinstance(self.geometry, Lattice) and self.loop_energy:
            raise InputError(
                f"lattice.sizes: {list(self.geometry.shape)} is so short that a periodic bond joins a site to itself, "
                "which would shift the anisotropy of blume_capel; lengthen that side, or make its boundary open"
            )

    def value(self, key: str) -> Any:
        """Of any key under `model`; None if it is not given."""
        return getattr(self, key) if key in FORMAT_1_KEYS["model"] else dict(self.further).get(key)

    @cached_property
    def spin(self) -> SpinKind:
        return SPIN_KINDS[self.kind](self.q or 0)

    @property
    def sites(self) -> int:
        return self.geometry.sites

    @property
    def labels(self) -> NDArray[Any]:
        """The node that each site stands for."""
        return self.geometry.labels if isinstance(self.geometry, Graph) else np.arange(self.sites)

    @property
    def couplings(self) -> Floats:
        """J of each bond."""
        bonds = self.geometry.bonds
        return np.asarray(np.array(self.coupling)[bonds.shell] * bonds.weight)

    @property
    def fields(self) -> Floats:
        """h of each site."""
        own = self.geometry.fields
        return np.full(self.sites, float(self.field)) if own is None else own + self.field

    @property
    def loop_energy(self) -> float:
        """The constant energy of the bonds that wrap around onto their own site."""
        return -sum(j * weight for j, weight in zip(self.coupling, self.geometry.loop_weights, strict=True))

    @property
    def offset(self) -> float:
        """The constant part of H."""
        return self.geometry.offset + self.loop_energy


class IsingModel(Model):
    """Ising spins on any graph. Site i of a sampler's spins is the node `labels[i]`."""

    @classmethod
    def from_edges(cls, n: int, edges: Edges, fields: ArrayLike | None = None) -> Self:
        """H = -Σ J s s - Σ h s, with `edges` (i, j, J) among `n` sites from 0 and `fields` h. A repeated pair adds."""
        return cls("ising", graph_from_edges(n, edges, fields))

    @classmethod
    def from_networkx(cls, graph: Any, *, weight: str = "weight", field: str = "field", sign: str = "minus") -> Self:
        """J is `graph`'s edge attribute `weight` (default 1), h its node attribute `field` (default 0).

        `sign="plus"` makes H = +Σ J s s + Σ h s, as for Max-Cut.
        """
        return cls("ising", graph_from_networkx(graph, weight, field, sign))

    @classmethod
    def from_dimod(cls, bqm: Any) -> Self:
        """H equals the energy of `bqm`, offset included. A BINARY variable is x = (1 + s)/2."""
        return cls("ising", graph_from_dimod(bqm))
