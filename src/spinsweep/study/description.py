"""What was understood of a study, said back: H, its units, the neighbour shells, and what mean-field theory expects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Floats
from spinsweep.model import Lattice, Model
from spinsweep.model.geometry.cell import TOLERANCE, cell_kinds
from spinsweep.model.material import Material
from spinsweep.study.dynamics import describe_dynamics
from spinsweep.study.expectation import expectation
from spinsweep.study.idle_keys import idle_key_warnings
from spinsweep.study.leading import cell_of
from spinsweep.study.points import Point
from spinsweep.study.schema import Study

SHELLS_IN_FULL, SHELLS_IN_BRIEF = 12, 4
ROUNDING = 1e-12  # of the largest coupling

_BONDS = {"ising": "sᵢ sⱼ", "blume_capel": "sᵢ sⱼ", "potts": "δ(sᵢ, sⱼ)", "clock": "cos(θᵢ - θⱼ)"}
_SITES = {"ising": "s", "blume_capel": "s", "potts": "δ(s, 0)", "clock": "cos θ"}
_NOT_XXZ = "model.coupling lists neighbour shells, not x, y and z; for XXZ, give model.coupling and model.coupling_z."


class Shell(NamedTuple):
    distance: str
    neighbours: str  # of a site, on average
    coupling: str  # the isotropic part
    rest: dict[str, str]  # the largest size of each other part, by its symbol


@dataclass(frozen=True)
class Description:
    """Of the study's first scanned values."""

    source: tuple[str, ...] = ()  # a material file's description and notes
    warnings: tuple[str, ...] = ()
    hamiltonian: str = ""
    shells: tuple[Shell, ...] = ()
    unit: str = ""  # of energy, after a space
    where: str = ""  # the scanned values, after a space
    hint: str = ""
    expected: str = ""
    dynamics: str = ""

    def brief(self) -> list[str]:
        """At most three lines, after those of a material file."""
        texts = [
            f"{shell.neighbours} at distance {shell.distance} with J = {shell.coupling}{self.unit}"
            + "".join(f", {symbol} {size}" for symbol, size in shell.rest.items() if size != "0")
            for shell in self.shells[:SHELLS_IN_BRIEF]
        ]
        if more := len(self.shells) - len(texts):
            texts.append(f"{more} more up to {self.shells[-1].distance}")
        shells = f"{self.heading} {'; '.join(texts)}. {self.hint}".strip() if texts else ""
        return [line for line in (*self.source, self.hamiltonian, shells, self.expected, self.dynamics) if line]

    @property
    def heading(self) -> str:
        return f"{len(self.shells)} shell{'s' * (len(self.shells) > 1)} of neighbours{self.where}:"

    def table(self) -> list[dict[str, str]]:
        unit = self.unit and f" ({self.unit.strip()})"
        return [
            {"shell": str(index), "distance": shell.distance, "neighbours": shell.neighbours}
            | {f"{symbol}{unit}": size for symbol, size in {"J": shell.coupling, **shell.rest}.items()}
            for index, shell in enumerate(self.shells[:SHELLS_IN_FULL])
        ]

    def after_table(self) -> list[str]:
        more = len(self.shells) - SHELLS_IN_FULL
        cut = f"and {more} more, up to distance {self.shells[-1].distance}" if more > 0 else ""
        return [line for line in (cut, self.hint, self.expected, self.dynamics) if line]


def describe(study: Study, points: Sequence[Point]) -> Description:
    """A graph describes itself, so only its units are said here."""
    point = max((each for each in points if each.scan == points[0].scan), key=lambda each: each.model.sites)
    model, lattice = point.model, point.model.geometry
    idle = tuple(idle_key_warnings(study))
    if not isinstance(lattice, Lattice):
        return Description(warnings=idle, hamiltonian=_units(model, points) if model.units else "")
    read, material = lattice.cell.material, cell_of(model)
    last = cell_of(points[-1].model) if point.scan else material
    scanned = (f"{key} = {_numbers(value)}" for key, value in point.scan.items() if key != "model.field")
    where = ", ".join(scanned)
    where = where and f" at {where}"
    length = lattice.cell.neighbour_distance if lattice.cell.kind in cell_kinds() else 1.0  # others keep their unit
    return Description(
        source=(read.description, *read.notes) if read else (),
        warnings=(*lattice.cell.warnings, *(read.warnings if read else ()), *idle),
        hamiltonian=f"{_formula(points, (material, last))}{_counting(study, model)}. {_units(model, points)}",
        shells=_shells(material, model.energy_scale, length),
        unit=f" {model.units.energy}" if model.units else "",
        where=where,
        hint=_NOT_XXZ * _looks_like_components(model),
        expected=expectation(point, where, study.measure.order),
        dynamics=describe_dynamics(model, point.dynamics),
    )


def _formula(points: Sequence[Point], materials: Sequence[Material]) -> str:
    model = points[0].model
    disorders = [point.disorder for point in points if point.disorder]
    parts = {symbol for material in materials for symbol in _rest(material)}
    spin, in_tesla = _SITES.get(model.kind), model.units is not None and model.units.field == "T"
    is_anisotropic = any(point.model.anisotropy for point in points) or any(m.anisotropy.any() for m in materials)
    terms = {
        f"-Σ J {_BONDS.get(model.kind, 'Sᵢ·Sⱼ')}": True,
        "- Σ Sᵢ·J_ani·Sⱼ": "|J_ani|" in parts,
        "- Σ DMI·(Sᵢ × Sⱼ)": "|DMI|" in parts,
        f"+ Σ D {'s²' if spin else '(S·n)²'}": is_anisotropic,
        f"- Σ {'μ B' if in_tesla else 'h'}{f' {spin}' if spin else '·S'}": any(point.has_field for point in points)
        or any(disorder.random_field for disorder in disorders),
    }
    random = {"bimodal": ", J of random sign", "gaussian": ", J the width of Gaussian bonds"}
    bonds = "".join(text for name, text in random.items() if any(disorder.bonds == name for disorder in disorders))
    return f"H = {' '.join(term for term, is_there in terms.items() if is_there)}, with each pair once{bonds}"


def _counting(study: Study, model: Model) -> str:
    given = study.model
    factors = ["2 (model.pairs: twice)"] * (given.pairs == "twice")
    if given.spin_length not in (None, 1):
        factors.append(f"{given.spin_length**2:.6g} (model.spin_length: {given.spin_length:g})")
    spins = " and unit spins" * (model.kind in ("xy", "heisenberg"))
    return f"{spins}; J is the given value times {' and '.join(factors)}" if factors else spins


def _units(model: Model, points: Sequence[Point]) -> str:
    if not (units := model.units):
        return "There are no units: k_B = 1."
    field = f", fields in {units.field}" * any(point.has_field for point in points)
    return f"Energies are in {units.energy}{field} and temperatures in {units.temperature}."


def _isotropic(material: Material) -> Floats:
    return np.asarray(np.trace(material.tensors, axis1=1, axis2=2) / material.components)


def _rest(material: Material) -> dict[str, Floats]:
    """By bond: the largest entry of the symmetric, traceless part, and the length of the DMI vector, if any has one."""
    tensors = material.tensors
    symmetric = (tensors + tensors.mT) / 2 - _isotropic(material)[:, None, None] * np.eye(material.components)
    sizes = {
        "|J_ani|": np.abs(symmetric).max(axis=(1, 2)),
        "|DMI|": np.linalg.norm(tensors - tensors.mT, axis=(1, 2)) / 8**0.5,
    }
    least = ROUNDING * np.abs(tensors).max(initial=0)
    return {symbol: np.where(size > least, size, 0) for symbol, size in sizes.items() if (size > least).any()}


def _shells(material: Material, energy_scale: float, unit_length: float) -> tuple[Shell, ...]:
    lengths = np.linalg.norm(material.bond_vectors, axis=1) / unit_length
    couplings, rest = _isotropic(material) / energy_scale, _rest(material)
    order = np.argsort(lengths)
    starts = np.flatnonzero(np.diff(lengths[order]) > TOLERANCE * lengths[order][1:]) + 1
    return tuple(
        Shell(
            f"{lengths[bonds].mean():.4g}",
            f"{2 * len(bonds) / material.sites:.4g}",
            _range(couplings[bonds]),
            {symbol: f"{sizes[bonds].max() / energy_scale:.3g}" for symbol, sizes in rest.items()},
        )
        for bonds in np.split(order, starts)
        if len(bonds)
    )


def _range(values: Floats) -> str:
    """One number where they differ by no more than DFT's noise."""
    if np.ptp(values) <= 2e-3 * np.abs(values).max():
        return f"{values.mean() + 0.0:.5g}"
    return f"{values.min() + 0.0:.5g} to {values.max() + 0.0:.5g}"


def _numbers(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_numbers, value))}]"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _looks_like_components(model: Model) -> bool:
    """Three couplings of which the first two are equal, or which hardly fall off, as shells would."""
    if model.kind != "heisenberg" or len(model.coupling) != 3 or model.value("coupling_z") is not None:
        return False
    x, y, z = model.coupling
    return x != 0 and (x == y or all(0.5 <= each / x <= 2 for each in (y, z)))
