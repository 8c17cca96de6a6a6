"""Each key's part of H, against a plain sum over the bonds."""

import numpy as np
import pytest
import tiny
from material_models import HONEYCOMB, SQUARE, TRIANGULAR, X, Y, Z, crystal, dm, square
from material_studies import (
    FIELD,
    GENERAL,
    MEV_PER_TESLA,
    bond,
    bonds_of,
    custom,
    energy_of,
    heisenberg,
    in_field,
    plain_energy,
    random_spins,
    uniaxial,
    unit,
)

from spinsweep import Sampler, Study
from spinsweep.study.points import study_points

ONE = np.eye(3)
CELLS = {
    "chain": ([X], [[0]]),
    "square": (SQUARE, [[0, 0]]),
    "triangular": (TRIANGULAR, [[0, 0]]),
    "honeycomb": (TRIANGULAR, HONEYCOMB),
    "bcc": (ONE, [[0, 0, 0], [0.5, 0.5, 0.5]]),
}
BASIS = [[0, 0], [0.4, 0.3]]
BONDS = [(0, 1, [0, 0], GENERAL), (1, 0, [1, 0], -0.7 * GENERAL[::-1]), (1, 1, [-1, 2], GENERAL @ GENERAL)]
LISTED = [bond(*each) for each in BONDS]
SITES = [
    {"name": "Fe", "moment": 2.2, "anisotropy": -0.6, "axis": [1, 2, 2]},
    {"name": "Gd", "anisotropy": 0.4},
]
OWN_ANISOTROPY = np.array([uniaxial(-0.6, [1, 2, 2]), uniaxial(0.4, Z)])
PLANE, SPINS = {"kind": "square", "sizes": [[5, 4]]}, random_spins(5, 4, 1)


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-5)  # the spins are float32


@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize(
    ("model", "shells"),
    [
        ({"coupling": 0.8, "coupling_z": -1.3}, [np.diag([0.8, 0.8, -1.3])]),
        ({"coupling": 0, "coupling_z": 1}, [np.diag([0, 0, 1])]),
        ({"coupling": [1, -0.4], "coupling_z": [1.2, 0.3]}, [np.diag([1, 1, 1.2]), np.diag([-0.4, -0.4, 0.3])]),
        ({"dmi": 0.6}, [lambda r: ONE + dm(0.6 * r)]),
        ({"coupling": [1, 0], "dmi": [0.3, -0.5]}, [lambda r: ONE + dm(0.3 * r), lambda r: dm(-0.5 * r)]),
        ({"coupling": -2, "coupling_z": 1, "dmi": 0.6}, [lambda r: np.diag([-2, -2, 1]) + dm(0.6 * r)]),
    ],
    ids=["xxz", "z alone", "xxz by shell", "dmi", "dmi by shell", "both"],
)
def test_short_keys_by_shell(kind, model, shells):
    material = crystal(*CELLS[kind], *shells)
    shape = [5, 4, 3][: len(material.vectors)]
    spins = random_spins(*shape, material.sites)
    study = heisenberg({"kind": kind, "sizes": [shape]}, **model)
    assert energy_of(study, spins) == close(plain_energy(spins, bonds_of(material)))


@pytest.mark.parametrize("kind", ["chain", "square", "triangular", "honeycomb"])
def test_interfacial_dmi(kind):
    material = crystal(*CELLS[kind], lambda r: ONE + dm(0.6 * np.cross(Z, r)))
    shape = [5, 4][: len(material.vectors)]
    spins = random_spins(*shape, material.sites)
    study = heisenberg({"kind": kind, "sizes": [shape]}, dmi=0.6, dmi_direction="interfacial")
    assert energy_of(study, spins) == close(plain_energy(spins, bonds_of(material)))


def kitaev_bonds(j, k, gamma=0):
    axes = [([0, 0], X), ([0, -1], Y), ([-1, 0], Z)]
    return [(0, 1, offset, j * ONE + k * np.outer(axis, axis) + gamma * np.abs(dm(axis))) for offset, axis in axes]


@pytest.mark.parametrize(("j", "k", "gamma"), [(0, 1, 0), (0, 0, 1), (-0.5, 1.2, -0.3)])
def test_kitaev_and_gamma(j, k, gamma):
    spins = random_spins(4, 3, 2)
    study = heisenberg({"kind": "honeycomb", "sizes": [[4, 3]]}, coupling=j, kitaev=k, gamma=gamma)
    assert energy_of(study, spins) == close(plain_energy(spins, kitaev_bonds(j, k, gamma)))


@pytest.mark.parametrize(
    ("keys", "on_bonds", "on_anisotropy"),
    [({"spin_length": 1.5}, 2.25, 2.25), ({"pairs": "twice"}, 2, 1), ({"spin_length": 2, "pairs": "twice"}, 8, 4)],
    ids=str,
)
class TestConstantsFromAPaper:
    def test_scalar_bonds(self, keys, on_bonds, on_anisotropy):
        study = heisenberg(PLANE, coupling=[1, -0.3], anisotropy=0.7, field=0.4, **keys)
        bonds = bonds_of(square(on_bonds, -0.3 * on_bonds))
        assert energy_of(study, SPINS) == close(plain_energy(SPINS, bonds, uniaxial(0.7 * on_anisotropy, Z), 0.4 * Z))

    def test_short_keys(self, keys, on_bonds, on_anisotropy):
        spins = random_spins(3, 3, 2)
        model = {"coupling": 0.5, "coupling_z": 0.9, "dmi": 0.2, "kitaev": -1, "gamma": 0.3}
        plain, scaled = (heisenberg({"kind": "honeycomb", "size": 3}, **model, **more) for more in ({}, keys))
        assert energy_of(scaled, spins) == close(on_bonds * energy_of(plain, spins))

    def test_a_cell(self, keys, on_bonds, on_anisotropy):
        spins = random_spins(4, 5, 2)
        study = heisenberg(custom([4, 5], np.eye(2), BASIS, LISTED, sites=SITES), moment=7, **keys)
        expected = on_bonds * plain_energy(spins, BONDS) + plain_energy(spins, [], on_anisotropy * OWN_ANISOTROPY)
        assert energy_of(study, spins) == close(expected)


@pytest.mark.parametrize("shape", [[4, 5], [2, 2], [1, 3], [3, 1], [1, 1]], ids=str)
@pytest.mark.parametrize("periodic", [[True, True], [False, True]], ids=["torus", "cylinder"])
def test_matrices_on_bonds_at_any_side(shape, periodic):
    spins, boundary = random_spins(*shape, 2), ["periodic" if each else "open" for each in periodic]
    study = heisenberg(custom(shape, np.eye(2), BASIS, LISTED, boundary))
    assert energy_of(study, spins) == close(plain_energy(spins, BONDS, periodic=np.array(periodic)))


@pytest.mark.parametrize("shape", [[1, 4], [2, 4], [1, 1]], ids=str)
def test_short_keys_at_short_sides(shape):
    spins, material = random_spins(*shape, 1), square(lambda r: np.diag([1, 1, 1.5]) + dm(0.6 * r))
    study = heisenberg({"kind": "square", "sizes": [shape]}, coupling_z=1.5, dmi=0.6)
    assert energy_of(study, spins) == close(plain_energy(spins, bonds_of(material)))


def test_a_backwards_bond_has_the_transpose():
    spins = random_spins(4, 5, 2)
    backwards = [bond(second, first, [-step for step in offset], m.T) for first, second, offset, m in BONDS]
    for listed in (backwards, LISTED + backwards):
        study = heisenberg(custom([4, 5], np.eye(2), BASIS, listed))
        assert energy_of(study, spins) == close(plain_energy(spins, BONDS))


def test_the_models_coupling_multiplies_a_bonds_matrix_and_dmi():
    listed = [bond(0, 1, [0, 0], GENERAL, dmi=[0.1, 0.2, -0.3]), bond(1, 0, [1, 0], 0.5, dmi=[0, 1, 0]), [0, 0, [0, 1]]]
    bonds = [(0, 1, [0, 0], GENERAL + dm([0.1, 0.2, -0.3])), (1, 0, [1, 0], ONE / 2 + dm(Y)), (0, 0, [0, 1], ONE)]
    spins, study = random_spins(4, 5, 2), heisenberg(custom([4, 5], np.eye(2), BASIS, listed), coupling=-1.7)
    assert energy_of(study, spins) == close(-1.7 * plain_energy(spins, bonds))


def test_a_layer_with_heights():
    ends = [(0, 1, [x, y]) for x in (0, -1) for y in (0, -1)]
    bonds = [(*end, ONE + dm(0.6 * unit([1 + 2 * end[2][0], 1 + 2 * end[2][1], 0.3]))) for end in ends]
    lattice, spins = custom([4, 3], 2 * SQUARE, [[0, 0, 0], [0.5, 0.5, 0.3]], ends), random_spins(4, 3, 2)
    assert energy_of(heisenberg(lattice, dmi=0.6), spins) == close(plain_energy(spins, bonds))


def test_a_layer_one_cell_thick():
    vectors, basis = np.diag([1, 1, 10]), [[0, 0, 0], [0.5, 0.5, 0.03]]
    ends = [(0, 1, [x, y, 0]) for x in (0, -1) for y in (0, -1)]
    bonds = [(*end, ONE + dm(0.6 * unit(np.add(basis[1], end[2]) @ vectors))) for end in ends]
    spins, study = random_spins(4, 3, 1, 2), heisenberg(custom([4, 3, 1], vectors, basis, ends), dmi=0.6)
    assert energy_of(study, spins) == close(plain_energy(spins, bonds))


@pytest.mark.parametrize(("given", "direction"), [("x", X), ("-z", -Z), ([3, 0, -4], [0.6, 0, -0.8])])
def test_the_field_has_any_direction(given, direction):
    study = heisenberg(PLANE, field=-0.7, field_direction=given)
    assert energy_of(study, SPINS) == close(plain_energy(SPINS, bonds_of(square(1)), 0, -0.7 * np.array(direction)))


def test_an_ordered_start_lies_along_the_field():
    study = heisenberg(PLANE, sampling={"start": "ordered"}, **in_field(FIELD))
    np.testing.assert_allclose(Sampler.from_study(study, device="numpy").spins[0, 0], [unit(FIELD)] * 20, atol=1e-6)


def everything(sampling=None, temperatures=10):
    """A study with every kind of term, and its energy in meV."""
    lattice = custom([4, 5], np.eye(2), BASIS, LISTED, sites=SITES)
    model = {"moment": 7, "anisotropy": 0.3, "anisotropy_axis": "x", "field": 3, "field_direction": FIELD.tolist()}
    study = heisenberg(lattice, temperatures, sampling, **model) | {"units": {"energy": "meV"}}
    fields = 3 * MEV_PER_TESLA * np.outer([2.2, 7], unit(FIELD))
    return study, lambda spins: plain_energy(
        spins.reshape(4, 5, 2, 3), BONDS, OWN_ANISOTROPY + uniaxial(0.3, X), fields
    )


def test_sites_have_their_own_anisotropies_and_moments(device):
    (study, energy), spins = everything(), random_spins(4, 5, 2)
    assert energy_of(study, spins, device) == close(energy(spins))


def test_a_run_measures_the_energy_of_its_spins(tmp_path, device):
    study, energy = everything({"warmup": 3, "sweeps": 1, "measure_every": 1})
    archive = tiny.run(Study(**study), tmp_path / "a.h5", device=device)
    (row,), expected = archive.rows, energy(archive.states().values)
    assert (40 * row["energy"], row["min_energy"]) == pytest.approx((expected, expected), abs=2e-3)
    units = {name: archive.summary[name].attrs["units"] for name in ("energy", "energy_error", "temperature")}
    assert units == {"energy": "meV", "energy_error": "meV", "temperature": "K"}


@pytest.mark.parametrize("sampling", [{}, {"update": "metropolis"}, {"overrelaxation": 1}], ids=str)
def test_the_shaders_give_numpys_spins(context, sampling):
    study = everything(sampling, [10, 20])[0] | {"disorder": {"vacancies": 0.2}}
    samplers = [Sampler.from_study(study, device=device) for device in (context.adapter.index, "numpy")]
    for sampler in samplers:
        sampler.sweep(2)
    np.testing.assert_allclose(samplers[0].spins, samplers[1].spins, atol=2e-3)


def test_a_samplers_field_and_betas_are_in_the_studys_units():
    study, spins = everything()[0], random_spins(4, 5, 2)
    sampler = Sampler.from_study(study, device="numpy")
    assert (sampler.field, *sampler.betas) == pytest.approx((3, 0.1))
    sampler.spins, sampler.field = spins.reshape(-1, 3), -5
    assert sampler.energies()[0, 0] == close(energy_of(study | {"model": study["model"] | {"field": -5}}, spins))


def test_ising_spins_have_units_too():
    model = {"coupling": 2, "moment": 3, "field": 1.5, "spin_length": 0.5, "pairs": "twice"}
    study = {"model": model, "lattice": PLANE, "temperatures": 20, "units": {"energy": "meV"}}
    sampler = Sampler.from_study(study, device="numpy")
    sampler.spins = [1] * 20
    assert sampler.energies()[0, 0] == close(-20 * (2 + 4.5 * MEV_PER_TESLA))


def test_one_shell_is_scanned():
    study = heisenberg(PLANE, coupling=[1, 0.2, 0.1]) | {"scan": {"model.coupling.1": [-0.5, 0.7]}}
    for value in (-0.5, 0.7):
        expected = plain_energy(SPINS, bonds_of(square(1, value, 0.1)))
        assert energy_of(study, SPINS, scan={"model.coupling.1": value}) == close(expected)


def test_shells_before_a_scanned_one_are_zero_unless_given():
    study = heisenberg(PLANE) | {"scan": {"model.coupling.2": [0.5]}}
    assert energy_of(study, SPINS) == close(plain_energy(SPINS, bonds_of(square(1, 0, 0.5))))


def test_a_short_key_is_scanned_through_zero():
    spins = random_spins(3, 3, 2)
    study = heisenberg({"kind": "honeycomb", "size": 3}) | {"scan": {"model.kitaev": [0, -2]}}
    for k in (0, -2):
        assert energy_of(study, spins, scan={"model.kitaev": k}) == close(plain_energy(spins, kitaev_bonds(1, k)))


@pytest.mark.parametrize(
    ("keys", "override", "scans"),
    [
        ("scan: {model.coupling: [1, 2, 3]}", "5", [{"model.coupling": value} for value in (1, 5, 3)]),
        ("model: {coupling: [1, 2]}", "[3, 4]", [{"model.coupling.1": value} for value in (3, 4)]),
    ],
    ids=["an item of a scan", "a shell"],
)
def test_setting_scan_model_coupling_1(tmp_path, keys, override, scans):
    (tmp_path / "study.yaml").write_text(f"lattice: {{kind: square, size: 4}}\ntemperatures: 1\n{keys}\n")
    study = Study.from_file(tmp_path / "study.yaml", [f"scan.model.coupling.1={override}"])
    found = [dict(point.scan) for point in study_points(study)]
    assert sorted(found, key=str) == sorted(scans, key=str)
