"""States built by hand have m = 1 in the modes that J(q) gives."""

from dataclasses import replace

import numpy as np
import pytest
from material_models import (
    FCC,
    HONEYCOMB,
    KAGOME,
    SQUARE,
    TRIANGULAR,
    X,
    Y,
    Z,
    anisotropic,
    chiral,
    crystal,
    kitaev,
    noisy,
    square,
    triangular,
)

from spinsweep.model.material import Material
from spinsweep.model.modes import leading_order

L = 12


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
