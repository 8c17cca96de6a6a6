"""Critical points: which of a study's points are compared with which, and through which order parameter."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from fractions import Fraction
from itertools import groupby
from typing import Any

from spinsweep.analysis.critical import find_critical
from spinsweep.analysis.data import PointData
from spinsweep.archive.points import scan_name
from spinsweep.model import Lattice
from spinsweep.observables.order import is_on_one_axis
from spinsweep.study import Point

# Past these, random bonds leave little or no uniform order; the overlap sees any transition that is left.
GLASSY_MINORITY = 0.2  # the share of ±J bonds with the rarer sign
GLASSY_MEAN = 0.6  # |mean| over the width of Gaussian bonds


def compare_sizes(
    points: Sequence[Point], load: Callable[[Point], PointData]
) -> tuple[list[dict[str, Any]], list[str]]:
    """The entries of `critical`, and notes on what was not found, for each set of scan values."""
    entries: list[dict[str, Any]] = []
    notes: list[str] = []
    units = asdict(points[0].model.units) if points and points[0].model.units else {}
    for scan, members in groupby(points, key=lambda point: point.scan):
        found, remarks = _compare(list(members), load)
        entries += [{"scan": dict(scan), **entry} for entry in found]
        notes += [f"{scan_name(scan, units)}: {remark}" if scan else remark for remark in remarks]
    return entries, notes


def is_glass(point: Point) -> bool:
    disorder = point.disorder
    if disorder is None or disorder.bonds == "none" or point.sampling.replicas < 2:
        return False
    if disorder.bonds == "bimodal":
        return min(disorder.p, 1 - disorder.p) >= GLASSY_MINORITY
    return abs(disorder.mean) < GLASSY_MEAN * max(map(abs, point.model.coupling))


def _compare(points: list[Point], load: Callable[[Point], PointData]) -> tuple[list[dict[str, Any]], list[str]]:
    model = points[0].model
    if not isinstance(model.geometry, Lattice) or (len(points) == 1 and model.kind != "xy"):
        return [], []
    shapes = [point.shape for point in points]
    # The axes that grow are the system's dimensions: a slab of fixed thickness is two-dimensional.
    axes = [axis for axis, sides in enumerate(zip(*shapes, strict=True)) if len(set(sides)) > 1]
    if len(points) == 1:
        axes = [axis for axis, side in enumerate(shapes[0]) if side > 1] or [0]
    if len({tuple(Fraction(shape[axis], shape[axes[0]]) for axis in axes) for shape in shapes}) > 1:
        return [], ["no crossings: the sizes differ in their proportions, so they do not scale into each other"]
    if len(axes) == 1 < len(shapes[0]):
        return [], ["no crossings: the sizes grow along one axis only"] * (len(points) > 1)
    return find_critical(
        [max(shape[axis] for axis in axes) for shape in shapes],
        [load(point) for point in points],
        kind="ising" if all(is_on_one_axis(point.order) for point in points) else model.kind,
        q=model.q,
        dimension=len(axes),
        glass=all(map(is_glass, points)),
        frustrated=any(point.frustrated for point in points),
    )
