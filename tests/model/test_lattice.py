import itertools
import pickle

import exact
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spinsweep.errors import InputError
from spinsweep.model.geometry.cell import cell_kinds, load_cell
from spinsweep.model.geometry.custom_cell import custom_cell
from spinsweep.model.geometry.graph import Graph
from spinsweep.model.geometry.lattice import Lattice

# Sites in a cell, and (neighbours, squared distance) of the first three shells.
SHELLS = {
    "chain": (1, [(2, 1), (2, 4), (2, 9)]),
    "square": (1, [(4, 1), (4, 2), (4, 4)]),
    "triangular": (1, [(6, 1), (6, 3), (6, 4)]),
    "honeycomb": (2, [(3, 1), (6, 3), (3, 4)]),
    "kagome": (3, [(4, 1), (4, 3), (6, 4)]),
    "cubic": (1, [(6, 1), (12, 2), (8, 3)]),
    "bcc": (2, [(8, 1), (6, 4 / 3), (12, 8 / 3)]),
    "fcc": (4, [(12, 1), (6, 2), (24, 3)]),
    "diamond": (8, [(4, 1), (12, 8 / 3), (12, 11 / 3)]),
    "pyrochlore": (16, [(6, 1), (12, 3), (12, 4)]),
    "hypercubic": (1, [(8, 1), (24, 2), (32, 3)]),
}


def make(kind, side, periodic=True, shells=1):
    cell = load_cell(kind, 4 if kind == "hypercubic" else None)
    return Lattice(cell, (side,) * cell.dimension, (periodic,) * cell.dimension, shells)


def pairs(first, second):
    return sorted(zip(np.minimum(first, second).tolist(), np.maximum(first, second).tolist(), strict=True))


@st.composite
def lattices(draw):
    if draw(st.booleans()):
        cell, shells = load_cell(draw(st.sampled_from(sorted(set(SHELLS) - {"hypercubic"})))), draw(st.integers(1, 3))
    else:
        bond = st.tuples(st.integers(0, 1), st.integers(0, 1), st.tuples(st.integers(-3, 3), st.integers(-3, 3)))
        bonds = draw(st.lists(bond.filter(lambda b: b[0] != b[1] or any(b[2])), min_size=1, max_size=4))
        cell, shells = custom_cell([[1, 0], [0.2, 1.5]], [[0, 0], [0.4, 0.3]], bonds), 1
    axis = st.tuples(st.integers(1, 40 if cell.dimension < 3 else 6), st.booleans())
    return Lattice(cell, *zip(*(draw(axis) for _ in range(cell.dimension)), strict=True), shells)


def test_every_cell_is_listed_here():
    assert set(cell_kinds()) == set(SHELLS)


@pytest.mark.parametrize("kind", SHELLS)
def test_shells_have_the_known_neighbours(kind):
    lattice, (basis, shells) = make(kind, 7, shells=3), SHELLS[kind]
    bonds = lattice.bonds
    assert lattice.sites == basis * 7**lattice.dimension
    for shell, (neighbours, distance2) in enumerate(shells):
        chosen = bonds.shell == shell
        assert set(np.bincount(np.concatenate([bonds.first[chosen], bonds.second[chosen]]))) == {neighbours}
        np.testing.assert_allclose((lattice.bond_vectors[chosen] ** 2).sum(axis=1), distance2)
    np.testing.assert_allclose(
        lattice.vectors @ lattice.reciprocal.T / (2 * np.pi), np.eye(lattice.dimension), atol=1e-12
    )


@pytest.mark.parametrize("kind", SHELLS)
def test_open_lattices_join_exactly_the_close_sites(kind):
    lattice = make(kind, 3, periodic=False, shells=2)
    distance2 = ((lattice.positions[:, None] - lattice.positions) ** 2).sum(axis=-1)
    close = np.nonzero(np.triu(distance2 < SHELLS[kind][1][1][1] + 1e-6, 1))
    assert pairs(lattice.bonds.first, lattice.bonds.second) == pairs(*close)


@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (2, 5), (3, 2, 4), (7,)])
def test_tori_have_the_reference_bonds(shape):
    lattice = Lattice(load_cell("hypercubic", len(shape)), shape, (True,) * len(shape))
    assert pairs(lattice.bonds.first, lattice.bonds.second) == pairs(*np.array(exact.torus_edges(shape))[:, :2].T)
    sites = np.arange(lattice.sites).reshape(shape)
    assert lattice.bonds.second.tolist() == np.ravel([np.roll(sites, -1, axis) for axis in range(len(shape))]).tolist()


def test_a_periodic_side_of_one_leaves_a_constant():
    lattice = Lattice(load_cell("square"), (1, 5), (True, True), 2)
    assert (lattice.loop_weights, lattice.bond_count, lattice.max_degree) == ((5.0, 0.0), 15, 6)


@given(lattices())
def test_any_lattice_is_consistent(lattice):
    bonds = lattice.bonds
    assert lattice.bond_count == len(bonds)
    assert lattice.max_degree == bonds.degrees(lattice.sites).max()
    assert (lattice.colours[bonds.first] != lattice.colours[bonds.second]).all()
    assert np.bincount(lattice.colours).all()
    slip = lattice.positions[bonds.first] + lattice.bond_vectors - lattice.positions[bonds.second]
    turns = slip @ np.linalg.inv(lattice.vectors) / lattice.shape
    np.testing.assert_allclose(turns, np.round(turns) * lattice.periodic, atol=1e-9)
    nearest = bonds.shell == 0
    first_shell = bonds.in_one_shell(bonds.first[nearest], bonds.second[nearest], bonds.weight[nearest])
    assert lattice.is_bipartite == Graph(lattice.sites, first_shell).is_bipartite
    if lattice.is_bipartite:
        assert (lattice.sublattice_signs[first_shell.first] == -lattice.sublattice_signs[first_shell.second]).all()


@pytest.mark.parametrize(
    ("kind", "counts"),
    {
        **dict.fromkeys(["chain", "square", "cubic", "hypercubic"], (2, 3, 2, 3)),
        **dict.fromkeys(["honeycomb", "bcc", "diamond"], (2, 2, 2, 2)),
        **dict.fromkeys(["fcc", "pyrochlore"], (4, 4, 4, 4)),
        "kagome": (3, 3, 3, 3),
        "triangular": (4, 4, 3, 3),
    }.items(),
)
def test_nearest_neighbours_take_the_fewest_colours(kind, counts):
    assert tuple(make(kind, side).colours.max() + 1 for side in (4, 5, 6, 9)) == counts


def test_the_checkerboard_is_by_parity():
    lattice = Lattice(load_cell("cubic"), (2, 4, 6), (True,) * 3)
    assert lattice.is_checkerboard
    assert (lattice.colours == np.indices(lattice.shape).sum(axis=0).ravel() % 2).all()
    others = make("square", 5), make("square", 4, False), make("square", 4, shells=2), make("chain", 4)
    assert not any(other.is_checkerboard for other in others)


def test_huge_lattices_answer_without_arrays():
    square, triangular = make("square", 32768), make("triangular", 10**9 + 1, shells=2)
    assert (square.bond_count, square.max_degree, square.is_bipartite, square.volume) == (2**31, 4, True, 2.0**30)
    assert (triangular.max_degree, triangular.is_bipartite) == (12, False)
    with pytest.raises(InputError, match=r"lattice\.sizes"):
        _ = triangular.bonds


def test_identity_follows_content_and_pickles_stay_small():
    lattice = make("square", 100)
    assert lattice.colours.size == 10_000
    assert len(pickle.dumps(lattice)) < 1000
    assert pickle.loads(pickle.dumps(lattice)) == lattice
    assert Lattice(load_cell("hypercubic", 2), (100, 100), (True, True)).identity == lattice.identity
    options = itertools.product(["square", "triangular"], [4, 5], [True, False], [1, 2])
    assert len({make(*option).identity for option in options}) == 16


def test_custom_bonds_keep_their_couplings():
    bonds = [(0, 1, [0], 2.0), (0, 0, [1]), (1, 1, [1], -0.5), (1, 0, [0], 2.0)]
    lattice = Lattice(custom_cell([[4.0]], [[0], [0.5]], bonds), (3,), (False,))
    found = zip(lattice.bonds.first, lattice.bonds.second, lattice.bonds.weight, strict=True)
    assert list(found) == [(0, 1, 2), (2, 3, 2), (4, 5, 2), (0, 2, 1), (2, 4, 1), (1, 3, -0.5), (3, 5, -0.5)]
    assert lattice.positions.ravel().tolist() == [0, 1, 2, 3, 4, 5]
    assert Lattice(lattice.cell, (3,), (False,), 2).bonds.shell.tolist() == [0, 0, 0, 1, 1, 1, 1]
    with pytest.raises(InputError, match=r"3 couplings.* 2 different"):
        Lattice(lattice.cell, (3,), (False,), 3)


def test_a_cell_typed_with_three_digits_has_the_right_shells():
    cell = custom_cell([[1, 0], [0.5, 0.866]], [[0, 0], [0.333, 0.333]])
    assert [Lattice(cell, (6, 6), (True, True), shells).max_degree for shells in (1, 2, 3)] == [3, 9, 12]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 0], [2, 0]],), "vectors.*independent"),
        (([[1, 0], [1]],), "vectors.*rows of 2"),
        (([[float("nan")]],), "vectors"),
        (([[1]], [[0], [1]]), "0 and 1 lie on each other"),
        (([[1]], None, [(0, 1, [0])]), r"bonds\[0\].*from 0 to 0"),
        (([[1]], None, [(0, 0, [0])]), "itself"),
        (([[1]], None, [(0, 0, [0.5])]), "cell offset"),
        (([[1]], None, [(0, 0, [1, 0])]), "give 1 whole"),
        (([[1]], None, [(0, 0, [1], 1), (0, 0, [-1], 2)]), "list it once"),
    ],
)
def test_bad_cells_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        custom_cell(*arguments)
