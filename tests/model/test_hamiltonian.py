import dimod
import networkx
import numpy as np
import pytest
from energies import all_energies

from spinsweep.errors import InputError
from spinsweep.model.geometry.lattice import Lattice, load_cell
from spinsweep.model.hamiltonian import IsingModel, Model


def mean_energy(model, beta):
    energies = all_energies(model)[1]
    return np.average(energies, weights=np.exp(-beta * energies)) / model.sites


@pytest.mark.parametrize(("side", "coupling", "energy"), [(3, 1, -1.462122), (3, -1, -0.518527), (2, 1, -1.602168)])
def test_small_tori(side, coupling, energy):
    model = Model("ising", Lattice(load_cell("square"), (side, side), (True, True)), (coupling,))
    assert mean_energy(model, 0.4) == pytest.approx(energy, abs=1e-6)


def test_self_loops_are_a_constant_or_refused():
    lattice = Lattice(load_cell("square"), (1, 4), (True, True))
    assert all_energies(Model("ising", lattice, (1.5,)))[1].min() == -2 * 4 * 1.5
    with pytest.raises(InputError, match=r"\[1, 4\].*blume_capel"):
        Model("blume_capel", lattice)


def test_from_edges():
    triangle = IsingModel.from_edges(3, [(0, 1, 1), (1, 2, 1), (2, 0, 1)], [0.5] * 3)
    assert mean_energy(triangle, 1) == pytest.approx(-1.408719, abs=1e-6)
    double = IsingModel.from_edges(2, iter([(0, 1, 1), (1, 0, 0.5)]))
    assert all_energies(double)[1].tolist() == [-1.5, 1.5, 1.5, -1.5]
    assert all_energies(IsingModel.from_edges(1, [], 2))[1].tolist() == [2, -2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, []), "n: 0"),
        ((2.5, []), "n: 2.5"),
        ((10**9, []), "20,000,000"),
        ((3, [(0, 3, 1)]), r"edges\[0\].*0 to 2"),
        ((3, [(0, 1, 1), (-1, 1, 1)]), r"edges\[1\]"),
        ((3, [(0, 1.5, 1)]), "1.5"),
        ((3, [(1, 1, 1)]), "fields"),
        ((3, [(0, 1)]), r"\(i, j, J\)"),
        ((3, {(0, 1): 1}), r"\(i, j, J\)"),
        ((3, [(0, 1, np.nan)]), "finite"),
        ((3, [], [1, 2]), r"\(2,\).*3 sites"),
    ],
)
def test_bad_edges_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        IsingModel.from_edges(*arguments)


def test_from_networkx():
    graph = networkx.cycle_graph("cab")
    networkx.set_node_attributes(graph, 0.5, "h")
    graph.edges["a", "b"]["J"] = 3
    assert IsingModel.from_networkx(graph).labels.tolist() == ["c", "a", "b"]
    assert IsingModel.from_networkx(graph, weight="J").couplings.tolist() == [1, 1, 3]
    for source in (graph, graph.to_directed()):
        model = IsingModel.from_networkx(source, field="h", sign="plus")
        assert mean_energy(model, 1) == pytest.approx(-0.398308, abs=1e-6)
    assert IsingModel.from_networkx(networkx.Graph([(2, 1), (1, 0)])).labels.tolist() == [0, 1, 2]
    assert len(IsingModel.from_networkx(networkx.MultiGraph([(0, 1), (0, 1)])).couplings) == 2
    with pytest.raises(InputError, match="undirected"):
        IsingModel.from_networkx(networkx.DiGraph([(0, 1, {"weight": 1}), (1, 0, {"weight": 2})]))


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize("nodes", [[3, 1, 0, 2, 4], ["x", "b", "q", "a"]])
def test_from_dimod_keeps_every_energy(vartype, nodes):
    bqm = dimod.generators.gnp_random_bqm(nodes, 0.7, vartype, random_state=1)
    bqm.offset = 2.5
    model = IsingModel.from_dimod(bqm)
    spins, energies = all_energies(model)
    values = spins if vartype == "SPIN" else (1 + spins) // 2
    np.testing.assert_allclose(energies, bqm.energies((values, model.labels.tolist())), atol=1e-12)


@pytest.mark.parametrize("convert", [IsingModel.from_dimod, IsingModel.from_networkx])
@pytest.mark.parametrize("other", [{(0, 1): 1.0}, dimod.QuadraticModel()])
def test_other_objects_are_refused(convert, other):
    with pytest.raises(InputError, match="give a"):
        convert(other)
