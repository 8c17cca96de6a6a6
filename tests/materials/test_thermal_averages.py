"""Single spins and dimers against quadrature, on both engines."""

import numpy as np
import pytest
import tiny
from material_models import X, Z, dm
from material_studies import (
    FIELD,
    GENERAL,
    KELVIN_PER_MEV,
    MEV_PER_TESLA,
    assert_mean,
    bond,
    custom,
    dimers,
    heisenberg,
    in_field,
    one_dimer,
    one_spin,
    uniaxial,
    unit,
)
from running import assert_near, jobs_of, observe
from scipy import constants

from spinsweep import Sampler, Study, TimeLimitReached
from spinsweep.analysis.summary import summarise
from spinsweep.sampling.job import run_job
from spinsweep.sampling.measurement.pooling import final_spins, pool

RUN = {"warmup": 40, "sweeps": 120, "measure_every": 2, "replicas": 96}
UPDATES = {
    "heat bath": {},
    "metropolis": {"update": "metropolis", "sweeps": 400},
    "over-relaxation": {"overrelaxation": 1},
    "tempering": {"tempering_every": 2},
}


def draw(study, device, basis):
    """Each replica's means over 20 sweeps: H a cell, the spin of each basis site, and first × last."""
    sampler = Sampler.from_study(study | {"sampling": study["sampling"] | {"replicas": 64}}, device=device)
    sampler.sweep(40)
    energies, states = [], []
    for _ in range(20):
        sampler.sweep(1)
        states.append(sampler.spins[0].reshape(64, -1, basis, 3))
        energies.append(sampler.energies()[0] / states[-1].shape[1])
    spins = np.concatenate(states, axis=1)
    return np.mean(energies, axis=0), spins.mean(axis=1), np.cross(spins[:, :, 0], spins[:, :, -1]).mean(axis=1)


def test_the_quadrature_gives_the_reference_values():
    energy, spin = one_spin(X, uniaxial(-2, Z), 1)
    assert [energy, spin[0]] == pytest.approx([-1.242074, 0.227260], abs=1e-6)
    energy, spin = one_spin(Z, uniaxial(-2, [1, 1, 1]), 1)
    assert [energy, *spin] == pytest.approx([-1.374469, 0.090141, 0.090141, 0.312319], abs=1e-6)
    energy, _, cross = one_dimer(np.eye(3) + dm(0.5 * Z), 0, 0.5)
    assert [energy, cross[2]] == pytest.approx([-0.610099, 0.176071], abs=1e-6)
    energy, spins, _ = one_dimer(GENERAL, FIELD, 0.5)
    assert energy == pytest.approx(-0.949437, abs=1e-6)
    np.testing.assert_allclose(spins, [[0.227073, -0.137105, 0.273642], [0.307188, -0.178944, 0.089095]], atol=1e-6)


@pytest.mark.parametrize(("field", "axis"), [(X, Z), (Z, np.ones(3))], ids=["field along x", "tilted axis"])
def test_one_spin(device, field, axis):
    model = {"coupling": 0, "anisotropy": -2, "anisotropy_axis": axis.tolist(), **in_field(field)}
    energies, spins, _ = draw(heisenberg({"kind": "chain", "size": 64}, **model), device, 1)
    energy, spin = one_spin(field, uniaxial(-2, axis), 1)
    assert_mean(energies, energy, 0.006)
    assert_mean(spins, spin, 0.01)


def test_each_site_has_its_own_anisotropy(device):
    sites = [{"anisotropy": -2, "axis": [1, 1, 1]}, {"anisotropy": 1.5, "axis": "y"}]
    lattice = custom([128], [[4]], [[0], [0.25]], [[0, 1, [0]]], sites=sites)
    energies, spins, _ = draw(heisenberg(lattice, coupling=0, anisotropy=-0.5, **in_field(2 * FIELD)), device, 2)
    own = uniaxial(-2, [1, 1, 1]), uniaxial(1.5, [0, 1, 0])
    energy, spin = zip(*(one_spin(2 * FIELD, each + uniaxial(-0.5, Z), 1) for each in own), strict=True)
    assert_mean(energies, sum(energy), 0.008)
    assert_mean(spins, spin, 0.01)


def test_a_dimer_with_dmi_cants(device):
    energies, _, crosses = draw(heisenberg(dimers(64, 1, dmi=[0, 0, 0.5]), 0.5), device, 2)
    energy, _, cross = one_dimer(np.eye(3) + dm(0.5 * Z), 0, 0.5)
    assert_mean(energies, energy, 0.004)
    assert_mean(crosses, cross, 0.004)


@pytest.mark.parametrize("update", ["heat bath", "metropolis", "over-relaxation"])
def test_the_general_dimer_in_a_sampler(device, update):
    found = draw(heisenberg(dimers(64), 0.5, UPDATES[update], **in_field(FIELD)), device, 2)
    for samples, expected in zip(found, one_dimer(GENERAL, FIELD, 0.5), strict=True):
        assert_mean(samples, expected, 0.008)


@pytest.mark.parametrize("update", UPDATES)
def test_the_general_dimer_in_a_run(engine, update):
    (job,) = jobs_of(**heisenberg(dimers(8), [0.5, 0.7], RUN | UPDATES[update], **in_field(FIELD)))
    record = run_job(job, engine)
    values = summarise(pool([job], [record])).values
    energies, spins, _ = map(np.array, zip(*(one_dimer(GENERAL, FIELD, each) for each in (0.5, 0.7)), strict=True))
    assert_near(values, "energy", energies / 2, 0.002)
    assert_near(values, "magnetization", spins.mean(axis=1) @ unit(FIELD), 0.004)
    assert_mean(final_spins(job, record).reshape(-1, 2, 8, 2, 3).mean(axis=2), spins, 0.024)
    assert update != "tempering" or values["swap_rate"][0] > 0.2


def test_the_general_dimer_with_vacancies(tmp_path, device):
    study = heisenberg(dimers(48), 0.5, RUN | {"replicas": 16}, **in_field(FIELD)) | {"disorder": {"vacancies": 0.3}}
    archive = tiny.run(Study(**study), tmp_path / "a.h5", device=device)
    _, singles, pairs = np.bincount(archive.couplings().occupied.values.reshape(-1, 2).sum(axis=1))
    assert singles > 5 and pairs > 5
    energy, spins, _ = one_dimer(GENERAL, FIELD, 0.5)
    lone_energy, lone_spin = one_spin(FIELD, np.zeros((3, 3)), 0.5)
    (row,) = archive.rows
    assert_near(row, "energy", (pairs * energy + singles * lone_energy) / 96, 0.002)
    assert_near(row, "magnetization", (pairs * spins.sum(axis=0) + singles * lone_spin) @ unit(FIELD) / 96, 0.003)


@pytest.mark.parametrize("update", ["heat bath", "metropolis", "over-relaxation"])
def test_a_bond_that_wraps_onto_its_own_site_is_an_anisotropy(device, update):
    lattice = custom([1, 64], np.eye(2), [[0, 0]], [bond(0, 0, [1, 0], GENERAL)])
    energies, spins, _ = draw(heisenberg(lattice, 0.5, UPDATES[update], **in_field(FIELD)), device, 1)
    energy, spin = one_spin(FIELD, -GENERAL, 0.5)
    assert_mean(energies, energy, 0.006)
    assert_mean(spins, spin, 0.012)


def test_a_side_of_two_has_the_bond_and_its_transpose(device):
    lattice = custom([64, 2], np.eye(2), [[0, 0]], [bond(0, 0, [0, 1], GENERAL)])
    found = draw(heisenberg(lattice, 1, **in_field(FIELD)), device, 2)
    for samples, expected in zip(found, one_dimer(GENERAL + GENERAL.T, FIELD, 1), strict=True):
        assert_mean(samples, expected, 0.008)


RYDBERG = 1e3 * constants.value("Rydberg constant times hc in eV")
IN_MEV = {"meV": 1, "eV": 1e3, "mRy": RYDBERG / 1e3, "Ry": RYDBERG, "J": 1e3 / constants.e, "K": 1 / KELVIN_PER_MEV}


@pytest.mark.parametrize(
    "names", [*((name, "K", "T") for name in IN_MEV), ("meV", "meV", "K"), ("K", "eV", "mRy")], ids=" ".join
)
def test_the_general_dimer_in_any_units(names):
    energy, temperature, field = ((IN_MEV | {"T": 3 * MEV_PER_TESLA})[name] for name in names)
    study = heisenberg(dimers(64), 0.5 / temperature, coupling=1 / energy, moment=3, **in_field(FIELD / field))
    units = dict(zip(("energy", "temperature", "field"), names, strict=True))
    energies, spins, _ = draw(study | {"units": units}, "numpy", 2)
    expected = one_dimer(GENERAL, FIELD, 0.5)
    assert_mean(energies * energy, expected[0], 0.004)
    assert_mean(spins, expected[1], 0.004)


def test_a_ferrimagnetic_dimer_in_mev_kelvin_and_tesla(tmp_path, device):
    moments, kelvin = np.array([3.0, 1.0]), np.array([6.0, 5.9, 6.1])
    lattice = dimers(8, -GENERAL)
    lattice["cell"]["sites"] = [{"name": "Fe", "moment": 3}, {"name": "Cu", "moment": 1}]
    study = heisenberg(lattice, 6, RUN | {"replicas": 192}, field=-4, field_direction=FIELD.tolist()) | {
        "units": {"energy": "meV"}
    }
    (row,) = tiny.run(Study(**study), tmp_path / "a.h5", device=device).rows
    fields = -4 * MEV_PER_TESLA * np.outer(moments, unit(FIELD))
    (energy, spins, _), colder, hotter = (one_dimer(-GENERAL, fields, each) for each in kelvin / KELVIN_PER_MEV)
    assert (row["temperature"], row["beta"]) == pytest.approx((6, 1 / 6))
    assert_near(row, "energy", energy / 2, 0.002)
    assert_near(row, "specific_heat", KELVIN_PER_MEV * (hotter[0] - colder[0]) / 0.2 / 2, 0.015)
    assert_near(row, "magnetization", spins.mean(axis=0) @ unit(FIELD), 0.002)
    assert_near(row, "moment", moments @ spins @ unit(FIELD) / 2, 0.004)
    for name, spin in zip(("Fe", "Cu"), spins, strict=True):
        assert_near(row, f"magnetization_{name}", spin @ unit(FIELD), 0.003)


def test_a_susceptibility_is_per_unit_of_energy():
    study = heisenberg({"kind": "chain", "size": 8}, 20, RUN, coupling=0) | {"units": {"energy": "meV"}}
    assert_near(observe(None, **study), "uniform_susceptibility", KELVIN_PER_MEV / (3 * 20), 0.006)  # Curie's law


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, device):
    sampling = RUN | {"sweeps": 30, "replicas": 4, "update": "metropolis", "tempering_every": 3, "overrelaxation": 1}
    study = Study(**heisenberg(dimers(6), [0.5, 0.7], sampling, **in_field(FIELD)))
    with pytest.raises(TimeLimitReached):
        tiny.run(study, tmp_path / "a.h5", device=device, time_limit=1e-9)
    tiny.assert_same_results(*(tiny.run(study, tmp_path / name, device=device) for name in ("a.h5", "b.h5")))
