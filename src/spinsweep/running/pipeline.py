"""The steps that turn a study into an archive, as plain functions, and their order."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from spinsweep.analysis.data import PointData
from spinsweep.analysis.summary import summarise
from spinsweep.archive import parts, superseded, writing
from spinsweep.archive.points import gather_warnings
from spinsweep.archive.transitions import judge_points
from spinsweep.archive.workspace import Workspace, hold_workspace
from spinsweep.arrays import Floats
from spinsweep.model import Graph
from spinsweep.running.begun import as_begun
from spinsweep.running.comparing import compare_sizes
from spinsweep.running.dynamics import check_dynamics_fit, dynamics, precess_all, unfinished_dynamics
from spinsweep.running.executor import Run
from spinsweep.running.missed_order import missed_order
from spinsweep.running.options import Observer, Options
from spinsweep.running.preflight import check_extension, holds_study, is_up_to_date, output_path
from spinsweep.sampling.dynamics.jobs import DynamicsJob
from spinsweep.sampling.measurement.pooling import pool, pool_spectra, target_missed
from spinsweep.sampling.protocol.pooling import pool_kept_spectra, pool_steps
from spinsweep.sampling.together import group_for_device
from spinsweep.study import Job, Plan, Point, Study, make_plan
from spinsweep.study.description import describe
from spinsweep.study.theory import is_glass

POINTS_IN_A_STEP = 256


def build(study: Study) -> Plan:
    """Builds each point's model, and cuts its chains into jobs."""
    return make_plan(study)


def sweep(jobs: Sequence[Job], run: Run) -> None:
    """Carries a job, or a batch of small ones, from any checkpoints to the end, on the device that the run owns."""
    run.sweep(jobs)


def reduce(points: Sequence[Sequence[Job]], workspace: Workspace) -> None:
    """Pools each point's jobs, and estimates its observables."""
    for jobs in points:
        _reduce(jobs, workspace)


def _reduce(jobs: Sequence[Job], workspace: Workspace) -> None:
    point, records = jobs[0].point, [workspace.record(job) for job in jobs]
    if point.protocol:
        parts.write_steps(workspace, point, pool_steps(jobs, records), glass=is_glass(point))
        return
    data = pool(jobs, records)
    summary = summarise(data)
    values, warnings = summary.values | _max_cut(point, data), [*point.warnings, *summary.warnings]
    warnings += missed_order(point, pool_spectra(jobs, records), values["m2"])
    if any(map(target_missed, jobs, records)):
        warnings.append(
            f"sampling.target_error was not reached within the cap of {point.sampling.sweeps} sweeps; "
            "raise sampling.sweeps and carry on with --extend"
        )
    summary = replace(summary, values=values, warnings=warnings)
    parts.write_reduced(workspace, point, data, summary, glass=is_glass(point))


def _max_cut(point: Point, data: PointData) -> dict[str, Floats]:
    """(Σw - H/J)/2, wherever H is still the Max-Cut problem's own, times J."""
    model, coupling = point.model, point.model.coupling[0]
    weight = model.geometry.total_weight if isinstance(model.geometry, Graph) else None
    if weight is None or model.kind != "ising" or model.field or point.disorder or coupling <= 0:
        return {}
    return {"max_cut": (weight - (data.min_energy - model.offset) / coupling) / 2}


def fourier(points: Sequence[Sequence[Job]], workspace: Workspace) -> None:
    """Pools the spectra of each point's jobs, from which S(k) and G(r) follow."""
    for jobs in points:
        pooled = pool_kept_spectra if jobs[0].point.protocol else pool_spectra
        parts.write_spectra(workspace, jobs[0].point, pooled(jobs, [workspace.record(job) for job in jobs]))


def _points_by_size(plan: Plan) -> list[list[list[Job]]]:
    """Each point's jobs, in the groups that one step reduces."""
    sizes: dict[int | str, dict[int, list[Job]]] = {}
    for job in plan.jobs:
        sizes.setdefault(job.point.label, {}).setdefault(job.point.index, []).append(job)
    by_size = [list(points.values()) for points in sizes.values()]
    return [each[k : k + POINTS_IN_A_STEP] for each in by_size for k in range(0, len(each), POINTS_IN_A_STEP)]


def archive(plan: Plan, workspace: Workspace) -> Path:
    """Judges the transitions, and merges the jobs' and the points' files into the archive."""
    if plan.study.round_of:  # a search judges all its rounds together
        return writing.write_archive(plan, workspace, writing.Findings([], [], []))

    def load(point: Point) -> PointData:
        return parts.read_measurements(workspace, point)

    transitions = judge_points(plan.points, load)
    return writing.write_archive(
        plan, workspace, writing.Findings(transitions, *compare_sizes(plan.points, load, transitions))
    )


def join(write: Callable[[], Path]) -> Path:
    """Merges the rounds of a search into its archive."""
    return write()


@dataclass(frozen=True)
class Steps:
    """The plain steps by default; the flow passes its tasks."""

    build: Callable[[Study], Plan] = build
    sweep: Callable[[Sequence[Job], Run], None] = sweep
    reduce: Callable[[Sequence[Sequence[Job]], Workspace], None] = reduce
    fourier: Callable[[Sequence[Sequence[Job]], Workspace], None] = fourier
    archive: Callable[[Plan, Workspace], Path] = archive
    dynamics: Callable[[DynamicsJob, Run], Path] = dynamics
    join: Callable[[Callable[[], Path]], Path] = join
    # Gives a round's name to the steps inside it.
    within: Callable[[str], AbstractContextManager[object]] = nullcontext
    plan: Plan | None = None  # if it is made already, in place of `build`
    # Sweeps the unfinished jobs on other hosts, in place of `sweep`; then only dynamics take a device here.
    sweep_elsewhere: Callable[[Sequence[Job], Run], None] | None = None


def claim(workspace: Workspace, study: Study, options: Options, observer: Observer) -> None:
    """Refuses what another writer has put at the output since the first look, and tends other versions' checkpoints."""
    holds_study(workspace.output, study, options)
    if warning := superseded.claim(workspace, study):
        observer.warn(warning)
    for folder in superseded.remove_expired(workspace):
        observer.note(f"Removed the checkpoints in {folder}, superseded over {superseded.KEPT_DAYS} days ago.")


def run_steps(study: Study, options: Options, steps: Steps | None = None, observer: Observer | None = None) -> Path:
    """Runs or resumes a study, and returns its archive's path."""
    steps, observer = steps or Steps(), observer or Observer()
    output = output_path(study, options)
    if is_up_to_date(study, options, observer):
        return output
    check_extension(study, options)
    with hold_workspace(output, study.identity) as workspace:
        claim(workspace, study, options, observer)
        plan = steps.plan or steps.build(as_begun(study, options, workspace))
        if graph := study.load_graph():
            observer.note(graph.description)
        description = describe(study, plan.points)
        warnings = gather_warnings((point.label, point.scan, point.warnings) for point in plan.points)
        for warning in (*description.warnings, *warnings):
            observer.warn(warning)
        run = Run(plan, options, workspace, observer)
        unfinished = run.resume()
        for line in description.brief():
            observer.note(line)
        trajectories = unfinished_dynamics(run, {job.point.index for job in unfinished})
        if unfinished and steps.sweep_elsewhere:
            steps.sweep_elsewhere(unfinished, run)
            unfinished = []
        if unfinished or trajectories:
            with run.own_device(unfinished):
                check_dynamics_fit(trajectories, run)
                for jobs in group_for_device(unfinished, run.context):
                    steps.sweep(jobs, run)
                if trajectories:  # which may take long, and see only to their own checkpoints
                    workspace.flush()
                precess_all(trajectories, run, steps.dynamics)
        for points in _points_by_size(plan):
            steps.reduce(points, workspace)
            steps.fourier(points, workspace)
        steps.archive(plan, workspace)
        workspace.clear()
    return output
