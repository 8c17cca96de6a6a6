"""The energy and the signed magnetization along the field, which the engines read together."""

import math

import numpy as np

from spinsweep.model.disorder import GAUSSIAN_LIMIT
from spinsweep.observables.base import Family, Observable, response
from spinsweep.observables.sums import Moment, Sum, Wave

TERM_BITS = 23  # of a coupling, which float32 must hold exactly


class Thermal(Family):
    name = "thermal"
    moments = (
        Moment("energy", "energy", "sum", "energy"),
        Moment("energy2", "energy", "square", "energy"),
        Moment("magnetization", "magnetization", "sum", "magnetization"),
        Moment("magnetization2", "magnetization", "square", "magnetization"),
    )
    observables = (
        Observable("energy", "Energy per site", "e", 0, "energy", unit="energy"),
        response("specific_heat", "Specific heat", "c", 1, "energy", 2, "k_B"),
        Observable("magnetization", "Signed magnetization", "magnetization", 40, "magnetization"),
        response(
            "uniform_susceptibility",
            "Uniform susceptibility",
            "βN var(magnetization)",
            41,
            "magnetization",
            1,
            "1/energy",
        ),
    )

    def declare(self) -> None:
        self.sums = {"energy": self._energy(), "magnetization": Sum.up_to(self.model.sites, self.model.sites)}
        self.waves = [Wave("magnetization")]

    def _energy(self) -> Sum:
        model, disorder = self.model, self.system.disorder
        geometry = model.geometry
        if self.system.is_torus:
            bonds, weights, fields = np.abs(model.coupling[:1]), np.ones(1), np.abs([model.field])
        else:
            bonds, weights, fields = np.abs(model.couplings), np.abs(geometry.bonds.weight), np.abs(model.fields)
        if disorder and disorder.bonds == "gaussian":
            bonds = GAUSSIAN_LIMIT * bonds + abs(disorder.mean) * weights
        if disorder:
            fields = fields + GAUSSIAN_LIMIT * disorder.random_field
        largest = max(bonds.max(initial=0), fields.max(), abs(model.anisotropy)) or 1.0
        reference = abs(model.coupling[0]) or largest  # so that multiples of J are exact
        quantum = math.ldexp(reference, math.frexp(largest / reference)[1] - TERM_BITS)
        bound = math.fsum(bonds) * geometry.bond_count / max(1, len(bonds))
        bound += (math.fsum(fields) / len(fields) + abs(model.anisotropy)) * model.sites
        return Sum.up_to(bound * (1 + 2.0**-10), model.sites, quantum)
