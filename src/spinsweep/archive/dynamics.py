"""S(q, ω) in files: the checkpoint of a job of trajectories, and a point's `dynamics` group in the archive."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spinsweep.archive.draft import Draft
from spinsweep.archive.hdf import creating, get_json, opening, put_json
from spinsweep.archive.labels import put_units
from spinsweep.archive.variables import get_array, get_arrays, put_array, put_variables
from spinsweep.archive.workspace import Workspace
from spinsweep.errors import ArchiveError
from spinsweep.model import Lattice
from spinsweep.model.geometry.path import cartesian_wavevectors
from spinsweep.sampling.dynamics.jobs import DynamicsJob, dynamics_jobs
from spinsweep.sampling.dynamics.tally import COMPONENTS
from spinsweep.sampling.record import Record
from spinsweep.study import Job

KIND = "checkpoint"


def checkpoint_path(workspace: Workspace, job: DynamicsJob) -> Path:
    return workspace.folder / f"dynamics-{job.point.index}-{job.index}.h5"


def write_record(path: Path, job: DynamicsJob, record: Record) -> None:
    with creating(path, KIND) as file:
        file.attrs["job_identity"] = job.identity
        for name, values in record.items():
            put_array(file, name, values)


def read_record(path: Path, job: DynamicsJob) -> Record:
    with opening(path, KIND, verify=True) as file:
        if file.attrs["job_identity"] != job.identity:
            raise ArchiveError(f"{path} was written for another job.")
        return get_arrays(file)


def put_dynamics(point_group: Draft, sources: Sequence[Job], workspace: Workspace) -> None:
    """Nothing, for a point without `measure.dynamics`."""
    if not (jobs := dynamics_jobs(sources)):
        return
    point, dynamics, lattice = jobs[0].point, jobs[0].dynamics, jobs[0].point.model.geometry
    assert isinstance(lattice, Lattice)
    records = [read_record(checkpoint_path(workspace, job), job) for job in jobs]
    names = [name for name in COMPONENTS if name != "neutron" or lattice.dimension <= 3]
    mean, error = (np.concatenate([each[name][:, : len(names)] for each in records]) for name in ("mean", "error"))
    dimensions = ("temperature", "component", "q", "energy")
    group = point_group.create_group("dynamics")
    variables = {
        "temperature": (("temperature",), np.array(point.temperatures)),
        "component": (("component",), np.array(names)),
        "energy": (("energy",), dynamics.grid),
        "dynamical_structure_factor": (dimensions, mean),
        "dynamical_structure_factor_error": (dimensions, error),
        "cartesian": (("q", "space"), cartesian_wavevectors(lattice, dynamics.path.steps / lattice.shape)),
    }
    put_variables(group, variables | dynamics.path.to_arrays(lattice.shape))
    group.attrs["trajectories"] = dynamics.samples * dynamics.repeats
    group.attrs["independent"] = dynamics.samples if dynamics.samples > 1 else dynamics.repeats  # behind the errors
    group.attrs["steps"] = max(int(record["steps"]) for record in records)
    put_json(group, "jobs", [job.identity for job in jobs])
    put_json(group, "makers", sorted({str(maker) for record in records for maker in record["makers"]}))
    if units := point.model.units:
        densities = {name: f"1/{units.energy}" for name in variables if name.startswith("dynamical")}
        put_units(group, {"temperature": units.temperature, "energy": units.energy, **densities})


class StoredDynamics:
    """The finished jobs in an archive, found by identity, since a larger study has them at other places."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._places: dict[str, str] = {}
        if path:
            with opening(path, "archive") as file:
                groups = [point["dynamics"] for point in file["points"].values() if "dynamics" in point]
                self._places = {identity: group.name for group in groups for identity in get_json(group, "jobs")}

    def __contains__(self, identity: str) -> bool:
        return identity in self._places

    def record(self, job: DynamicsJob) -> Record:
        assert self._path
        with opening(self._path, "archive") as file:
            group, own = file[self._places[job.identity]], list(job.temperatures)
            mean, error = (get_array(group[f"dynamical_structure_factor{end}"])[own] for end in ("", "_error"))
            makers = np.array(get_json(group, "makers"))
            return {"mean": mean, "error": error, "steps": np.array(group.attrs["steps"]), "makers": makers}
