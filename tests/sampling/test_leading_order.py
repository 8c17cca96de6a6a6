"""`measure.order: leading` gives m = 1 in a perfect state, and the same on both engines."""

import numpy as np
import pytest
from running import jobs_of, run_job

from spinsweep.sampling.chains import Chains
from spinsweep.sampling.host.readings import Readings
from spinsweep.sampling.measurement.pooling import pool
from spinsweep.sampling.measurement.spec import MeasurementSpec

X, Y, Z = np.eye(3)
SLANT = np.array([1, 2, 2]) / 3
# Two sites with unequal bonds to their own kind, and a third that both oppose.
FERRIMAGNET = {
    "vectors": [[1, 0], [0, 1]],
    "basis": [[0, 0], [0.5, 0.1], [0.2, 0.5]],
    "bonds": [
        {"from": 0, "to": site, "offset": offset, "coupling": coupling}
        for site, offset, coupling in [(1, [0, 0], -1), (1, [-1, 0], -1), (2, [0, 0], -0.3), (2, [0, -1], -0.3)]
    ],
}
# The chains of the two sites are opposed, and alternate from cell to cell.
LADDERS = {
    "vectors": [[1, 0], [0, 1]],
    "basis": [[0, 0], [0.3, 0.4]],
    "bonds": [
        {"from": first, "to": second, "offset": offset, "coupling": coupling}
        for first, second, offset, coupling in [(0, 0, [1, 0], -1), (1, 1, [0, 1], 1), (0, 1, [0, 0], -1)]
    ],
}


def job_of(model, lattice, size, boundary="periodic", **rest):
    lattice = {"kind": lattice} if isinstance(lattice, str) else {"kind": "custom", "cell": lattice}
    sampling = {"warmup": 0, "sweeps": 2, "measure_every": 1, "replicas": 2}
    (job,) = jobs_of(
        model=model,
        lattice={**lattice, "sizes": [size], "boundary": boundary},
        measure={"order": "leading", "structure_factor": False},
        **{"sampling": sampling, "temperatures": [0.3, 2.0], **rest},
    )
    return job


def heisenberg(coupling=1, **rest):
    return {"kind": "heisenberg", "coupling": coupling, **rest}


def turning(turns, first=X, second=Y):
    return np.cos(2 * np.pi * turns)[:, None] * first + np.sin(2 * np.pi * turns)[:, None] * second


def measured(job, state):
    """m and its neighbour in k, of a state given by (x, y, basis site)."""
    lattice, chains = job.point.model.geometry, Chains.of(job)
    spins = np.asarray(state(*np.indices((*lattice.shape, lattice.basis_size)).reshape(3, -1)))
    spec = MeasurementSpec(chains, job.point.order)
    readings = Readings(spec).all(np.repeat(spins[:, None], chains.count, axis=1))
    return [np.linalg.norm(readings[name][:, 0]) * spec.sums[name].unit for name in ("order", "wave")]


PERFECT = {
    "easy axis": (heisenberg(anisotropy=-0.1), "square", lambda x, y, a: np.outer(1 + 0 * x, -Z)),
    "slanted axis": (
        heisenberg(-1, anisotropy=-0.1, anisotropy_axis=[1, 2, 2]),
        "honeycomb",
        lambda x, y, a: np.outer((-1) ** a, SLANT),
    ),
    "easy plane": (heisenberg(-1, anisotropy=0.1), "square", lambda x, y, a: turning(0.1 + (x + y) / 2)),
    "120 degrees": (
        heisenberg(-1),
        "triangular",
        lambda x, y, a: turning(0.2 + (x - y) / 3, SLANT, (2 * X - Y) / 5**0.5),
    ),
    "120 degrees in a plane": (heisenberg(-1, anisotropy=0.1), "triangular", lambda x, y, a: turning((y - x) / 3)),
    "three potts states": ({"kind": "potts", "q": 3, "coupling": -1}, "triangular", lambda x, y, a: (x - y) % 3),
    "stripes along x": ({"coupling": [-1, -0.8]}, "square", lambda x, y, a: (-1) ** y),
    "stripes along y": ({"coupling": [1, -0.8]}, "square", lambda x, y, a: (-1) ** x),
    "ferrimagnet": (heisenberg(), FERRIMAGNET, lambda x, y, a: np.outer(np.where(a == 0, 1, -1), SLANT)),
    "ladders": ({}, LADDERS, lambda x, y, a: (-1) ** (x + a)),
    "ladders on an axis": (heisenberg(anisotropy=-1), LADDERS, lambda x, y, a: np.outer((-1) ** (x + a), Z)),
}


@pytest.mark.parametrize("name", PERFECT)
def test_a_perfect_state_has_m_1(name):
    model, lattice, state = PERFECT[name]
    job = job_of(model, lattice, 6)
    assert not job.point.frustrated and not job.point.warnings
    assert measured(job, state) == pytest.approx([1, 0], abs=1e-5)


@pytest.mark.parametrize(("anisotropy", "expected"), [(-0.1, 2 / 3), (0.1, 5**0.5 / 3), (0, 1)])
def test_only_the_easy_components_count(anisotropy, expected):
    job = job_of(heisenberg(anisotropy=anisotropy), "square", 4)
    assert measured(job, lambda x, y, a: np.outer(1 + 0 * x, SLANT))[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("sense", "expected"), [(1, 1), (-1, 0)])
def test_a_spiral_counts_in_the_sense_that_dmi_favours(sense, expected):
    job = job_of(heisenberg(dmi=3**0.5), "square", [6, 1], ["periodic", "open"])  # tan 2πq = D/J
    assert measured(job, lambda x, y, a: turning(0.1 + sense * x / 6, Y, Z))[0] == pytest.approx(expected, abs=1e-5)


def test_the_neighbouring_wave_goes_by_the_true_positions():
    job = job_of(heisenberg(), LADDERS, [6, 4])
    assert measured(job, lambda x, y, a: turning((x + a) / 2 + (x + 0.3 * a) / 6)) == pytest.approx(
        [0, 0.5**0.5], abs=1e-5
    )


VACANT = {"disorder": {"vacancies": 0.2, "samples": 2}}
ENGINES = {
    "packed": lambda: job_of({}, LADDERS, 4),
    "packed on a triangle": lambda: job_of({"coupling": -1}, "triangular", 6, **VACANT),
    "120 degrees": lambda: job_of({"kind": "xy", "coupling": -1}, "triangular", 6),
    "in a plane": lambda: job_of(heisenberg(-1, anisotropy=0.5), "triangular", 6, **VACANT),
    "slanted": lambda: job_of(heisenberg(anisotropy=-1, anisotropy_axis=[1, 2, 2]), LADDERS, 4, "open"),
    "on a large torus": lambda: job_of(heisenberg(-1, anisotropy=-1), "square", [32, 544]),
}


@pytest.mark.parametrize("name", ENGINES)
def test_the_engines_agree(context, name, tmp_path, monkeypatch):
    monkeypatch.setenv("SPINSWEEP_CACHE_DIR", str(tmp_path))
    job = ENGINES[name]()
    assert isinstance(job.point.order[0][0], tuple)
    device, host = (pool([job], [run_job(job, each)]) for each in (context, None))
    assert device.moments == host.moments
    np.testing.assert_allclose(device.bins, host.bins, atol=2e-4, rtol=2e-4)
