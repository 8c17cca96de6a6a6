"""What a measurement reads, in fixed point, and the moments formed from it. Both engines follow this.

A reading is a sum over the sites or bonds of one chain, scaled by a power of two to at most 2^30 in size.
Readings come in groups, such as the components of the order parameter. Integers make every later sum exact,
whatever its order.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.hamiltonian import Model
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.measurement.helicity import levers, twist_bounds
from spinsweep.sampling.numerics.disorder import GAUSSIAN_LIMIT

VALUE_BITS = 30
WEIGHT_BITS = 18  # of a phase factor
TERM_BITS = 23  # of a coupling, which float32 must hold exactly

Order = str | tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Moment:
    """`form` is of the group's readings v: sum is v itself, then root |v|, square |v|² and fourth |v|⁴/2^32."""

    name: str
    group: str
    form: str


MOMENTS = (
    Moment("energy", "energy", "sum"),
    Moment("energy2", "energy", "square"),
    Moment("magnetization", "magnetization", "sum"),
    Moment("magnetization2", "magnetization", "square"),
    Moment("order", "order", "root"),
    Moment("order2", "order", "square"),
    Moment("order4", "order", "fourth"),
    Moment("wave2", "wave", "square"),
    Moment("overlap2", "overlap", "square"),
    Moment("overlap4", "overlap", "fourth"),
    Moment("overlap_wave2", "overlap_wave", "square"),
    Moment("link_overlap", "link", "sum"),
    Moment("twist_cos", "twist_cos", "sum"),
    Moment("twist_sin2", "twist_sin", "square"),
)


@dataclass(frozen=True)
class Group:
    """reading = floor(sum/quantum × 2^bits); dividing the sum by `per` gives the value per site."""

    bits: int
    per: float
    quantum: float = 1.0

    @classmethod
    def up_to(cls, bound: float, per: float, quantum: float = 1.0) -> "Group":
        mantissa, exponent = math.frexp(max(bound / quantum, 1.0))
        return cls(VALUE_BITS - exponent + (mantissa == 0.5), per, quantum)

    @property
    def unit(self) -> float:
        """The value per site of a reading of 1."""
        return math.ldexp(self.quantum / self.per, -self.bits)


@dataclass(frozen=True)
class Wave:
    """One weighted sum over sites: cos or sin of 2π vector·r, with r in cells, times the sublattice's sign."""

    group: str
    vector: tuple[float, ...] = ()
    sine: bool = False
    staggered: bool = False
    axis: int | None = None  # the axis along which it is one step away from the ordering wavevector

    def weights(self, fractional: Floats, signs: Array) -> Integers:
        turns = fractional @ np.array(self.vector) % 1.0 if any(self.vector) else np.zeros(len(fractional))
        phase = (np.sin if self.sine else np.cos)(2 * np.pi * turns) * (signs if self.staggered else 1)
        return np.asarray(np.rint(phase * 2**WEIGHT_BITS), np.int64)


class MeasurementSpec:
    """`order` None reads the energy alone. `model` may differ from the chains' in its field."""

    def __init__(self, chains: Chains, order: Order | None, model: Model | None = None) -> None:
        self.chains = chains
        self.model = model or chains.model
        geometry, sites = self.model.geometry, self.model.sites
        self.lattice = geometry if isinstance(geometry, Lattice) else None
        self.axes = _longest_axes(self.lattice) if self.lattice and order else []
        self.groups = {"energy": self._energy_group(), "magnetization": Group.up_to(sites, sites)}
        self.waves = [Wave("magnetization")]
        self.overlap_waves: list[Wave] = []
        if order is not None:
            self.waves += self._waves("order", "wave", order)
        if order is not None and chains.disorder and chains.replicas > 1:
            self.overlap_waves = self._waves("overlap", "overlap_wave", "uniform")
            self.groups["link"] = Group.up_to(geometry.bond_count, max(1, geometry.bond_count))
        if order is not None:
            self.groups |= {
                name: Group.up_to(*each) for name, each in twist_bounds(self.model, chains.disorder).items()
            }

    def twist_levers(self) -> Floats:
        assert self.lattice
        found = levers(self.lattice, self.lattice.bond_vectors)
        quanta = [self.groups["twist_cos"].quantum] + [self.groups["twist_sin"].quantum] * (len(found) - 1)
        return found / np.array(quanta)[:, None]

    @property
    def moments(self) -> tuple[Moment, ...]:
        return tuple(moment for moment in MOMENTS if moment.group in self.groups)

    @property
    def moment_units(self) -> Floats:
        powers = {"sum": 1, "root": 1, "square": 2, "fourth": 4}
        units = [
            self.groups[m.group].unit ** powers[m.form] * (2**32 if m.form == "fourth" else 1) for m in self.moments
        ]
        return np.array(units)

    @property
    def energy_unit(self) -> float:
        """The total energy of a reading of 1."""
        return self.groups["energy"].unit * self.model.sites

    @cached_property
    def is_exact(self) -> bool:
        """Whether readings give a two-state model's energy without rounding."""
        disorder, model = self.chains.disorder, self.model
        if model.kind != "ising" or (disorder and (disorder.bonds == "gaussian" or disorder.random_field)):
            return False
        step = max(self.energy_unit, self.groups["energy"].quantum)
        if self.chains.layout.torus:  # every sum over its bonds or sites is even
            terms = 2 * np.array([model.coupling[0], model.field])
            return not (terms / step % 1).any() and not (terms / 2 / self.groups["energy"].quantum % 1).any()
        return not (np.concatenate([model.couplings, model.fields]) / step % 1).any()

    def quantised(self, terms: Array | float) -> Integers:
        """Couplings, fields or anisotropies in units of the energy's quantum."""
        return np.asarray(np.rint(np.asarray(terms) / self.groups["energy"].quantum), np.int64)

    def site_weights(self, waves: list[Wave]) -> Integers:
        """(wave, site)"""
        geometry = self.model.geometry
        moving = self.lattice is not None and any(any(wave.vector) for wave in waves)
        fractional = self.lattice.fractional if self.lattice and moving else np.empty((geometry.sites, 0))
        signs = geometry.sublattice_signs if any(wave.staggered for wave in waves) else None
        return np.array([wave.weights(fractional, np.ones(1) if signs is None else signs) for wave in waves])

    def _waves(self, group: str, shifted_group: str, order: Order) -> list[Wave]:
        sites, shape = self.model.sites, self.lattice.shape if self.lattice else ()
        vectors = [(0.0,) * len(shape)] if isinstance(order, str) else list(order)
        self.groups[group] = Group.up_to(sites * math.sqrt(len(vectors)), sites)
        modes: list[tuple[str, tuple[float, ...], int | None]] = [(group, vector, None) for vector in vectors]
        if self.axes:
            pooled = math.sqrt(len(self.axes))
            self.groups[shifted_group] = Group.up_to(sites * math.sqrt(len(vectors)) * pooled, sites * pooled)
        for axis in self.axes:
            for vector in vectors:
                modes.append((shifted_group, tuple(q + (k == axis) / shape[k] for k, q in enumerate(vector)), axis))
        return [
            Wave(name, vector, sine, order == "staggered", axis)
            for name, vector, axis in modes
            for sine in ((False, True) if any(vector) else (False,))
        ]

    def _energy_group(self) -> Group:
        """The bound is the same for every sample, so that all jobs of a point share one unit."""
        model, disorder = self.model, self.chains.disorder
        geometry = model.geometry
        if self.chains.layout.torus:
            bonds, weights, fields = np.abs(model.coupling[:1]), np.ones(1), np.abs([model.field])
        else:
            bonds, weights, fields = np.abs(model.couplings), np.abs(geometry.bonds.weight), np.abs(model.fields)
        if disorder and disorder.bonds == "gaussian":
            bonds = GAUSSIAN_LIMIT * bonds + abs(disorder.mean) * weights
        if disorder:
            fields = fields + GAUSSIAN_LIMIT * disorder.random_field
        largest = max(bonds.max(initial=0), fields.max(), abs(model.anisotropy)) or 1.0
        reference = abs(model.coupling[0]) or largest  # so that multiples of J are exact
        quantum = math.ldexp(reference, math.frexp(largest / reference)[1] - TERM_BITS)
        bound = math.fsum(bonds) * geometry.bond_count / max(1, len(bonds))
        bound += (math.fsum(fields) / len(fields) + abs(model.anisotropy)) * model.sites
        return Group.up_to(bound * (1 + 2.0**-10), model.sites, quantum)


def _longest_axes(lattice: Lattice) -> list[int]:
    """The longest periodic axes; of those, the ones whose reciprocal vector is as long as the first's."""
    longest = max((side for side, wraps in zip(lattice.shape, lattice.periodic, strict=True) if wraps), default=1)
    axes = [k for k, side in enumerate(lattice.shape) if lattice.periodic[k] and side == longest > 1]
    lengths = np.linalg.norm(lattice.reciprocal, axis=1)
    return [k for k in axes if math.isclose(lengths[k], lengths[axes[0]], rel_tol=1e-6)]
