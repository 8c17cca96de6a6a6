"""The overlap q of two replicas of one disorder sample, which orders in a glass, and that of their bonds."""

from functools import partial

import numpy as np

from spinsweep.arrays import Floats
from spinsweep.observables.base import Observable, Snapshot
from spinsweep.observables.order import OrderParameter, binder, correlation_length
from spinsweep.observables.sums import Moment, Sum

_glassy = partial(Observable, needs_disorder=True)


class Overlap(OrderParameter):
    name = "overlap"
    moments = (
        Moment("overlap2", "overlap", "square", "overlap2"),
        Moment("overlap4", "overlap", "fourth", "overlap2"),
        Moment("overlap_wave2", "overlap_wave", "square", "overlap2"),
        Moment("link_overlap", "link", "sum", "link_overlap"),
    )
    observables = (
        _glassy("overlap2", "Squared overlap", "[q²]", 12, "overlap2"),
        _glassy("overlap4", "Fourth moment of the overlap", "[q⁴]", 13, "overlap4"),
        _glassy(
            *("overlap_binder", "Overlap Binder cumulant", "1 − [q⁴]/3[q²]²", 11, "overlap2"),
            partial(binder, "overlap"),
            by_sample=False,
        ),
        _glassy(
            *("overlap_correlation_length", "Overlap correlation length", "ξ/L of q", 10, "overlap2"),
            partial(correlation_length, "overlap2", "overlap_wave2"),
            by_sample=False,
        ),
        _glassy("link_overlap", "Link overlap", "link overlap", 14, "link_overlap"),
    )

    def declare(self) -> None:
        if self.system.order is not None and self.system.disorder and self.system.replicas > 1:
            self.add_waves("overlap", "overlap_wave", "uniform")
            bonds = self.model.geometry.bond_count
            self.sums["link"], self.rows = Sum.up_to(bonds, max(1, bonds)), ["link"]

    def read(self, snapshot: Snapshot) -> Floats:
        bonds = self.model.geometry.bonds
        dots = (snapshot.vectors[bonds.first] * snapshot.vectors[bonds.second]).sum(axis=-1)
        return np.asarray((dots * dots[:, snapshot.partners]).sum(axis=0)[None])
