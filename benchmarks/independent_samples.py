"""Independent samples a second for the square Ising model at Tc, for each update.

A sample is 2τ sweeps of one chain, with τ the integrated autocorrelation time of |m|. Chains start from states that
Swendsen-Wang has equilibrated. τ needs long chains, so it comes from a few; the rate comes from a full card.

usage: python benchmarks/independent_samples.py [DEVICE]
"""

import sys

from spinsweep import Study, gpu
from spinsweep.analysis.summary import summarise
from spinsweep.diagnostics.bench import time_sweeps
from spinsweep.sampling.job import JobRun, run_job
from spinsweep.sampling.measurement.pooling import pool
from spinsweep.study.plan import make_plan

TC = 2.269185314213022
LOCAL_SWEEPS = {32: 20_000, 128: 200_000, 512: 600_000}
CLUSTER_SWEEPS = 800
FULL_CARD_SPINS = {"heat_bath": 1 << 28, "metropolis": 1 << 28, "swendsen_wang": 1 << 24}


def job_of(size, update, replicas, sweeps, every, warmup=0):
    sampling = {"update": update, "replicas": replicas, "warmup": warmup, "sweeps": sweeps, "measure_every": every}
    lattice = {"kind": "square", "sizes": [size]}
    study = Study(lattice=lattice, temperatures=TC, sampling=sampling, measure={"structure_factor": False})
    return make_plan(study).jobs[0]


def correlation_time(job, context, state):
    with JobRun(job, context) as run:
        run.engine.set_state(state)
        while not run.done:
            run.advance()
        values = summarise(pool([job], [run.record()])).values
    return values["tau_order"][0], values["tau_order_error"][0], values["converged"][0]


def main(device=None):
    context = gpu.get_context(device)
    print("L, update, tau, its error, converged, sweeps/s over all chains, samples/s")
    for size, local_sweeps in LOCAL_SWEEPS.items():
        state = run_job(job_of(size, "swendsen_wang", 32, 10, 10, warmup=150), context)["state"]
        for update, spins in FULL_CARD_SPINS.items():
            sweeps = CLUSTER_SWEEPS if update == "swendsen_wang" else local_sweeps
            tau, error, converged = correlation_time(job_of(size, update, 32, sweeps, sweeps // 800), context, state)
            job = job_of(size, update, spins // size**2, 1 << 20, 10)
            with JobRun(job, context) as run:
                rate = time_sweeps(run, waking=0.0, window=0.1) * job.chains
            print(
                f"{size}, {update}, {tau:.4g}, {error:.2g}, {converged}, {rate:.3g}, {rate / (2 * tau):.3g}", flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
