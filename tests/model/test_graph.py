import h5py
import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spinsweep.errors import SpinsweepError
from spinsweep.model.geometry.conversion import graph_from_edges, graph_from_networkx
from spinsweep.model.geometry.graph import ARRAY_AXES, Graph


@given(st.integers(1, 30), st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=60))
def test_any_graph_gets_a_proper_colouring(sites, pairs):
    edges = [(i % sites, j % sites) for i, j in pairs if (i - j) % sites]
    graph = graph_from_edges(sites, [(*edge, 1.0) for edge in edges], None)
    assert all(graph.colours[i] != graph.colours[j] for i, j in edges)
    assert np.bincount(graph.colours).all()
    assert graph.colours.max() <= graph.max_degree
    assert graph.is_bipartite == networkx.is_bipartite(networkx.Graph(edges)) == (graph.colours.max() < 2)
    if graph.is_bipartite:
        assert graph.sublattice_signs[0] == 1
        assert all(graph.sublattice_signs[i] == -graph.sublattice_signs[j] for i, j in edges)


def test_the_colouring_of_a_graph_does_not_drift():
    """Colours fix the order of updates, and so the spins that a seed gives."""
    graph = graph_from_networkx(networkx.petersen_graph(), "weight", "field", "minus")
    assert graph.colours.tolist() == [0, 1, 0, 1, 2, 1, 0, 2, 2, 1]


def test_a_hub_of_degree_in_the_thousands():
    graph = graph_from_networkx(networkx.wheel_graph(5001), "weight", "field", "minus")
    assert (graph.max_degree, graph.colours.max()) == (5000, 2)


@pytest.mark.parametrize("nodes", [["é", "b c", "7"], [5, 9, -2]])
def test_a_graph_comes_back_from_hdf5_with_its_colours(tmp_path, nodes):
    source = networkx.path_graph(nodes)
    source.nodes[nodes[0]]["field"] = 0.25
    graph = graph_from_networkx(source, "weight", "field", "plus")
    with h5py.File(tmp_path / "graph.h5", "w") as file:
        for name, array in {**graph.to_arrays(), "colours": np.array([2, 1, 0])}.items():
            assert array.ndim == len(ARRAY_AXES[name])
            file[name] = array
        again = Graph.from_arrays(file)
    assert again == graph
    assert (again.labels.tolist(), again.colours.tolist()) == (nodes, [2, 1, 0])


def test_a_wrong_stored_colouring_is_refused():
    arrays = graph_from_edges(3, [(1, 2, 1.0)], None).to_arrays()
    with pytest.raises(SpinsweepError, match="sites 1 and 2 share"):
        Graph.from_arrays({**arrays, "colours": np.array([0, 1, 1])})


def test_labels_change_only_the_labelled_identity():
    one, other = (graph_from_networkx(networkx.path_graph(nodes), "weight", "field", "minus") for nodes in ("ab", "xy"))
    assert one.identity == other.identity != graph_from_edges(2, [(0, 1, 2.0)], None).identity
    assert one.labelled_identity != other.labelled_identity
