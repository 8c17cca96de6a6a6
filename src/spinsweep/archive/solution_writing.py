"""Writes the archive of a search for ground states: an ordinary one at temperature 0, with no chains in it."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spinsweep.archive.draft import Draft
from spinsweep.archive.grid import to_grid
from spinsweep.archive.hdf import creating, put_json
from spinsweep.archive.labels import put_units, variable_units
from spinsweep.archive.points import StoredPoint
from spinsweep.archive.provenance import provenance
from spinsweep.archive.variables import put_variables
from spinsweep.archive.workspace import Workspace
from spinsweep.model.geometry.graph import ARRAY_AXES
from spinsweep.sampling.numerics.disorder import draw_sample
from spinsweep.solving.driver import Solved
from spinsweep.solving.problem import Solution, Spins
from spinsweep.study import Plan, Point
from spinsweep.study.solve_points import sample_count

NO_TRANSITION = "A search for ground states has no temperatures, so it can show no transition."
CUT_SHORT = "the search was cut short, and this is the best so far; --overwrite searches again"


def write_solutions(plan: Plan, solved: Solved, workspace: Workspace, stretch: dict[str, Any]) -> Path:
    """`stretch` says where and when the search ran, as a checkpoint's history does."""
    study, stored, values = plan.study, [], []
    with creating(workspace.output, "archive", workspace.unfinished_archive) as file:
        points = file.create_group("points")
        for point, solutions in _by_point(plan, solved.solutions):
            stored.append(_stored_point(point, [CUT_SHORT] if solved.is_cut_short else []))
            values.append(_point_values(point, solutions) | {"converged": np.array([not solved.is_cut_short])})
            points.defer_group(str(point.index), partial(_put_point, point, stored[-1], solutions))
        grid = to_grid(stored, values)
        observables = list(dict.fromkeys(name for arrays in values for name in arrays))
        put_variables(summary := file.create_group("summary"), grid)
        summary.attrs["coordinates"] = "beta"
        put_json(summary, "observables", observables)
        put_units(summary, variable_units(observables, grid, stored[0].units))
        if graph := study.load_graph():
            variables = {name: (ARRAY_AXES[name], array) for name, array in graph.to_arrays().items()}
            put_variables(file.create_group("graph"), variables)
        file.attrs.update(name=study.name, study_identity=study.identity, sampler_version=stretch["sampler_version"])
        file.attrs["state_digest"] = state_digest(solved.solutions)
        put_json(file, "study", study.resolved())
        put_json(file, "provenance", provenance([stretch]))
        put_json(file, "critical", [])
        put_json(file, "critical_notes", [])
        put_json(file, "transitions", _no_transitions(plan.points))
        put_json(file, "solve_rounds", solved.history)
        put_json(points, "points", [point.to_json() for point in stored])
    return workspace.output


def state_digest(solutions: Sequence[Solution]) -> str:
    return hashlib.sha256(b"".join(_spins(solution).tobytes() for solution in solutions)).hexdigest()


def _spins(solution: Solution) -> Spins:
    return np.where(np.fromiter(solution.state.values(), np.int8) > 0, np.int8(1), np.int8(-1))


def _by_point(plan: Plan, solutions: Sequence[Solution]) -> list[tuple[Point, list[Solution]]]:
    each = iter(solutions)
    return [(point, [next(each) for _ in range(sample_count(point))]) for point in plan.points]


def _stored_point(point: Point, warnings: list[str]) -> StoredPoint:
    return StoredPoint(
        index=point.index,
        label=point.label,
        shape=list(point.shape),
        sites=point.model.sites,
        scan=dict(point.scan),
        temperatures=list(point.temperatures),
        betas=list(point.betas),
        samples=sample_count(point),
        replicas=1,
        glass=False,
        warnings=warnings,
        advice=[""],
        units=asdict(point.model.units) if point.model.units else {},
    )


def _point_values(point: Point, solutions: Sequence[Solution]) -> dict[str, NDArray[Any]]:
    """`energy` is a site's, empty ones included. `hits` and `runs` are of the sample that was found least often."""
    energies = np.array([solution.energy for solution in solutions]) / point.model.sites
    best = min(solutions, key=lambda solution: solution.energy)
    rarest = min(solutions, key=lambda solution: solution.hits)
    values = {
        "energy": energies.mean(),
        "energy_error": energies.std(ddof=1) / math.sqrt(len(energies)) if len(energies) > 1 else math.nan,
        "min_energy": best.energy,
        **({} if best.cut is None else {"max_cut": best.cut}),
        "hits": rarest.hits,
        "runs": rarest.runs,
    }
    return {name: np.array([value], float) for name, value in values.items()}


def _put_point(point: Point, stored: StoredPoint, solutions: Sequence[Solution], group: Draft) -> None:
    group.attrs["L"] = point.label
    put_json(group, "scan", dict(point.scan))
    spins = np.zeros((len(solutions), point.model.sites), np.int8)
    has_vacancies = point.disorder and point.disorder.vacancies
    for sample, solution in enumerate(solutions):
        spins[sample, draw_sample(point, sample).occupied if has_vacancies else slice(None)] = _spins(solution)
    put_variables(group.create_group("lowest"), {"spins": (("sample", "site"), spins)})
    columns = {"min_energy": "energy", "hits": "hits", "runs": "runs"}
    variables: dict[str, Any] = {
        name: (("sample", "temperature"), [[getattr(solution, key)] for solution in solutions])
        for name, key in columns.items()
    }
    put_variables(samples := group.create_group("samples"), {"temperature": (("temperature",), [0.0]), **variables})
    put_units(samples, variable_units(variables, ["temperature"], stored.units))


def _no_transitions(points: Sequence[Point]) -> list[dict[str, Any]]:
    numbers = ["value", "value_error", "statistical_error", "size_error"]
    numbers += [name + end for name in ("nu", "beta_over_nu", "gamma_over_nu", "latent_heat") for end in ("", "_error")]
    entry = {"kind": "undecided", "reason": NO_TRANSITION, "along": "temperature", **dict.fromkeys(numbers)}
    return [entry | {"scan": scan} for scan in {repr(point.scan): point.scan for point in points}.values()]
