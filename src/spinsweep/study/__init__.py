"""Studies: their keys, how they are read, and the points and jobs that they stand for."""

from spinsweep.study.plan import Job, Plan, make_plan
from spinsweep.study.points import Point
from spinsweep.study.schema import Study

__all__ = ["Job", "Plan", "Point", "Study", "make_plan"]
