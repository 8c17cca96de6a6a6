"""Which updates each model allows. Both functions give the reason for a refusal, or None."""

from spinsweep.model.disorder import Disorder
from spinsweep.model.geometry.lattice import Lattice
from spinsweep.model.hamiltonian import Model
from spinsweep.model.spins import SPINS


def refuse_missing_update(kind: str, update: str) -> str | None:
    updates = SPINS[kind].updates
    return None if update in updates else f"{kind} has no {update} update; use {' or '.join(updates)}"


def refuse_update(model: Model, disorder: Disorder | None, update: str) -> str | None:
    if (missing := refuse_missing_update(model.kind, update)) or update != "swendsen_wang":
        return missing
    fix = "use heat_bath or metropolis"
    if model.anisotropy:
        return f"swendsen_wang would break detailed balance with model.anisotropy = {model.anisotropy:g}; {fix}"
    if model.kind == "potts" and (source := _negative_bonds(model, disorder)):
        return f"swendsen_wang for potts needs bonds with J >= 0, and {source} gives negative ones; {fix}"
    return None


def _negative_bonds(model: Model, disorder: Disorder | None) -> str | None:
    if disorder and (disorder.bonds == "gaussian" or (disorder.bonds == "bimodal" and disorder.p)):
        return f"`disorder.bonds: {disorder.bonds}`"
    geometry, coupling = model.geometry, ", ".join(f"{value:g}" for value in model.coupling)
    if isinstance(geometry, Lattice):
        negative = any(model.coupling[bond.shell] * bond.weight < 0 for bond in geometry.cell_bonds)
        return f"model.coupling = {coupling} on this lattice" if negative else None
    return f"model.coupling = {coupling} with this graph's weights and sign" if (model.couplings < 0).any() else None
