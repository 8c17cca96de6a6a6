"""Merges a workspace into the archive, holding one job or one point in memory at a time."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spinsweep.analysis.units import UnitNames, unit_of
from spinsweep.archive import parts
from spinsweep.archive.checkpoint import put_job
from spinsweep.archive.draft import Draft
from spinsweep.archive.dynamics import put_dynamics
from spinsweep.archive.grid import further_coordinates, kept_coordinates, to_grid
from spinsweep.archive.hdf import creating, put_json
from spinsweep.archive.labels import put_units, variable_units
from spinsweep.archive.measurements import put_measurements
from spinsweep.archive.points import StoredPoint
from spinsweep.archive.provenance import provenance
from spinsweep.archive.variables import put_variables
from spinsweep.archive.workspace import Workspace
from spinsweep.model.geometry.graph import ARRAY_AXES, Graph
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.hamiltonian import colours_to_store
from spinsweep.model.material import ARRAY_AXES as MATERIAL_AXES
from spinsweep.study.plan import Job, Plan
from spinsweep.study.points import Point
from spinsweep.study.schema import Study


class Findings(NamedTuple):
    transitions: Sequence[dict[str, Any]]
    critical: Sequence[dict[str, Any]]
    notes: Sequence[str]


def write_archive(plan: Plan, workspace: Workspace, findings: Findings) -> Path:
    study = plan.study
    points, values, state_digest = [], [], hashlib.sha256()
    history: list[dict[str, Any]] = []
    with creating(workspace.output, "archive", workspace.unfinished_archive) as file:
        for point in plan.points:
            stored, point_values, _ = parts.read_summary(workspace, point)
            points.append(stored)
            values.append(point_values)
            file.create_group("points").defer_group(str(point.index), partial(_put_point, plan, point, workspace))
            for job in plan.jobs_of(point):
                state_digest.update(np.ascontiguousarray(workspace.record(job)["state"]).data)
                history += workspace.history(job)
        put_results(file, study, points, values, findings)
        if not study.lattice and isinstance(graph := plan.points[0].model.geometry, Graph):
            variables = {name: (ARRAY_AXES[name], array) for name, array in graph.to_arrays().items()}
            put_variables(file.create_group("graph"), variables)
        file.attrs["sampler_version"] = max(stretch["sampler_version"] for stretch in history)
        file.attrs["state_digest"] = state_digest.hexdigest()
        put_json(file, "provenance", provenance(history))
    return workspace.output


def put_results(
    file: Draft, study: Study, points: Sequence[StoredPoint], values: Sequence[parts.Arrays], findings: Findings
) -> None:
    """The study, the summary of its points, and what was found."""
    grid = to_grid(points, values)
    put_variables(summary := file.create_group("summary"), grid)
    summary.attrs["coordinates"] = " ".join(further_coordinates(points))
    observables = list(dict.fromkeys(name for arrays in values for name in arrays))
    put_json(summary, "observables", observables)
    put_units(summary, variable_units(observables, grid, points[0].units))
    if study.material:
        arrays = study.material.to_arrays()
        put_variables(file.create_group("material"), {name: (MATERIAL_AXES[name], arrays[name]) for name in arrays})
    file.attrs.update(name=study.name, study_identity=study.identity)
    put_json(file, "study", study.resolved())
    put_json(file, "transitions", list(findings.transitions))
    put_json(file, "critical", list(findings.critical))
    put_json(file, "critical_notes", list(findings.notes))
    put_json(file.create_group("points"), "points", [point.to_json() for point in points])


def _put_job(job: Job, units: UnitNames, workspace: Workspace, group: Draft) -> None:
    put_job(group, job, workspace.finished(job))
    put_units(group, {"lowest_energies": unit_of("temperature", units)})


def _put_point(plan: Plan, point: Point, workspace: Workspace, group: Draft) -> None:
    stored, _, sample_values = parts.read_summary(workspace, point)
    for job in (jobs := plan.jobs_of(point)):
        group.create_group("jobs").defer_group(str(job.index), partial(_put_job, job, stored.units, workspace))
    put_dynamics(group, jobs, workspace)
    group.attrs["L"] = point.label
    put_json(group, "scan", dict(point.scan))
    temperature = kept_coordinates(stored)
    if not point.protocol:
        data = parts.read_measurements(workspace, point)
        put_measurements(group.create_group("measurements"), data, point.temperatures)
    if sample_values:
        variables = {name: (("sample", "temperature"), array) for name, array in sample_values.items()}
        put_variables(samples := group.create_group("samples"), {**temperature, **variables})
        put_units(samples, variable_units(variables, temperature, stored.units))
    if not isinstance(lattice := point.model.geometry, Lattice):
        return
    geometry: dict[str, Any] = {
        "cells": (("axis",), lattice.shape),
        "periodic": (("axis",), lattice.periodic),
        "vectors": (("axis", "cartesian"), lattice.vectors),
        "reciprocal": (("axis", "cartesian"), lattice.reciprocal),
        "basis": (("sublattice", "axis"), np.array(lattice.cell.basis, float)),
    }
    if lattice.cell.embedding:
        vectors, positions = lattice.cell.cartesian
        heights = positions - positions @ np.linalg.pinv(vectors) @ vectors
        geometry["heights"] = (("sublattice", "space"), heights / lattice.cell.neighbour_distance)
    if (colours := colours_to_store(lattice)) is not None:
        geometry["colours"] = (("site",), colours)
    put_variables(group.create_group("lattice"), geometry)
    if (spectra := parts.read_spectra(workspace, point)) is not None:
        dimensions = (stored.axis, "sublattice_a", "sublattice_b", *(f"k{a + 1}" for a in range(lattice.dimension)))
        pairs = {"structure_factor": (dimensions, spectra / lattice.sites)}
        put_variables(fourier := group.create_group("fourier"), {**temperature, **pairs})
        put_units(fourier, variable_units(pairs, temperature, stored.units))
