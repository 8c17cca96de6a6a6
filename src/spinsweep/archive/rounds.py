"""What a search keeps of each round: its study, its cost, and the evidence of its points."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py

from spinsweep.analysis.transitions.evidence import Evidence
from spinsweep.analysis.transitions.peaks import TwoPeaks
from spinsweep.archive.checkpoint import stored_colours
from spinsweep.archive.draft import Draft
from spinsweep.archive.hdf import get_json, opening, put_json
from spinsweep.archive.transitions import point_evidence
from spinsweep.archive.variables import get_arrays, put_variables
from spinsweep.arrays import Array
from spinsweep.model.universality import Theory
from spinsweep.study import Plan

if TYPE_CHECKING:
    from spinsweep.archive.reading import Archive

BY_TEMPERATURE = ("betas", "converged", "tau")
PEAK_AXES = {
    "beta": "peak_row",
    "latent_heat": "peak_row",
    "barrier": "peak_row",
    "energies": "cell",
    "density": "cell",
}


@dataclass(frozen=True)
class Run:
    """One point of a round."""

    evidence: Evidence
    sampling: dict[str, Any]
    chains: int
    seconds: float  # of sweeps
    colours: Array | None
    source: tuple[Path, int] | None  # the archive that holds the whole point, and its index there

    @property
    def sweeps(self) -> int:
        return int(self.sampling["warmup"] + self.sampling["sweeps"])


@dataclass(frozen=True)
class Round:
    facts: dict[str, Any]  # as `archive.rounds` has them
    runs: list[Run]

    @property
    def seconds(self) -> float:
        return float(self.facts["seconds"])


def read_round(archive: "Archive", plan: Plan, facts: Mapping[str, Any], theory: Theory, axes: list[int]) -> Round:
    """From the round's own archive."""
    runs = []
    for point in plan.points:
        data, jobs = archive.point_data(point.label, point.scan), plan.jobs_of(point)
        with opening(archive.path, "archive") as file:
            group = file[f"points/{point.index}"]
            seconds = sum(each["seconds"] for job in group["jobs"].values() for each in get_json(job, "history"))
            colours = stored_colours(group)
        evidence, chains = point_evidence(point, data, theory, axes, facts["number"]), sum(job.chains for job in jobs)
        runs.append(Run(evidence, asdict(point.sampling), chains, seconds, colours, (archive.path, point.index)))
    return Round({**facts, "state_digest": archive.state_digest, "provenance": archive.provenance}, runs)


def put_run(group: Draft, run: Run, index: int | None) -> None:
    """`index` is the run's place under /points, if it is kept whole."""
    evidence, peaks = run.evidence, run.evidence.peaks
    variables: dict[str, Any] = {name: (("temperature",), getattr(evidence, name)) for name in BY_TEMPERATURE}
    variables |= {name: (("row", "temperature"), rows) for name, rows in evidence.rows.items()}
    variables |= {f"peak_{name}": ((axis,), getattr(peaks, name)) for name, axis in PEAK_AXES.items() if peaks}
    put_variables(group, variables | ({} if run.colours is None else {"colours": (("site",), run.colours)}))
    arrays = (*BY_TEMPERATURE, "rows", "peaks")
    put_json(group, "evidence", {f.name: getattr(evidence, f.name) for f in fields(evidence) if f.name not in arrays})
    described = {"rows": list(evidence.rows), "peaks_converged": peaks and peaks.converged, "point": index}
    put_json(group, "run", described | {"sampling": run.sampling, "chains": run.chains, "seconds": run.seconds})


def stored_rounds(archive: "Archive") -> list[Round]:
    """Of a finished search."""
    with opening(archive.path, "archive") as file:
        groups = [file[f"rounds/{facts['number']}"] for facts in archive.rounds]
        runs = [[_get_run(group[str(index)], archive.path) for index in range(len(group))] for group in groups]
    return list(map(Round, archive.rounds, runs))


def _get_run(group: h5py.Group, path: Path) -> Run:
    arrays, run = get_arrays(group), get_json(group, "run")
    peaks = None
    if run["peaks_converged"] is not None:
        peaks = TwoPeaks(**{name: arrays[f"peak_{name}"] for name in PEAK_AXES}, converged=run["peaks_converged"])
    given = get_json(group, "evidence") | {name: arrays[name] for name in BY_TEMPERATURE}
    evidence = Evidence(**given, rows={name: arrays[name] for name in run["rows"]}, peaks=peaks)
    source = None if run["point"] is None else (path, run["point"])
    return Run(evidence, run["sampling"], run["chains"], run["seconds"], arrays.get("colours"), source)
