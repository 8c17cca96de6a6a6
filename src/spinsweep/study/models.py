"""From a study's model and disorder, in its own units and conventions, to those that the engines take."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from spinsweep.model import Disorder, Geometry, Model, all_terms
from spinsweep.model.cell_hamiltonian import Z
from spinsweep.model.units import Units
from spinsweep.study.faults import Fault
from spinsweep.study.limits import MAX_MAGNITUDE
from spinsweep.study.sections import ModelSection
from spinsweep.study.settings import Parameters, filled_shells


def make_model(
    parameters: Parameters, units: Units | None, geometry: Callable[[int], Geometry], has_listed_bonds: bool
) -> Model:
    """`geometry` gives the lattice for a number of shells, or the graph."""
    given, scale = parameters.model, _bond_scale(parameters.model, units)
    shells = {
        key: tuple(scale * value for value in values)
        for key, values in filled_shells(given, 1, has_listed_bonds).items()
    }
    has_dmi = any(shells["dmi"])
    # Only what differs from its default, since these are part of the seed.
    further: dict[str, Any] = {
        "anisotropy_axis": given.anisotropy_axis,
        "coupling_z": shells["coupling_z"] != shells["coupling"] and shells["coupling_z"],
        "dmi": has_dmi and shells["dmi"],
        "dmi_direction": has_dmi and given.dmi_direction,
        "field_direction": given.field_direction != Z and given.field_direction,
        "gamma": scale * given.gamma,
        "kitaev": scale * given.kitaev,
        "moment": given.moment,
        "spin_length": given.spin_length != 1 and given.spin_length,
    }
    anisotropy = given.anisotropy * given.spin_length**2 * (units.energy_scale if units else 1)
    values = tuple((key, value) for key, value in further.items() if value)
    model = Model(
        given.kind, geometry(len(shells["coupling"])), shells["coupling"], 0.0, anisotropy, given.q, values, units
    )
    _check_moments(model, parameters)
    model = replace(model, field=given.field * model.unit_field)
    if units or given.spin_length != 1:
        _check_magnitudes(model)
    return model


def make_disorder(parameters: Parameters, model: Model, samples: int) -> Disorder:
    given = Disorder(**parameters.disorder.model_dump(exclude_none=True))
    mean = given.mean * _bond_scale(parameters.model, model.units)
    return replace(given, mean=mean, random_field=given.random_field * model.unit_field, samples=samples)


def _bond_scale(given: ModelSection, units: Units | None) -> float:
    return given.spin_length**2 * (2 if given.pairs == "twice" else 1) * (units.energy_scale if units else 1)


def _check_moments(model: Model, parameters: Parameters) -> None:
    if model.moments is None and any(site.moment is not None for site in model.cell_sites):
        raise Fault(
            "some sites have a moment and others none; give one to each, or set model.moment", "lattice.cell.sites"
        )
    for key, value in (
        ("model.field", parameters.model.field),
        ("disorder.random_field", parameters.disorder.random_field),
    ):
        if value and not model.unit_field:
            fix = "set model.moment, in Bohr magnetons, or units.field to a unit of energy"
            raise Fault(f"a field in tesla needs a moment; {fix}", *parameters.key(key))


def _check_magnitudes(model: Model) -> None:
    _, *on_site = all_terms(model)
    cell = getattr(model.geometry, "cell", None)
    weight = max((abs(bond.weight) for bond in cell.bonds or ()), default=1.0) if cell else 1.0
    further = [model.value(key) or 0 for key in ("kitaev", "gamma")] + [
        *(model.value("coupling_z") or ()),
        *(model.value("dmi") or ()),
    ]
    largest = max(
        map(abs, [*(weight * value for value in model.coupling), *further, *(term.strength for term in on_site)])
    )
    if largest > MAX_MAGNITUDE:
        unit = f" {model.units.temperature}" if model.units else ""
        raise Fault(
            f"a term of H comes to {largest:.3g}{unit}, over the limit of {MAX_MAGNITUDE:g}; check its unit", "model"
        )
