"""The ways of sampling that a search chooses among, and what is assumed of each until it has been measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from spinsweep.model.universality import Theory
from spinsweep.study import Point
from spinsweep.updates import refuse_update

TURN_COST = 0.7  # of a sweep of over-relaxation, in ordinary sweeps
CELLS_FOR_A_TURN = 4  # with turns in proportion to L, a sweep carries a disturbance across the lattice


@dataclass(frozen=True)
class Method:
    """τ is about `tau` sweeps at L = 16 and grows as L^`z`. For walkers it is a round trip."""

    name: str
    tau: float
    z: float
    warmup: float = 15  # in τ
    length: float = 100


LOCAL = Method("local updates", 60, 2.15)
OVERRELAXED = Method("over-relaxation", 6, 0.5)
CLUSTERS = Method("clusters", 6, 0.45)
TEMPERED = Method("tempering", 300, 3.5, warmup=100)
WALKERS = Method("multicanonical walkers", 1600, 3.3, warmup=2, length=3)


def method_of(sampling: Mapping[str, Any]) -> Method:
    if sampling.get("ensemble") == "multicanonical":
        return WALKERS
    if sampling.get("tempering_every"):
        return TEMPERED
    if sampling.get("update") == "swendsen_wang":
        return CLUSTERS
    return OVERRELAXED if sampling.get("overrelaxation") else LOCAL


def methods_for(point: Point, theory: Theory, *, has_ladder: bool) -> list[Method]:
    """Near a transition that does not jump. The first is tried first."""
    model, disorder = point.model, point.disorder
    if has_ladder and disorder and (theory.is_glass or disorder.random_field or (disorder.vacancies and model.field)):
        return [TEMPERED]
    plain = OVERRELAXED if model.spin.bits == 32 else LOCAL
    # Clusters follow the correlations only where no bond is frustrated, and a field pins them.
    has_clusters = theory.is_unfrustrated and not model.field and not refuse_update(model, disorder, "swendsen_wang")
    return [plain, CLUSTERS] if has_clusters else [plain]


def can_walk(point: Point, *, has_ladder: bool) -> bool:
    return has_ladder and point.model.spin.bits < 32 and point.disorder is None


def settings(method: Method, point: Point, length: float, tau: float) -> dict[str, Any]:
    """The keys of `sampling` that do not depend on the time there is. `length` is in units of the bonds' reach."""
    if method is WALKERS:
        return {"ensemble": "multicanonical", "measure_every": max(5, min(50, round(tau / 100)))}
    sampling: dict[str, Any] = {"start": "both", "measure_every": max(1, round(tau / 2))}
    if method is CLUSTERS:
        return sampling | {"update": "swendsen_wang"}
    if point.model.spin.bits == 32:
        sampling["overrelaxation"] = max(1, min(64, round(length / CELLS_FOR_A_TURN)))
    else:
        sampling["measure_every"] = max(4, sampling["measure_every"])
    if method is TEMPERED:
        sampling |= {"tempering_every": 10, "measure_every": 10 * max(1, round(tau / 40))}
    return sampling


def weight(sampling: Mapping[str, Any], point: Point) -> float:
    """Roughly the cost of one of its sweeps, with its share of the measurements, in plain sweeps."""
    is_packed, method = point.model.spin.bits == 1, method_of(sampling)
    sweep = 1 + TURN_COST * sampling.get("overrelaxation", 0)
    if method is CLUSTERS:
        sweep = 60 if is_packed else 6
    elif method is WALKERS:
        sweep = 60 if is_packed else 3
    return float(sweep + 2 / (sampling.get("tempering_every") or sampling["measure_every"]))
