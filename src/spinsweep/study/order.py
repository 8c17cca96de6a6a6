"""The order parameter of a point: `measure.order`, checked against the point's couplings and shape."""

import numpy as np

from spinsweep.model import Disorder, Lattice, Model
from spinsweep.model.cell_hamiltonian import bond_tensors, has_tensors
from spinsweep.model.modes.spectrum import is_scalar
from spinsweep.observables.base import Order, Wavevector
from spinsweep.study.faults import Fault, under
from spinsweep.study.ladder import mean_couplings
from spinsweep.study.leading import leading_on, mean_cell, plain_order
from spinsweep.study.values import refuse_repeats

_FRUSTRATED = (
    "the couplings are frustrated, so the order parameter is the uniform magnetization and no crossings are sought; "
    "set measure.order to "
)
_TENSORS = (
    "measure.order: auto goes by the isotropic part of the couplings alone, and may miss an order that DMI or "
    "anisotropic exchange brings; set measure.order to leading"
)


def resolve_order(
    asked: str | tuple[Wavevector, ...], model: Model, miniature: Model, disorder: Disorder | None
) -> tuple[Order, bool, tuple[str, ...]]:
    """The order; whether there is none, so that no crossings are sought; and warnings."""
    if asked == "leading":
        return _leading(model, miniature, disorder)
    if asked != "auto":
        return checked_order(asked, model), False, ()
    order, frustrated = auto_order(miniature, disorder)
    if frustrated:
        choice = "leading, or to wavevectors" if isinstance(model.geometry, Lattice) else "choose one"
        return order, True, (_FRUSTRATED + choice,)
    return order, False, (_TENSORS,) * (has_tensors(model) and not is_scalar(bond_tensors(model)))


def _leading(model: Model, miniature: Model, disorder: Disorder | None) -> tuple[Order, bool, tuple[str, ...]]:
    lattice = model.geometry
    if not isinstance(lattice, Lattice) or not isinstance(miniature.geometry, Lattice):
        raise Fault("leading comes from J(q), and a graph has no cell to transform; use auto, uniform or staggered")
    material = mean_cell(model, disorder)
    if not material.tensors.any():  # free spins, or a glass, which has the overlap for an order parameter
        return "uniform", False, ()
    leading = leading_on(material, lattice.shape, lattice.periodic)
    return plain_order(leading, lattice, miniature.geometry), leading.is_degenerate, leading.warnings


def auto_order(miniature: Model, disorder: Disorder | None) -> tuple[Order, bool]:
    """The order that satisfies every bond on average, and whether there is none and `uniform` only stands in."""
    couplings, geometry = mean_couplings(miniature, disorder), miniature.geometry
    if np.all(couplings >= 0):
        return "uniform", False
    signs, bonds = geometry.sublattice_signs, geometry.bonds
    if signs is not None and np.all(couplings * signs[bonds.first] * signs[bonds.second] >= 0):
        return "staggered", False
    # Random bonds have the overlap for an order parameter.
    return "uniform", disorder is None or disorder.bonds == "none"


def checked_order(order: str | tuple[Wavevector, ...], model: Model) -> Order:
    geometry = model.geometry
    if order == "staggered" and not geometry.is_bipartite:
        if isinstance(geometry, Lattice):
            what, fix = f"this lattice at size {list(geometry.shape)}", "use even periodic sides, or wavevectors"
        else:
            what, fix = "this graph", "use uniform"
        raise Fault(f"staggered needs two sublattices, and {what} is not bipartite; {fix}")
    if isinstance(order, str):
        return order
    if not isinstance(geometry, Lattice):
        raise Fault("a graph has no positions, and so no wavevectors; use uniform or staggered")
    fitted = []
    for index, vector in enumerate(order):
        with under(index):
            fitted.append(_fitted(vector, geometry))
    refuse_repeats(fitted)
    return tuple(fitted)


def _fitted(vector: tuple[float, ...], lattice: Lattice) -> tuple[float, ...]:
    """On a periodic axis of L cells a component is k/L; 0.333 stands for 1/3."""
    if len(vector) != len(lattice.shape):
        raise Fault(f"{list(vector)} does not suit dimension {len(lattice.shape)}; give one number for each axis")
    fitted = []
    for component, side, periodic in zip(vector, lattice.shape, lattice.periodic, strict=True):
        waves = round(component * side)
        if periodic and abs(component * side - waves) > min(5e-4 * side, 0.1):
            text = f"{component:g} does not fit a periodic side of {side}, as their product is not whole"
            raise Fault(f"{text}; change the size, or use {waves}/{side}")
        fitted.append(waves / side if periodic else component)
    return tuple(fitted)
