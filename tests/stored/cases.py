"""The tiny studies whose files each release leaves here. Once stored, a case never changes."""

from contextlib import contextmanager
from unittest import mock

import spinsweep
from spinsweep.study import cutting

PROBLEM = "7 9\n1 2 1\n2 3 -2\n1 3 1.5\n3 4 2\n4 5 1\n5 6 0.5\n6 4 1\n6 7 1\n7 1 -1\n"


def case(model, lattice="square", size=3, boundary="periodic", *, sampling=None, **rest):
    return {
        "seed": 7,
        "model": model,
        "lattice": {"kind": lattice, "sizes": [size], "boundary": boundary},
        "temperatures": [1.5, 2.5],
        "sampling": {"warmup": 12, "sweeps": 48, "measure_every": 2, "replicas": 2, **(sampling or {})},
        "measure": {"structure_factor_every": 10},
        **rest,
    }


METROPOLIS, CLUSTERS = {"update": "metropolis"}, {"update": "swendsen_wang"}
POTTS, CLOCK = {"kind": "potts", "q": 4, "field": 0.2}, {"kind": "clock", "q": 5, "field": 0.2}
CAPEL = {"kind": "blume_capel", "anisotropy": 0.7, "field": -0.2}
XY, HEISENBERG = {"kind": "xy", "field": 0.2}, {"kind": "heisenberg", "field": 0.2}
EASY_AXIS = HEISENBERG | {"anisotropy": -0.5}
ROUGH = {"bonds": "gaussian", "mean": 0.3, "random_field": 0.5, "vacancies": 0.2, "samples": 2}
CASES = {
    "ising-torus": case({"field": 0.1}, size=[4, 8], sampling={"tempering_every": 3}),
    "ising-metropolis": case({"coupling": -1}, "kagome", 2, sampling=METROPOLIS),
    "ising-clusters": case({"field": 0.1}, sampling=CLUSTERS),
    "potts": case(POTTS),
    "potts-3-torus": case(POTTS | {"q": 3}, size=[2, 8]),
    "potts-metropolis": case(POTTS, boundary="open", sampling=METROPOLIS),
    "potts-clusters": case(POTTS, sampling=CLUSTERS),
    "clock": case(CLOCK),
    "clock-metropolis": case(CLOCK, sampling=METROPOLIS),
    "blume-capel": case(CAPEL, disorder={"bonds": "bimodal", "vacancies": 0.2, "samples": 2}),
    "blume-capel-metropolis": case(CAPEL, sampling=METROPOLIS | {"start": "ordered"}),
    "xy": case(XY, sampling={"overrelaxation": 1}, disorder=ROUGH),
    "xy-clusters": case(XY, sampling=CLUSTERS),
    "heisenberg": case(EASY_AXIS, sampling={"overrelaxation": 2, "tempering_every": 2}, disorder=ROUGH),
    "heisenberg-metropolis": case(EASY_AXIS, size=[2, 8], sampling=METROPOLIS),
    "heisenberg-clusters": case(HEISENBERG, sampling=CLUSTERS),
    "bimodal": case({}, "cubic", [2, 2, 8], disorder={"bonds": "bimodal", "p": 0.3, "samples": 3}),
    "gaussian": case({}, disorder={"bonds": "gaussian", "samples": 2}),
    "random-field": case({}, sampling=METROPOLIS, disorder={"random_field": 0.8, "samples": 2}),
    "vacancies": case({}, "triangular", 4, disorder={"vacancies": 0.3, "samples": 2}),
    "folded": case({}, size=[64, 8], sampling={"replicas": 1}, measure={"structure_factor": False}),
    "two-shells": case({"coupling": [1, -0.6]}, size=6, measure={"order": [[0.5, 0], [0, 0.5]]}),
    "graph": case({}, measure={}) | {"lattice": None, "graph": "problem.txt"},
    "annealing": case({}, sampling={"warmup": 60, "anneal_from": 6.0}),
    "target-error": case(
        {}, sampling={"sweeps": 2000, "measure_every": 1, "replicas": 8, "target_error": {"energy": 0.05}}
    ),
    "several-jobs": case({}, sampling={"replicas": 20}),
}
# Real studies are folded or cut only when they are far too large to store.
LIMITS = {"folded": {"FOLD_SITES": 512}, "several-jobs": {"JOB_CHAINS": 32}}


@contextmanager
def limits(name):
    with mock.patch.dict(vars(cutting), LIMITS.get(name, {})):
        yield


def study_of(name, folder):
    values = CASES[name]
    if "graph" in values:
        (folder / values["graph"]).write_text(PROBLEM)
        values = values | {"graph": str(folder / values["graph"])}
    return spinsweep.Study(name=name, **values)
