"""Graphs from Python objects: lists of edges, networkx graphs and dimod models."""

import numbers
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spinsweep.arrays import Floats
from spinsweep.errors import InputError
from spinsweep.model.geometry.graph import MAX_EDGES, MAX_SITES, Graph
from spinsweep.model.geometry.objective import MAX_WEIGHT, Objective

Edges = Iterable[Sequence[Any]] | NDArray[Any]


def graph_from_edges(n: int, edges: Edges, fields: ArrayLike | None) -> Graph:
    return _checked_objective(n, edges, fields).graph("minus")


def graph_from_networkx(graph: Any, weight: str, field: str, sign: str) -> Graph:
    if not hasattr(graph, "is_directed"):
        raise InputError(f"graph: a {type(graph).__name__}; give a networkx graph")
    site, labels = number_nodes(graph.nodes)
    edges = list(graph.edges(data=weight, default=1.0))
    for first, second, value in edges:
        if first == second:
            raise InputError(f"graph: node {first!r} has an edge to itself; remove it, or use the attribute {field!r}")
        both_ways = graph.is_directed() and graph.has_edge(second, first)
        if both_ways and (graph.is_multigraph() or graph[second][first].get(weight, 1.0) != value):
            raise InputError(f"graph: {first!r} and {second!r} are joined by unlike arcs; give an undirected graph")
    if graph.is_directed():
        edges = [(a, b, value) for a, b, value in edges if site[a] < site[b] or not graph.has_edge(b, a)]
    fields = [graph.nodes[node].get(field, 0.0) for node in site]
    return _checked_objective(len(site), [(site[a], site[b], value) for a, b, value in edges], fields).graph(
        sign, labels
    )


def graph_from_dimod(model: Any) -> Graph:
    vartype = getattr(getattr(model, "vartype", None), "name", None)
    if vartype not in ("SPIN", "BINARY") or not hasattr(model, "quadratic"):
        raise InputError(f"bqm: a {type(model).__name__}; give a dimod.BinaryQuadraticModel")
    site, labels = number_nodes(model.variables)
    edges = [(site[first], site[second], bias) for (first, second), bias in model.quadratic.items()]
    fields = [model.linear[node] for node in site]
    offset = float(_checked_numbers("offset", model.offset))
    return _checked_objective(len(site), edges, fields, offset, vartype == "BINARY").graph("plus", labels)


def label_array(nodes: Sequence[Hashable]) -> NDArray[Any]:
    """Whole numbers stay numbers; anything else becomes text."""
    if all(isinstance(node, numbers.Integral) and -(2**53) < int(node) < 2**53 for node in nodes):
        return np.array(nodes, np.int64)
    return np.array([str(node) for node in nodes])


def number_nodes(nodes: Iterable[Any]) -> tuple[dict[Any, int], NDArray[Any]]:
    """Nodes 0 to n - 1 are their own sites; others are numbered in their order."""
    ordered = list(nodes)
    if set(ordered) == set(range(len(ordered))):
        ordered = list(range(len(ordered)))
    return {node: site for site, node in enumerate(ordered)}, label_array(ordered)


def _checked_numbers(name: str, values: Any) -> Floats:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name}: {values!r:.60}; give numbers, in rows of one length") from None
    wrong = array[~(np.abs(array) <= MAX_WEIGHT)]
    if wrong.size:
        raise InputError(f"{name}: holds {wrong[0]}; give finite numbers within ±{MAX_WEIGHT:g}")
    return array


def _checked_objective(
    n: int, edges: Edges, fields: ArrayLike | None, offset: float = 0.0, binary: bool = False
) -> Objective:
    if not isinstance(n, numbers.Integral) or not 1 <= n <= MAX_SITES:
        raise InputError(f"n: {n!r} sites; give a whole number from 1 to {MAX_SITES:,}")
    if isinstance(edges, Mapping) or not isinstance(edges, Iterable):
        raise InputError(f"edges: a {type(edges).__name__}; give a list of (i, j, J)")
    rows = _checked_numbers("edges", edges if isinstance(edges, np.ndarray) else list(edges))
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 3):
        raise InputError(f"edges: has shape {rows.shape}; give each edge as (i, j, J)")
    rows = rows.reshape(-1, 3)
    if len(rows) > MAX_EDGES:
        raise InputError(f"edges: {len(rows):,} edges; give at most {MAX_EDGES:,}")
    ends = rows[:, :2]
    for wrong, fix in (
        (((ends < 0) | (ends >= n) | (ends % 1 != 0)).any(axis=1), f"number the sites from 0 to {n - 1}"),
        (ends[:, 0] == ends[:, 1], "an edge joins two different sites, and a site's own term goes in `fields`"),
    ):
        if wrong.any():
            index = int(wrong.argmax())
            raise InputError(f"edges[{index}]: joins {ends[index, 0]:.15g} and {ends[index, 1]:.15g}; {fix}")
    linear = _checked_numbers("fields", 0.0 if fields is None else fields)
    if linear.shape not in ((), (n,)):
        raise InputError(f"fields: has shape {linear.shape}, but there are {n} sites; give one value for each")
    first, second = (np.concatenate([end.astype(np.int64), np.arange(n)]) for end in ends.T)
    return Objective(int(n), first, second, np.concatenate([rows[:, 2], np.broadcast_to(linear, n)]), offset, binary)
