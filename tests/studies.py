"""Small studies for the tests of spinsweep.study."""

from spinsweep.study import Study
from spinsweep.study.points import study_points

BASE = {"lattice": {"kind": "square", "sizes": [8, 16]}, "temperatures": [2.0, 2.5]}


def make_study(**changes):
    return Study(**(BASE | changes))


def first_point(**changes):
    return study_points(make_study(**changes))[0]


def write_study(folder, text, name="study.yaml"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def graph_study(folder, edges, **changes):
    """`edges` are (i, j, J) from 0."""
    path = folder / "edges.txt"
    path.write_text("".join(f"{i} {j} {weight}\n" for i, j, weight in edges))
    return make_study(lattice=None, graph={"file": path, "format": "edgelist", "sign": "minus"}, **changes)
