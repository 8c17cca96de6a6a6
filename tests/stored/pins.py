"""What a release must keep computing, as plain values: random draws, identities and the cut into jobs."""

import hashlib

import numpy as np
from stored.cases import CASES, limits, study_of

import spinsweep
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.numerics.disorder import draw_sample
from spinsweep.sampling.numerics.random_streams import RandomStream
from spinsweep.study.plan import make_plan


def large(model, lattice, size, replicas, temperatures=7, disorder=None, **sampling):
    return {
        "model": model,
        "lattice": {"kind": lattice, "sizes": [size]},
        "temperatures": {"start": 1, "stop": 3, "count": temperatures},
        "sampling": {"replicas": replicas, **sampling},
        "disorder": disorder,
    }


CUSTOM = {"vectors": [[1, 0], [0, 2]], "basis": [[0, 0], [0.5, 0.25]], "bonds": [[0, 1, [0, 0]], [1, 0, [1, 1], -0.5]]}
# These are planned, and never run.
PLANNED = {
    "many replicas": large({}, "square", 2048, 100),
    "many chains": large({}, "square", 4, 100_000),
    "folded": large({}, "square", 1024, 2),
    "folded and cut": large({}, "square", 8192, 20),
    "clusters": large({}, "cubic", 100, 50, update="swendsen_wang"),
    "signs": large({}, "cubic", 32, 2, disorder={"bonds": "bimodal", "samples": 2000}),
    "gaussian": large({}, "fcc", 16, 2, disorder={"bonds": "gaussian", "samples": 3000}),
    "potts glass": large({"kind": "potts", "q": 30}, "square", 9, 2, disorder={"vacancies": 0.1, "samples": 400}),
    "clock": large({"kind": "clock", "q": 6}, "triangular", 500, 200),
    "heisenberg": large({"kind": "heisenberg", "coupling": [1, 0.2]}, "pyrochlore", 40, 30),
    "xy": large({"kind": "xy"}, "honeycomb", 301, 40, anneal_from=5, overrelaxation=2),
    "custom": {
        "lattice": {"kind": "custom", "cell": CUSTOM, "sizes": [4], "boundary": ["open", "periodic"]},
        "betas": 0,
    },
    "automatic": {"lattice": {"kind": "cubic", "sizes": [4]}, "temperatures": "auto", "disorder": "gaussian"},
    "scanned": {
        "lattice": {"kind": "chain", "sizes": [4, {"size": 6, "betas": [1, 2], "sampling": {"sweeps": 50}}]},
        "temperatures": [1, 2],
        "scan": {"model.kind": ["ising", "xy"], "model.coupling": [1, [1, -0.5]], "disorder.vacancies": [0, 0.1]},
    },
}


def digest(array):
    return hashlib.sha256(np.ascontiguousarray(array).tobytes()).hexdigest()[:16]


def identities(study):
    jobs = make_plan(study).jobs
    cut = [[j.first_sample, j.samples, j.first_replica, j.replicas, j.folded, j.identity[:16]] for j in jobs]
    return {"study": study.identity, "jobs": [" ".join(map(str, job)) for job in cut]}


def all_identities(folder):
    found = {f"planned: {name}": identities(spinsweep.Study(**values)) for name, values in PLANNED.items()}
    for name in CASES:
        with limits(name):
            found[name] = identities(study_of(name, folder))
    return found


def draws():
    """Each is named by a stream that it depends on, and needs no arithmetic that differs between processors."""

    def study(model, disorder=None, **sampling):
        lattice, sampling = {"kind": "square", "sizes": [5]}, {"replicas": 3, "warmup": 0, "sweeps": 10, **sampling}
        return spinsweep.Study(
            seed=3, model=model, lattice=lattice, betas=[0.3, 0.2], disorder=disorder, sampling=sampling
        )

    def sample(**disorder):
        return draw_sample(make_plan(study({}, disorder | {"samples": 40})).points[0], 37)

    def spins(sweeps, model, **sampling):
        sampler = spinsweep.Sampler.from_study(study(model, **sampling), device="numpy")
        sampler.sweep(sweeps)
        return digest(sampler.spins)

    chains = Chains.of(make_plan(study({}, {"bonds": "bimodal"})).jobs[0])
    return {
        **{f"{stream.name}, keys": [list(chains.key(stream, step)) for step in (0, 2**32)] for stream in RandomStream},
        "BOND_SIGNS": digest(sample(bonds="bimodal", p=0.3).couplings),
        "BOND_STRENGTHS": digest(sample(bonds="gaussian", mean=0.25).couplings),
        "FIELDS": digest(sample(random_field=0.5).fields),
        "VACANCIES": digest(sample(vacancies=0.3).occupied),
        "START, bits": spins(0, {}),
        "START, bytes": spins(0, {"kind": "potts", "q": 5}),
        "SWEEP, bits": spins(3, {}, start="ordered"),
        "SWEEP, bytes": spins(3, {"kind": "potts", "q": 5}, start="ordered"),
        "CLUSTER": spins(3, {}, start="ordered", update="swendsen_wang"),
    }
