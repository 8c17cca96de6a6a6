"""Times the cases of benchmarks.yaml and ordinary.yaml through the code that `run` uses, and checks their physics."""

import copy
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spinsweep.analysis.summary import summarise
from spinsweep.diagnostics.cases import Case, coldest_energy, load_cases
from spinsweep.diagnostics.planar import planar_union
from spinsweep.errors import SpinsweepError
from spinsweep.gpu import Context
from spinsweep.sampling.job import JobRun, run_job
from spinsweep.sampling.measurement.pooling import pool
from spinsweep.study import Job, Study, make_plan

WINDOWS = 5
WINDOW_SECONDS = 0.3
WAKING_SECONDS = 1.5  # a card drops its clock while the host sets a case up, and dispatchers race after a second
FEWEST_MEASUREMENTS = 4
WIDEST_MARGIN = 0.05  # of the energy: a check that is less sharp shows nothing
MOST_SWEEPS = 1 << 20  # more than any case gets through in its windows
SETTLING = {"sampling.start": "ordered", "sampling.warmup": 30, "sampling.measure_every": 1}  # at `settles_at`
SPINS_READ = 1 << 20  # for an energy that is good to about 1%
CONTROL_LINKS = 1 << 19  # over all chains, which bounds NumPy's time


@dataclass(frozen=True)
class Timing:
    name: str
    about: str
    sites: int
    chains: int
    updates_per_ns: float
    sweeps_per_second: float
    energy: float
    energy_error: float
    expected_energy: float
    physics_ok: bool
    seconds: float | None = None  # from command to archive, of a whole study


def bench_cases() -> dict[str, Case]:
    return load_cases("benchmarks") | load_cases("ordinary")


def study_of(case: Case, changes: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A case's graph is written to `folder`."""
    study: dict[str, Any] = copy.deepcopy({"measure": {}, "sampling": {}} | case["study"])
    study["measure"].setdefault("structure_factor", False)
    study["sampling"].setdefault("sweeps", MOST_SWEEPS)
    if "settles_at" in case:
        study["sampling"].setdefault("warmup", 0)
    if "planar_nodes" in case:
        (folder / "planar.txt").write_text(planar_union(case["planar_nodes"]))
        study["graph"] = {"file": str(folder / "planar.txt"), "format": "rudy"}
    return _changed(study, changes)


def time_sweeps(run: JobRun, waking: float, window: float) -> float:
    """Sweeps a second, host time included: the median of several stretches after the warm-up."""
    sampling = run.job.point.sampling
    rates: list[float] = []
    while run.sweeps_done < sampling.warmup + 2 * sampling.measure_every:  # by then every kernel is compiled
        run.advance()
    awake = time.perf_counter() + waking
    while not run.done and time.perf_counter() < awake:
        run.advance()
    while not run.done and (len(rates) < WINDOWS or run.recorder.measured < FEWEST_MEASUREMENTS):
        run.engine.wait()
        started, before = time.perf_counter(), run.sweeps_done
        while not run.done and time.perf_counter() - started < window:
            run.advance()
        run.engine.wait()
        rates.append((run.sweeps_done - before) / (time.perf_counter() - started))
    return statistics.median(rates)


def time_case(name: str, case: Case, context: Context | None) -> Timing:
    small, seconds = not (context and context.is_hardware), None
    with tempfile.TemporaryDirectory() as folder:
        study = study_of(case, case["small"] if small else {}, Path(folder))
        jobs = make_plan(Study(**study)).jobs
        job = jobs[-1 if case.get("whole") else 0]
        if case.get("whole"):
            seconds, energy, error = _run_command(study, context, Path(folder))
            updates, sweeps = sum(j.updates for j in jobs) / seconds, sum(j.total_sweeps for j in jobs) / seconds
        else:
            with JobRun(job, context) as run:
                sweeps = time_sweeps(run, WAKING_SECONDS, WINDOW_SECONDS)
                record = None if "settles_at" in case else run.record()
            updates = sweeps * job.chains * job.point.model.sites
            if record is None:
                study = _settling(study, job, case["settles_at"])
            energy, error = _energy_of(study, context) if record is None else coldest_energy(pool([job], [record]))
        expected, spread = _expected_energy(case, study, small)
    margin = 4 * math.hypot(error, spread) + case.get("slack", 0)
    is_sharp = "settles_at" not in case or margin <= WIDEST_MARGIN * abs(expected)
    return Timing(
        name,
        case["about"],
        job.point.model.sites,
        job.chains,
        updates / 1e9,
        sweeps,
        energy,
        error,
        expected,
        physics_ok=is_sharp and abs(energy - expected) <= margin,
        seconds=seconds,
    )


def _changed(study: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    study = copy.deepcopy(study)
    for key, value in changes.items():
        section, name = key.split(".")
        study[section][name] = value
    return study


def _settling(study: dict[str, Any], job: Job, temperature: float) -> dict[str, Any]:
    """With as many temperatures and chains as the job, and so with its kernels. The temperatures all but coincide."""
    count = len(job.point.betas)
    ladder = {"start": temperature, "stop": (1 + 1e-5) * temperature, "count": count}
    independent = job.chains if _has_independent_temperatures(job) else job.chains // count
    kept = {"sampling.replicas": job.replicas, "sampling.tempering_every": job.point.sampling.tempering_every or "off"}
    return _changed(study, SETTLING | kept | _length(independent * job.point.model.sites)) | {"temperatures": ladder}


def _has_independent_temperatures(job: Job) -> bool:
    return not (job.point.disorder or job.point.sampling.tempering_every)


def _length(spins: int) -> dict[str, int]:
    return {"sampling.sweeps": max(40, SPINS_READ // spins)}


def _energy_of(study: dict[str, Any], context: Context | None) -> tuple[float, float]:
    """With its error, over temperatures that are all the same."""
    jobs = make_plan(Study(**study)).jobs
    values = summarise(pool(jobs, [run_job(job, context) for job in jobs])).values
    independent = len(values["energy"]) if _has_independent_temperatures(jobs[0]) else 1
    return float(values["energy"].mean()), math.sqrt((values["energy_error"] ** 2).mean() / independent)


def _expected_energy(case: Case, study: dict[str, Any], small: bool) -> tuple[float, float]:
    if "control" not in case:
        return float(case["small_energy" if small and "small_energy" in case else "energy"]), 0.0
    # Another seed, or on the same lattice NumPy would only repeat the device's spins.
    control = _changed(study, {} if case["control"] == "same" else {"lattice.sizes": [case["control"]]}) | {"seed": 1}
    if "settles_at" not in case:
        length = {"sampling.warmup": 100, "sampling.sweeps": 300, "sampling.measure_every": 2}
        return _energy_of(_changed(control, length | {"sampling.replicas": 64}), None)
    control = _changed(control, {"sampling.tempering_every": "off"}) | {"temperatures": case["settles_at"]}
    geometry = make_plan(Study(**control)).points[0].model.geometry
    chains = max(8, CONTROL_LINKS // (2 * geometry.bond_count))
    counts = (
        {"disorder.samples": chains, "sampling.replicas": 1} if "disorder" in study else {"sampling.replicas": chains}
    )
    return _energy_of(_changed(control, counts | _length(chains * geometry.sites)), None)


def _run_command(study: dict[str, Any], context: Context | None, folder: Path) -> tuple[float, float, float]:
    """The seconds that `spinsweep run --direct` takes, and an energy with its error.

    That is at the largest size, the coldest temperature and the first scanned value.
    """
    from spinsweep.archive.reading import open_archive

    source, archive = folder / "bench.json", folder / "bench.h5"
    source.write_text(json.dumps(study))
    command = [sys.executable, "-m", "spinsweep", "run", str(source), "--direct", "-o", str(archive)]
    started = time.perf_counter()
    result = subprocess.run(
        [*command, "--device", str(context.adapter.index) if context else "numpy"], capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    if result.returncode:
        raise SpinsweepError(f"the whole study failed: {result.stderr}")
    largest = open_archive(archive).summary.isel(L=-1)
    row = largest.isel(dict.fromkeys(largest.dims, 0))
    return seconds, float(row["energy"]), float(row["energy_error"])
