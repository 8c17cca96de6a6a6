"""XY spins: unit vectors in the plane, with the field along x. On a periodic lattice they have a helicity."""

import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.sampling.kinds.vector import Vector
from spinsweep.sampling.measurement.spec import WEIGHT_BITS, Group, MeasurementSpec, Order
from spinsweep.sampling.numerics.disorder import GAUSSIAN_LIMIT

if TYPE_CHECKING:
    from spinsweep.sampling.device.readers import Reader
    from spinsweep.sampling.device.state import DeviceState


class XY(Vector):
    field_axis = 0

    def proposal(self, spins: Array, widths: Array, random: Array) -> Array:
        """Uniform over the angles within π × width of the spin."""
        angles, (x, y) = np.pi * widths * random[..., 0].view(np.int32) / 2**31, np.moveaxis(spins, -1, 0)
        cos, sin = np.cos(angles), np.sin(angles)
        return np.stack([cos * x - sin * y, cos * y + sin * x], axis=-1)

    def spec(self, order: Order) -> MeasurementSpec:
        spec, lattice, disorder = super().spec(order), self.model.geometry, self.chains.disorder
        if not isinstance(lattice, Lattice) or not any(lattice.periodic) or not lattice.bond_count:
            return spec
        # The bounds hold for every sample, so that all jobs of a point share one unit.
        cell_bonds, spread, mean = lattice.cell_bonds, 1.0, 0.0
        if disorder and disorder.bonds == "gaussian":
            spread, mean = GAUSSIAN_LIMIT, abs(disorder.mean)
        strengths = np.array([abs(b.weight) * (spread * abs(self.model.coupling[b.shell]) + mean) for b in cell_bonds])
        terms = np.abs(_levers(lattice, lattice.cell.steps(cell_bonds) @ lattice.vectors)) * strengths
        for name, part in (("twist_cos", terms[:1]), ("twist_sin", terms[1:])):
            quantum, pooled = math.ldexp(1.0, math.frexp(part.max())[1]), math.sqrt(len(part))
            spec.groups[name] = Group.up_to(quantum * lattice.bond_count * pooled, lattice.sites * pooled, quantum)
        return spec

    @cached_property
    def _bond_levers(self) -> Floats:
        assert isinstance(self.model.geometry, Lattice)
        return _levers(self.model.geometry, self.model.geometry.bond_vectors)

    def _twist_groups(self) -> list[str]:
        return ["twist_cos"] + ["twist_sin"] * (len(self._bond_levers) - 1)

    def _levers_in_quanta(self, spec: MeasurementSpec) -> Floats:
        quanta: Floats = np.array([[spec.groups[name].quantum] for name in self._twist_groups()])
        return self._bond_levers / quanta

    def further_sums(self, spins: Array, spec: MeasurementSpec) -> dict[str, Floats]:
        from spinsweep.sampling.host.colours import by_chain

        if "twist_cos" not in spec.groups:
            return {}
        bonds, levers = self.model.geometry.bonds, self._levers_in_quanta(spec)
        a, b, couplings = spins[bonds.first], spins[bonds.second], by_chain(self.chains, self.chains.terms.couplings)
        sines = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
        return {"twist_cos": levers[:1] @ (couplings * self.pair(a, b)), "twist_sin": levers[1:] @ (couplings * sines)}

    def device_readers(self, device: "DeviceState", spec: MeasurementSpec) -> list["Reader"]:
        from spinsweep.sampling.device.readers import Row, SumReader

        readers = super().device_readers(device, spec)
        if "twist_cos" in spec.groups:
            couplings = device.upload(self.chains.terms.couplings.astype(np.float32))
            levers = device.upload((self._levers_in_quanta(spec) * 2**WEIGHT_BITS).astype(np.float32))
            rows, bonds = [Row(name) for name in self._twist_groups()], self.model.geometry.bond_count
            readers.append(SumReader(device, "helicity", rows, bonds, couplings=couplings, levers=levers))
        return readers


def _levers(lattice: Lattice, bond_vectors: Floats) -> Floats:
    """(row, bond): the mean of x² over the periodic axes, then the projection x on each of them."""
    axes = lattice.vectors[list(lattice.periodic)]
    projections = axes @ bond_vectors.T / np.linalg.norm(axes, axis=1)[:, None]
    return np.vstack([(projections**2).mean(axis=0), projections])


KIND = XY
