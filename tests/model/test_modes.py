"""States built by hand have m = 1 in the modes that J(q) gives."""

import time
from dataclasses import replace

import numpy as np
import pytest
from material_files import TRIANGULAR, crystal, dm

from spinsweep.model.material import Material
from spinsweep.model.modes import leading_order, mean_field_temperature, spectrum

X, Y, Z = np.eye(3)
SQUARE, FCC = np.eye(3)[:2], (1 - np.eye(3)) / 2
HONEYCOMB, KAGOME = [[0, 0], [1 / 3, 1 / 3]], [[0, 0], [0.5, 0], [0, 0.5]]
L = 12


def square(*shells, n=3):
    return crystal(SQUARE, [[0, 0]], *shells, n=n)


def triangular(*shells, n=3):
    return crystal(TRIANGULAR, [[0, 0]], *shells, n=n)


def kitaev(j, k):
    """The bond within the cell is the x bond, that along the first axis the y bond, and the other the z bond."""
    bonds = crystal(TRIANGULAR, HONEYCOMB, j)
    return replace(bonds, tensors=bonds.tensors + k * np.eye(3)[np.abs(bonds.offsets) @ [1, 2], None] * np.eye(3))


def chiral(d):
    return square(lambda r: np.eye(3) + dm(d * r))


def anisotropic(material, constant, axis=Z):
    return replace(material, anisotropy=np.tile(constant * np.outer(axis, axis), (material.sites, 1, 1)))


def noisy(material, seed=0):
    """Errors in the fourth digit: in every entry, if the bonds are tensors already."""
    random, tensors = np.random.default_rng(seed), material.tensors
    if spectrum.is_scalar(tensors):
        return replace(material, tensors=tensors * (1 + 2e-4 * random.normal(size=(len(tensors), 1, 1))))
    return replace(material, tensors=tensors + 1e-4 * random.normal(size=tensors.shape))


def state(wavevector, cosines, sines=0):
    """(cell, site, component) on L cells a side."""
    phases = 2 * np.pi * (cells(len(wavevector)) @ wavevector)[:, None, None]
    spins = np.cos(phases) * np.array(cosines) + np.sin(phases) * np.array(sines)
    assert np.linalg.norm(spins, axis=-1) == pytest.approx(1)
    return spins


def cells(axes):
    return np.indices((L,) * axes).reshape(axes, -1).T


def waves(order):
    phases = [np.exp(2j * np.pi * cells(len(mode.wavevector)) @ mode.wavevector) for mode in order.modes]
    return np.array([np.multiply.outer(p, mode.amplitudes) for p, mode in zip(phases, order.modes, strict=True)])


def m(order, spins):
    sums = (waves(order).conj() * spins).sum(axis=(1, 2)) / (spins.size / spins.shape[-1])
    return np.linalg.norm(sums if len(order.modes[0].amplitudes[0]) == 1 else sums.sum(axis=1))


DIAGONAL, SKEW = (X + Y) / np.sqrt(2), (X - Y) / np.sqrt(2)
TILTED = (X + Y + Z) / np.sqrt(3)
ZERO, HALF, K = (0, 0), (0.5, 0.5), (1 / 3, 2 / 3)
STAR = "q = (1/2, 1/2) or (1/2, 0) or (0, 1/2)"
TRIAD = [X, -X / 2 + np.sqrt(3) / 2 * Y, -X / 2 - np.sqrt(3) / 2 * Y]

# The description, the material, states with m = 1, and states with m = 0.
ORDERS = [
    ("ferromagnetic", square(1, -0.05), [(ZERO, [X]), (ZERO, [TILTED])], [(HALF, [Z])]),
    ("ferromagnetic", square(1, n=1), [(ZERO, [[-1]])], []),
    ("ferromagnetic", kitaev(1, 1), [(ZERO, [TILTED] * 2)], [(ZERO, [Z, -Z])]),
    ("ferromagnetic along z", square(np.diag([1, 1, 1.02])), [(ZERO, [Z])], [(ZERO, [X])]),
    ("ferromagnetic along z", anisotropic(square(1), -1e-5), [(ZERO, [Z])], [(ZERO, [Y])]),
    ("ferromagnetic along y", square(np.diag([1, 1.1]), n=2), [(ZERO, [[0, 1]])], [(ZERO, [[1, 0]])]),
    ("ferromagnetic along (0.58, 0.58, 0.58)", anisotropic(square(1), -2, TILTED), [(ZERO, [TILTED])], []),
    ("ferromagnetic, easy plane xy", anisotropic(square(1), 50), [(ZERO, [X]), (ZERO, [SKEW])], [(ZERO, [Z])]),
    ("antiferromagnetic (Néel)", square(-1, -0.49), [(HALF, [TILTED])], [(ZERO, [Z])]),
    ("antiferromagnetic (Néel)", kitaev(-1, -1), [(ZERO, [TILTED, -TILTED])], []),
    ("antiferromagnetic (Néel), easy plane xy", square(-np.diag([1, 1, 0.9])), [(HALF, [SKEW])], [(HALF, [Z])]),
    ("ferrimagnetic, signs + - -", crystal(SQUARE, KAGOME, -1), [(ZERO, [Y, -Y, -Y])], []),
    (
        "ferrimagnetic, easy plane xy, signs + - -",
        anisotropic(crystal(SQUARE, KAGOME, -1), 0.1),
        [(ZERO, [SKEW, -SKEW, -SKEW])],
        [(ZERO, [Z, -Z, -Z])],
    ),
    (
        "ferrimagnetic, signs + -",
        replace(crystal(TRIANGULAR, HONEYCOMB, -1), moments=np.array([5.0, 2.0])),
        [(ZERO, [Z, -Z])],
        [],
    ),
    ("120° order, q = (1/3, 2/3)", triangular(-1), [(K, [X], [Y]), (K, [Z], [-X])], [((1 / 3, 1 / 3), [X], [Y])]),
    ("120° order, q = (1/3, 2/3)", triangular(-1, n=2), [(K, [[1, 0]], [[0, 1]])], []),
    ("120° order, plane xy, q = (1/3, 2/3)", anisotropic(triangular(-1), 0.2), [(K, [X], [Y]), (K, [X], [-Y])], []),
    ("120° order", crystal(TRIANGULAR, KAGOME, -1, -0.2), [(ZERO, TRIAD), (ZERO, TRIAD[::-1])], [(ZERO, [X] * 3)]),
    ("stripes, q = (1/2, 0) or (0, 1/2)", square(-1, -0.51), [((0.5, 0), [X]), ((0, 0.5), [Z])], [(HALF, [Z])]),
    (f"zigzag, {STAR}", kitaev(1, -2), [(HALF, [X, -X]), ((0.5, 0), [Y, Y]), ((0, 0.5), [Z, Z])], [(HALF, [Y, -Y])]),
    (f"stripy, {STAR}", kitaev(-1, 2), [(HALF, [X, X]), ((0.5, 0), [Y, -Y]), ((0, 0.5), [Z, -Z])], [(HALF, [Z, Z])]),
    (
        "spiral, q = (1/12, 11/12) or (1/12, 1/12)",
        chiral(0.8165),
        [((1 / 12, 1 / 12), [Z], [SKEW]), ((1 / 12, -1 / 12), [Z], [-DIAGONAL])],
        [((1 / 12, 1 / 12), [Z], [-SKEW])],
    ),
    ("modulated, q = (1/4)", crystal([X], [[0]], 0, -1, n=1), [((0.25,), [[1]], [[1]])], []),
    (
        "antiferromagnetic, easy plane xy, q = (0, 0, 1/2)",
        crystal(np.diag([1, 1, 1.2]), [[0, 0, 0]], np.diag([1, 1, 0.5]), -6e-4),
        [((0, 0, 0.5), [SKEW])],
        [((0, 0, 0), [X])],
    ),
    (
        "antiferromagnetic, q = (1/2, 1/2, 1/2) or (1/2, 0, 0) or (0, 1/2, 0) or (0, 0, 1/2)",
        crystal(FCC, [[0, 0, 0]], -1, -1),
        [((0.5, 0.5, 0.5), [X]), ((0, 0, 0.5), [Z])],
        [],
    ),
]


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize(("description", "material", "ordered", "other"), ORDERS, ids=[case[0] for case in ORDERS])
def test_perfect_states_have_m_of_one(description, material, ordered, other, noise):
    order = leading_order(noisy(material) if noise else material, (L,) * len(material.vectors))
    assert (order.description, order.warnings, order.is_degenerate) == (description, (), False)
    assert [m(order, state(*spins)) for spins in ordered] == pytest.approx([1] * len(ordered), abs=2e-6)
    assert [m(order, state(*spins)) for spins in other] == pytest.approx([0] * len(other), abs=1e-3)
    rows = waves(order).reshape(len(order.modes), -1)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    assert rows @ rows.conj().T == pytest.approx(np.eye(len(rows)), abs=1e-5)


@pytest.mark.parametrize("material", [case[1] for case in ORDERS], ids=[case[0] for case in ORDERS])
def test_modes_are_spelled_alike_whatever_the_rounding(material):
    order = np.random.default_rng(0).permutation(material.bond_count)
    bonds = {"first": material.second, "second": material.first, "offsets": -material.offsets}
    bonds = {key: values[order] for key, values in (bonds | {"tensors": 1.7 * material.tensors.mT}).items()}
    text = repr(leading_order(material).modes)
    assert repr(leading_order(replace(material, **bonds, anisotropy=1.7 * material.anisotropy)).modes) == text
    assert not any(zero in text for zero in ("-0.0,", "-0.0)", "-0j", "(-0+", "(-0-", "np."))


def test_noise_tilts_no_easy_axis():
    tensor = np.diag([1, 1, 1.03]) + 2e-4 * (1 - np.eye(3))
    assert leading_order(square(tensor)).modes == (((0, 0), ((0, 0, 1),)),)


def test_a_weakly_coupled_site_takes_part_and_a_frustrated_one_does_not():
    """Beside an antiferromagnetic chain, site 1 hangs on one of its spins, and site 2 on two opposite ones."""
    bonds = np.array([0, 0, 0, 0]), np.array([0, 1, 2, 2]), np.array([[1], [0], [0], [-1]])
    tensors = np.array([-1, -1e-5, 0.1, 0.1])[:, None, None] * np.eye(3)
    material = Material(np.array([X]), np.array([0 * X, Y, X / 2 + Z]), *bonds, tensors, np.zeros((3, 3, 3)))
    assert leading_order(material).modes == (((0.5,), ((1,), (-1,), (0,))),)


DEGENERATE = {
    "kagome": crystal(TRIANGULAR, KAGOME, -1),
    "pyrochlore": crystal(FCC, np.vstack([np.zeros(3), np.eye(3) / 2]), -1),
    "fcc": crystal(FCC, [[0, 0, 0]], -1),
    "J2 = J1/2": square(-1, -0.5),
    "Kitaev": kitaev(0, 1),
}
UNLIFTED = {"ring of spirals": crystal(TRIANGULAR, HONEYCOMB, -1, -0.3), "no coupling": square(0)}


@pytest.mark.parametrize("name", [*DEGENERATE, *UNLIFTED])
def test_a_degenerate_top_gives_the_uniform_mode(name):
    for material in (DEGENERATE[name], noisy(DEGENERATE[name])) if name in DEGENERATE else (UNLIFTED[name],):
        axes = len(material.vectors)
        order = leading_order(material, (L,) * axes)
        assert order.is_degenerate
        assert "degenerate" in order.warnings[0]
        assert m(order, state((0,) * axes, [TILTED] * material.sites)) == pytest.approx(1)


@pytest.mark.parametrize("d", [0.1, 0.5, 3])
def test_the_dmi_spiral_has_its_pitch_and_energy(d):
    q = np.arctan(d / np.sqrt(2)) / (2 * np.pi)
    wavevectors = [mode.wavevector for mode in leading_order(chiral(d)).modes]
    assert np.array(wavevectors) == pytest.approx(np.array([[q, 1 - q], [q, q]]), abs=1e-6)
    assert mean_field_temperature(chiral(d)) == pytest.approx(4 * np.sqrt(1 + d**2 / 2) / 3, rel=1e-9)


def test_a_spiral_on_the_triangular_lattice_has_three_arms():
    assert len(leading_order(triangular(lambda r: np.eye(3) + dm(0.5 * np.cross(Z, r)))).modes) == 3


@pytest.mark.parametrize(
    ("material", "shape", "sizes"),
    [
        (triangular(-1), (8, 8), "multiples of 3, such as 6 or 9"),
        (square(-1, -0.7), (8, 7), "multiples of 2, such as 6 or 8"),
        (chiral(0.5), (16, 16), "18, 37 or 55"),
        (chiral(0.1), (16, 16), "89, 178 or 267"),
        (crystal(np.diag([1, 1, 1.2]), [[0, 0, 0]], 1, -1), (5, 5, 3), "along axis 3, multiples of 2, such as 2 or 4"),
    ],
)
def test_a_misfit_gives_the_best_that_fits_and_names_sizes(material, shape, sizes):
    order = leading_order(material, shape)
    assert order.warnings[0].endswith(f"Sizes that fit: {sizes}.")
    allowed = np.indices(shape).reshape(len(shape), -1).T / shape
    halves = np.einsum("qb,bij->qij", np.exp(2j * np.pi * allowed @ material.offsets.T), material.tensors)
    values = np.linalg.eigvalsh(halves + halves.conj().mT)[:, -1]
    best = {tuple(q) for q in allowed[values > values.max() - 1e-9].round(9)}
    assert {tuple((s * np.array(mode.wavevector) % 1).round(9)) for mode in order.modes for s in (1, -1)} == best


def test_open_axes_take_any_wavevector_and_a_single_layer_has_no_stacking():
    assert leading_order(triangular(-1), (9, 8), (True, False)) == leading_order(triangular(-1))
    slab = leading_order(crystal(np.eye(3), [[0, 0, 0]], -1), (4, 4, 1), (True, True, False))
    assert (slab.modes[0].wavevector, slab.warnings) == ((0.5, 0.5, 0), ())


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        (square(1, n=1), 4),
        (triangular(-1, n=2), 3 / 2),
        (anisotropic(square(1), -1), 4 / 3),
        (crystal(SQUARE, KAGOME, -1), np.sqrt(8) / 3),
        (crystal([X], [[0]], 1, -0.4), (0.8 + 1 / 1.6) / 3),
        (DEGENERATE["pyrochlore"], 2 / 3),
        (kitaev(1, -2), 1),
        (square(0), 0),
    ],
)
def test_mean_field_temperatures(material, expected):
    assert mean_field_temperature(material) == pytest.approx(expected, rel=1e-9)


def test_eight_dimensions_stay_quick():
    start, material = time.process_time(), crystal(np.eye(8), [[0] * 8], -1)
    assert leading_order(material, (4,) * 8).modes == (((0.5,) * 8, ((1,),)),)
    assert leading_order(material, (3,) * 8).is_degenerate
    assert time.process_time() - start < 3


@pytest.mark.parametrize("side", [4, 12])
def test_a_supercell_has_the_order_of_its_small_cell(side):
    """With 48 and 432 rows, J(q) takes each of the solvers for large matrices."""
    sites = np.indices((side, side)).reshape(2, -1).T
    ends = np.concatenate([sites + step for step in np.eye(2, dtype=int)])
    bonds = np.tile(np.arange(side**2), 2), ends % side @ [side, 1], ends // side
    tensors = np.tile(-np.diag([1, 1, 1.1]), (len(ends), 1, 1))
    material = Material(side * SQUARE, sites @ SQUARE, *bonds, tensors, np.zeros((side**2, 3, 3)))
    order = leading_order(material)
    assert order.description == "antiferromagnetic (Néel) along z"
    assert np.array(order.modes[0].amplitudes) == pytest.approx(np.outer((-1) ** sites.sum(axis=1), Z))
    assert mean_field_temperature(material) == pytest.approx(4.4 / 3)
