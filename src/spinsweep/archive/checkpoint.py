"""A job's record in a file of its own, with the history of how it came about."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
from numpy.typing import NDArray

from spinsweep.archive.checksums import check_group
from spinsweep.archive.components import get_components, put_components
from spinsweep.archive.draft import Draft
from spinsweep.archive.hdf import creating, get_json, opening, put_json
from spinsweep.archive.variables import array_names, get_array, get_arrays, put_array, put_variables
from spinsweep.errors import ArchiveError
from spinsweep.sampling.record import AXES, is_done

if TYPE_CHECKING:
    from spinsweep.study.plan import Job

KIND = "checkpoint"
FIRST_RELEASE = {"sampler_version": 1, "release": "0.1.0"}  # which left these out of a history
BLOCK = ("first_sample", "samples", "first_replica", "replicas")  # which of its point's chains a job has


@dataclass(frozen=True)
class Checkpoint:
    record: dict[str, NDArray[Any]]
    sweeps_done: int  # warm-up included
    done: bool
    history: tuple[dict[str, Any], ...]  # for each stretch: its device, kernels and release, when, and for how long
    colours: NDArray[Any] | None = None  # with which the sites were swept


def write_checkpoint(path: Path, job: "Job", checkpoint: Checkpoint) -> None:
    with creating(path, KIND) as file:
        _describe(file, job, checkpoint)
        for name, values in checkpoint.record.items():
            put_array(file, name, values)
        if checkpoint.colours is not None:
            put_array(file.create_group("lattice"), "colours", checkpoint.colours)


def read_checkpoint(path: Path, job: "Job", *, verify: bool = True) -> Checkpoint:
    with opening(path, KIND, verify=verify) as file:
        if (checkpoint := get_job(file, job)) is None:
            raise ArchiveError(f"{path} was written for another job.")
        return checkpoint


def put_job(group: Draft, job: "Job", checkpoint: Checkpoint) -> None:
    """A finished job's place in an archive: as its checkpoint, with named dimensions."""
    _describe(group, job, checkpoint)
    record = put_components(group, checkpoint.record)
    put_variables(group, {name: (tuple(AXES[name]), values) for name, values in record.items()})


def get_job(group: h5py.Group, job: "Job") -> Checkpoint | None:
    """What a checkpoint or an archive's group holds, if `job` can carry it on."""
    check_group(group)
    if group.attrs["job_identity"] != job.identity:
        return None
    record = get_arrays(group) | get_components(group)
    history = get_history(group)
    point = group.parent.parent  # in a checkpoint, that is the root itself
    return Checkpoint(record, int(group.attrs["sweeps_done"]), is_done(job, record), history, stored_colours(point))


def get_history(group: h5py.Group) -> tuple[dict[str, Any], ...]:
    return tuple(FIRST_RELEASE | stretch for stretch in get_json(group, "history"))


def stored_colours(point: h5py.Group) -> NDArray[Any] | None:
    for name in ("lattice/colours", "/graph/colours"):
        if name in point:  # get() would give None for a damaged one
            return get_array(point[name])
    return None


def placed(job: "Job", index: int, group: h5py.Group) -> "Job":
    """The job that `group` holds, from any job of the same point."""
    check_group(group)
    block: dict[str, Any] = {name: int(group.attrs[name]) for name in BLOCK}
    return replace(job, index=index, **block)


def _describe(group: Draft, job: "Job", checkpoint: Checkpoint) -> None:
    version = max(stretch["sampler_version"] for stretch in checkpoint.history)
    group.attrs.update(job_identity=job.identity, sampler_version=version, sweeps_done=checkpoint.sweeps_done)
    for name in BLOCK:
        group.attrs[name] = getattr(job, name)
    put_json(group, "history", checkpoint.history)


class StoredJobs:
    """An archive's jobs, found by identity, since a larger study has them at other places."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with opening(path, "archive") as file:
            groups = (group for point in file["points"].values() for group in point["jobs"].values())
            self._places = {group.attrs["job_identity"]: group.name for group in groups}

    def get(self, job: "Job") -> Checkpoint | None:
        if job.identity not in self._places:
            return None
        with opening(self.path, "archive") as file:
            return get_job(file[self._places[job.identity]], job)


class LazyRecord(Mapping[str, NDArray[Any]]):
    """A record whose arrays are read when asked for, so that pooling many jobs holds little in memory."""

    def __init__(self, open_group: Callable[[], AbstractContextManager[h5py.Group]]) -> None:
        self._open_group = open_group
        with open_group() as group:
            self._names = array_names(group)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self:
            raise KeyError(name)
        with self._open_group() as group:
            return get_array(group[name])

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
