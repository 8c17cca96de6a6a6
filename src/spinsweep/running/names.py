"""What progress lines and tasks call the points and the jobs that they work on."""

from collections.abc import Sequence

from spinsweep.archive.points import geometry_symbol, point_name, scan_name
from spinsweep.study import Job, Point


def points_name(points: Sequence[Point]) -> str:
    symbol = geometry_symbol(points[0].model.geometry)
    first, last = (point_name(point.label, point.scan, symbol=symbol) for point in (points[0], points[-1]))
    if points[0].label == points[-1].label:
        last = scan_name(points[-1].scan)
    return first if len(points) == 1 else f"{len(points)} points, {first} to {last}"


def jobs_name(jobs: Sequence[Job]) -> str:
    points = list({job.point.index: job.point for job in jobs}.values())
    if len(points) > 1 or jobs[0].job_count == 1:
        return points_name(points)
    which = f"job {jobs[0].index + 1}" if len(jobs) == 1 else f"jobs {jobs[0].index + 1} to {jobs[-1].index + 1}"
    return f"{points_name(points)}, {which} of {jobs[0].job_count}"
