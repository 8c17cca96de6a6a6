"""The top of J(q) is found in the whole zone, and among the wavevectors that fit a size."""

import time

import numpy as np
import pytest
from material_models import (
    FCC,
    KAGOME,
    SQUARE,
    X,
    Z,
    anisotropic,
    chiral,
    crystal,
    dm,
    kitaev,
    square,
    triangular,
)

from spinsweep.model.material import Material
from spinsweep.model.modes import leading_order, mean_field_temperature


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
        (crystal(FCC, np.vstack([np.zeros(3), np.eye(3) / 2]), -1), 2 / 3),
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


@pytest.mark.parametrize("seed", range(12))
def test_no_point_of_a_fine_grid_beats_the_top_that_is_found(seed):
    random = np.random.default_rng(seed)
    bonds = np.array([0, 0, 0, 1, 1]), np.array([0, 1, 1, 0, 1]), random.choice([-2, -1, 1, 2], (5, 2))
    material = Material(SQUARE, np.zeros((2, 3)), *bonds, random.normal(size=(5, 2, 2)), np.zeros((2, 2, 2)))
    grid = np.indices((60, 60)).reshape(2, -1).T / 60
    halves = np.zeros((len(grid), 2, 2, 2, 2), complex)
    for first, second, offset, tensor in zip(*bonds, material.tensors, strict=True):
        halves[:, first, :, second] += np.exp(2j * np.pi * grid @ offset)[:, None, None] * tensor
    halves = halves.reshape(-1, 4, 4)
    top = np.linalg.eigvalsh(halves + halves.conj().mT).max()
    assert top - 1e-9 <= 2 * mean_field_temperature(material) <= 1.02 * top
