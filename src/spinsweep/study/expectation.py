"""What mean-field theory expects of a point on a lattice, at zero field: a critical temperature and an order."""

import math
from dataclasses import replace

import numpy as np

from spinsweep.model import Lattice, Model
from spinsweep.model.material import Material
from spinsweep.model.modes import mean_field_temperature
from spinsweep.model.modes.spectrum import is_scalar
from spinsweep.study.leading import leading_on, mean_cell
from spinsweep.study.points import Point

MOST_AXES, MOST_ROWS = 3, 48  # of a J(q) that is searched only to be described: beyond these it takes seconds


def expectation(point: Point, where: str, asked: object) -> str:
    """One sentence, or none where it is out of reach. `asked` is `measure.order` as given."""
    model, lattice = point.model, point.model.geometry
    assert isinstance(lattice, Lattice)
    material = mean_cell(model, point.disorder)
    inside = _inside(material, lattice)
    if not inside.tensors.any():
        return f"No order is expected{where}: the mean of every coupling is 0."
    is_isotropic = is_scalar(inside.tensors) and is_scalar(inside.anisotropy)
    is_small = lattice.dimension <= MOST_AXES and inside.sites * (1 if is_isotropic else inside.components) <= MOST_ROWS
    is_ferromagnet = is_scalar(inside.tensors) and bool((inside.tensors >= 0).all())
    is_neel = is_scalar(inside.tensors) and asked == "auto" and point.order == "staggered"
    is_searched = is_small or asked == "leading" or lattice.cell.material is not None
    if not (is_searched or is_ferromagnet or is_neel):
        return ""
    try:
        with np.errstate(all="ignore"):
            is_plain = is_ferromagnet or is_neel
            top = _unfrustrated_top(inside) if is_plain else mean_field_temperature(inside) * inside.components
            if is_plain and (is_isotropic or not is_searched):
                order = "ferromagnetic" if is_ferromagnet else "antiferromagnetic"
            else:
                order = leading_on(material, lattice.shape, lattice.periodic).description
            top *= 1 - (point.disorder.vacancies if point.disorder else 0)
            temperature = _temperature(model, top, is_ferromagnet)
    except (ArithmeticError, ValueError, np.linalg.LinAlgError):  # a study runs without a forecast, too
        return ""
    if temperature is None:
        return f"Mean-field theory has no continuous transition{where}. Order expected, if any: {order}."
    unit = f" {model.units.temperature}" if model.units else ""
    left_out = ["D"] * (not is_scalar(material.anisotropy)) + ["the field"] * bool(model.field)
    without = f", without {' and '.join(left_out)}" * bool(left_out)
    return f"Mean-field Tc{where}: {temperature:.4g}{unit}{without}. Order expected: {order}."


def _inside(material: Material, lattice: Lattice) -> Material:
    """Without the bonds that are longer than an open axis."""
    kept = np.asarray(((np.abs(material.offsets) < lattice.shape) | lattice.periodic).all(axis=1))
    return material if kept.all() else replace(material, tensors=material.tensors * kept[:, None, None])


def _unfrustrated_top(material: Material) -> float:
    """Where one state satisfies every bond, the top of J(q) is that of a ferromagnet with |J| at q = 0."""
    matrix = np.zeros((material.sites, material.sites))
    np.add.at(matrix, (material.first, material.second), np.abs(material.tensors[:, 0, 0]))
    return float(np.linalg.eigvalsh(matrix + matrix.T)[-1])


def _temperature(model: Model, top: float, is_ferromagnet: bool) -> float | None:
    """From the top of J(q). That of vector spins leaves out a single-ion anisotropy."""
    q = model.q or 0
    if model.kind == "blume_capel":
        from scipy.optimize import brentq

        # T = 2 top/(2 + exp(D/T)), down to the tricritical point at T = top/3.
        if model.anisotropy >= top * math.log(4) / 3:
            return None
        share = model.anisotropy / top
        return top * float(brentq(lambda t: t - 2 / (2 + math.exp(share / t)), 1 / 3, 1))
    if (model.kind, q) == ("clock", 2):
        return top
    if (model.kind, q) == ("clock", 3) and is_ferromagnet:  # three-state Potts spins, with 3J/2
        return 1.5 * _potts(3) * top
    if model.kind == "potts":
        return top * (_potts(q) if q > 2 and is_ferromagnet else 1 / q)
    return top / model.spin.components


def _potts(q: int) -> float:
    """Tc/zJ of the ferromagnet's first-order transition."""
    return (q - 2) / (2 * (q - 1) * math.log(q - 1))
