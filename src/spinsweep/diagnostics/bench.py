"""Times the cases of data/benchmarks.yaml through the code that `run` uses, and checks their physics."""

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

from spinsweep.diagnostics.cases import Case, coldest_energy
from spinsweep.errors import SpinsweepError
from spinsweep.gpu import Context
from spinsweep.sampling.job import JobRun, run_job
from spinsweep.sampling.measurement.pooling import pool
from spinsweep.study import Study, make_plan

WINDOWS = 5
WINDOW_SECONDS = 0.3
WAKING_SECONDS = 1.0  # a card drops its clock while the host sets a case up
FEWEST_MEASUREMENTS = 4
MOST_SWEEPS = 1 << 20  # more than any case gets through in its windows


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


def study_of(case: Case, changes: dict[str, Any]) -> dict[str, Any]:
    study: dict[str, Any] = copy.deepcopy({"measure": {"structure_factor": False}} | case["study"])
    study["sampling"].setdefault("sweeps", MOST_SWEEPS)
    for key, value in changes.items():
        section, name = key.split(".")
        study[section][name] = value
    return study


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
    small = not (context and context.is_hardware)
    study = study_of(case, case["small"] if small else {})
    jobs = make_plan(Study(**study)).jobs
    if case.get("whole"):
        seconds, energy, error = _run_command(study, context)
        updates, sweeps = sum(job.updates for job in jobs) / seconds, sum(job.total_sweeps for job in jobs) / seconds
        job = jobs[-1]
    else:
        job = jobs[0]
        with JobRun(job, context) as run:
            sweeps = time_sweeps(run, WAKING_SECONDS, WINDOW_SECONDS)
            energy, error = coldest_energy(pool([job], [run.record()]))
        updates = sweeps * job.chains * job.point.model.sites
    expected, spread = _expected_energy(case, small)
    ok = abs(energy - expected) <= 4 * math.hypot(error, spread) + case.get("slack", 0)
    sites = job.point.model.sites
    return Timing(name, case["about"], sites, job.chains, updates / 1e9, sweeps, energy, error, expected, ok)


def _expected_energy(case: Case, small: bool) -> tuple[float, float]:
    if "control" not in case:
        return float(case["small_energy" if small and "small_energy" in case else "energy"]), 0.0
    changes = {"lattice.sizes": [case["control"]], "sampling.replicas": 64, "sampling.warmup": 100}
    (job,) = make_plan(Study(**study_of(case, changes | {"sampling.sweeps": 300, "sampling.measure_every": 2}))).jobs
    return coldest_energy(pool([job], [run_job(job, None)]))


def _run_command(study: dict[str, Any], context: Context | None) -> tuple[float, float, float]:
    """The seconds that `spinsweep run --direct` takes, and the largest size's coldest energy with its error."""
    from spinsweep.archive.reading import open_archive

    with tempfile.TemporaryDirectory() as folder:
        source, archive = Path(folder, "bench.json"), Path(folder, "bench.h5")
        source.write_text(json.dumps(study))
        command = [sys.executable, "-m", "spinsweep", "run", str(source), "--direct", "-o", str(archive)]
        started = time.perf_counter()
        result = subprocess.run(
            [*command, "--device", str(context.adapter.index) if context else "numpy"], capture_output=True, text=True
        )
        seconds = time.perf_counter() - started
        if result.returncode:
            raise SpinsweepError(f"the whole study failed: {result.stderr}")
        row = open_archive(archive).summary.isel(L=-1, temperature=0)
        return seconds, float(row["energy"]), float(row["energy_error"])
