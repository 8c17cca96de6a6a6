import numpy as np
import pytest
from running import assert_near, jobs_of, observe, run_job

from spinsweep import InputError, Sampler, Study

TILTED = {"kind": "heisenberg", "field": 1, "anisotropy": -2, "anisotropy_axis": [1, 1, 1]}


def free_spins(model, size=5, **sampling):
    return {
        "model": model | {"coupling": 0},
        "lattice": {"kind": "square", "sizes": [size]},
        "temperatures": 1,
        "sampling": {"warmup": 40, "sweeps": 200, "measure_every": 2, "replicas": 64, **sampling},
        "measure": {"structure_factor": False},
    }


@pytest.mark.parametrize("size", [5, [2, 8]], ids=["by slots", "by quads"])
@pytest.mark.parametrize("sampling", [{}, {"update": "metropolis"}, {"overrelaxation": 1}], ids=str)
def test_one_spin_has_its_averages_by_quadrature(engine, size, sampling):
    z, weights = np.polynomial.legendre.leggauss(40)
    azimuth, radius = np.arange(80)[:, None] * np.pi / 40, np.sqrt(1 - z**2)
    energy = -z - 2 * (radius * (np.cos(azimuth) + np.sin(azimuth)) + z) ** 2 / 3
    expected = [np.average(each, weights=weights * np.exp(-energy)) for each in (energy, z + 0 * energy)]
    assert expected == pytest.approx([-1.374469, 0.312319], abs=1e-6)
    values = observe(engine, **free_spins(TILTED, size, **sampling))
    assert_near(values, "energy", expected[0], 0.006)
    assert_near(values, "magnetization", expected[1], 0.006)


def test_the_shaders_give_numpys_spins(context):
    study = free_spins(TILTED, warmup=0, sweeps=2) | {"model": TILTED, "disorder": {"vacancies": 0.2}}
    (job,) = jobs_of(**study)
    np.testing.assert_allclose(run_job(job, context)["state"], run_job(job, None)["state"], atol=2e-3)


@pytest.mark.parametrize(("axis", "energy"), [("X", -2), ("-y", 0), ([3, 4, 0], -0.72), ("3, 0, 4", -0.72)])
def test_the_axis_is_read_and_normalised(axis, energy):
    sampler = Sampler.from_study(free_spins(TILTED | {"anisotropy_axis": axis}), device="numpy")
    sampler.spins = [[1, 0, 0]] * 25
    np.testing.assert_allclose(sampler.energies() / 25, energy, atol=1e-12)


def test_each_scanned_axis_is_another_job():
    jobs = jobs_of(**free_spins(TILTED), scan={"model.anisotropy_axis": ["x", [1, 1, 0]]})
    assert [job.point.model.value("anisotropy_axis") for job in jobs] == [(1, 0, 0), (1, 1, 0)]
    assert jobs[0].identity != jobs[1].identity


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"anisotropy_axis": [0, 0, 0]}, "not a direction"),
        ({"anisotropy_axis": [1, 0]}, "three numbers"),
        ({"anisotropy_axis": "easy"}, "give x, y, z"),
        ({"kind": "blume_capel"}, "blume_capel ignores anisotropy_axis"),
    ],
)
def test_what_is_no_axis_is_refused(change, message):
    with pytest.raises(InputError, match=f"model.anisotropy_axis: .*{message}"):
        Study(**free_spins(TILTED | change))
