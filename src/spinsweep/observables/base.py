"""What a family of observables states: the sums to measure, their moments, and what is estimated from those."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model import Disorder, Model, Sample
from spinsweep.observables.sums import Amplitudes, Moment, Sum, Wave

Wavevector = tuple[float, ...]
Modes = tuple[tuple[Wavevector, Amplitudes], ...]  # as `model.modes.Mode`, in plain tuples
Order = str | tuple[Wavevector, ...] | Modes


class System(NamedTuple):
    model: Model
    disorder: Disorder | None
    replicas: int
    order: Order | None  # None measures the energy alone
    is_torus: bool  # all bonds and sites are alike, and may be too many to list
    has_charge: bool = False  # the topological charge is measured


class Snapshot(NamedTuple):
    """Arrays are (site or bond, chain)."""

    spins: Array
    vectors: Floats  # zero on empty sites
    couplings: Floats
    partners: Integers  # the chain with which each one's overlap is taken
    occupied: Array


class Averages(NamedTuple):
    """Moments per site, each with a last axis of temperatures."""

    moments: Mapping[str, Floats]
    betas: Floats
    sites: int
    squares: Mapping[str, Floats] = {}  # better estimates of ⟨x⟩² than the square of the mean
    wave_step: float | None = None  # |b|/π sin(π/L), of the axes along which the shifted waves lie
    volume: float | None = None
    site_moments: tuple[float, ...] = ()  # of the basis, in Bohr magnetons


@dataclass(frozen=True)
class Observable:
    name: str
    title: str
    symbol: str
    place: int  # among a report's plots
    moment: str  # it applies wherever this one is measured
    estimate: Callable[[Averages], Floats] | None = None  # by default, that moment itself
    unit: str = ""  # "energy", "1/energy", "k_B" or "μ_B"; results are converted and labelled by it
    by_sample: bool = True  # it is formed within each disorder sample, not from the moments of all
    is_variance: bool = False
    kinds: tuple[str, ...] = ()  # if only some have it
    needs_torus: bool = False
    needs_disorder: bool = False

    def value(self, averages: Averages) -> Floats:
        return self.estimate(averages) if self.estimate else np.asarray(averages.moments[self.moment])


class Family:
    """`declare` fills `sums` where the family applies, and says how they are made: as `waves`, or as `rows`."""

    name: str
    moments: tuple[Moment, ...]
    observables: tuple[Observable, ...]
    variants = 1  # the shader runs once for each, and makes an equal share of the rows

    def __init__(self, system: System) -> None:
        self.system, self.model = system, system.model
        self.sums: dict[str, Sum] = {}  # the same for every sample, so that all jobs of a point share their units
        self.waves: list[Wave] = []  # weighted sums over sites, which the engines know how to make
        self.rows: list[str] = []  # the sum of each reading that `read` and the shader make, over the items
        self.declare()

    def declare(self) -> None: ...

    @property
    def items(self) -> int:
        """How many the shader's `add_item` sums over. By default none: it has `add_bond` instead."""
        return 0

    def read(self, snapshot: Snapshot) -> Floats:
        """(row, chain), in quanta."""
        raise NotImplementedError

    def tables(self, sample: Sample) -> dict[str, Array]:
        """The shader's buffers, by name, in the types that it reads. With `add_bond`, their last axis is the bonds."""
        return {}


def response(name: str, title: str, symbol: str, place: int, moment: str, power: int, unit: str) -> Observable:
    """β^power × N × the variance of a moment."""

    def estimate(of: Averages) -> Floats:
        square = of.squares[moment] if moment in of.squares else of.moments[moment] ** 2
        return of.betas**power * of.sites * (of.moments[f"{moment}2"] - square)

    return Observable(name, title, symbol, place, moment, estimate, unit, is_variance=True)
