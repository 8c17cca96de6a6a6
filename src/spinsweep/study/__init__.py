"""Studies: their keys, how they are read, and the points and jobs that they stand for."""

from spinsweep.study.schema import Study

__all__ = ["Study"]
