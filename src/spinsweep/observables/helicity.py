"""The helicity modulus of XY spins on a periodic lattice, from Σ J x² cos Δθ and, for each axis, Σ J x sin Δθ."""

import math
from functools import cached_property

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model import GAUSSIAN_LIMIT, Lattice, Sample
from spinsweep.observables.base import Averages, Family, Observable, Snapshot
from spinsweep.observables.sums import WEIGHT_BITS, Moment, Sum


def _estimate(of: Averages) -> Floats:
    return (of.moments["twist_cos"] - of.betas * of.sites * of.moments["twist_sin2"]) * of.sites / (of.volume or np.nan)


class Helicity(Family):
    name = "helicity"
    moments = (Moment("twist_cos", "twist_cos", "sum", "energy"), Moment("twist_sin2", "twist_sin", "square", "energy"))
    observables = (
        Observable(
            "helicity", "Helicity modulus", "Υ", 24, "twist_cos", _estimate, "energy", kinds=("xy",), needs_torus=True
        ),
    )

    def declare(self) -> None:
        lattice, disorder = self.model.geometry, self.system.disorder
        if self.system.order is None or self.model.kind != "xy" or not isinstance(lattice, Lattice):
            return
        if not any(lattice.periodic) or not lattice.bond_count:
            return
        self.lattice, bonds = lattice, lattice.cell_bonds
        spread, mean = (GAUSSIAN_LIMIT, abs(disorder.mean)) if disorder and disorder.bonds == "gaussian" else (1.0, 0.0)
        strengths = np.array([abs(b.weight) * (spread * abs(self.model.coupling[b.shell]) + mean) for b in bonds])
        bounds = np.abs(self._levers(lattice.cell.steps(bonds) @ lattice.vectors)) * strengths
        for name, part in (("twist_cos", bounds[:1]), ("twist_sin", bounds[1:])):
            quantum, pooled = math.ldexp(1.0, math.frexp(part.max())[1]), math.sqrt(len(part))
            self.sums[name] = Sum.up_to(quantum * lattice.bond_count * pooled, lattice.sites * pooled, quantum)
            self.rows += [name] * len(part)

    def _levers(self, bond_vectors: Floats) -> Floats:
        """(row, bond): the mean of x² over the periodic axes, then the projection x on each of them."""
        axes = self.lattice.vectors[list(self.lattice.periodic)]
        projections = axes @ bond_vectors.T / np.linalg.norm(axes, axis=1)[:, None]
        return np.vstack([(projections**2).mean(axis=0), projections])

    @cached_property
    def levers(self) -> Floats:
        return np.asarray(self._levers(self.lattice.bond_vectors) / [[self.sums[name].quantum] for name in self.rows])

    def read(self, snapshot: Snapshot) -> Floats:
        a, b = snapshot.spins[self.lattice.bonds.first], snapshot.spins[self.lattice.bonds.second]
        cosines, sines = self.model.spin.pair(a, b), a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
        levers, couplings = self.levers, snapshot.couplings
        return np.vstack([levers[:1] @ (couplings * cosines), levers[1:] @ (couplings * sines)])

    def tables(self, sample: Sample) -> dict[str, Array]:
        unit = self.sums["twist_cos"].quantum  # a power of two, which keeps both within float32 for any J
        couplings, levers = sample.couplings / unit, self.levers * unit * 2**WEIGHT_BITS
        return {"couplings": couplings.astype(np.float32), "levers": levers.astype(np.float32)}
