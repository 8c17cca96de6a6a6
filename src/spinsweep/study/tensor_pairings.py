"""What tensor bonds, sites' own anisotropies and materials' files cannot be put together with."""

from spinsweep.model.cell_hamiltonian import TENSOR_KEYS
from spinsweep.model.geometry.cell import Cell
from spinsweep.study.faults import Fault
from spinsweep.study.settings import Parameters, StudyKeys, filled_shells


def check_tensors(study: StudyKeys, grid: list[Parameters]) -> None:
    cell = study.lattice.unit_cell() if study.lattice else None
    for parameters in grid:
        model, key = parameters.model, parameters.key
        shells = filled_shells(model, 1, bool(cell and cell.bonds))
        has = (shells["coupling_z"] != shells["coupling"], any(shells["dmi"]), model.kitaev, model.gamma)
        given = [f"model.{name}" for name, is_given in zip(TENSOR_KEYS, has, strict=True) if is_given]
        for name in given:
            if cell is None:
                raise Fault("a graph's bonds are plain numbers; remove this key, or use a lattice", *key(name))
            if name == "model.dmi" and cell.dimension > 3:
                raise Fault(f"a bond in {cell.dimension} dimensions gives D no direction; remove this key", *key(name))
            if name in ("model.kitaev", "model.gamma") and cell.kind != "honeycomb":
                fix = "use `kind: honeycomb`, or give each bond of a custom cell its matrix"
                raise Fault(f"this term is defined on the honeycomb lattice alone; {fix}", *key(name))
        if parameters.disorder.bonds != "none" and (given or (cell and cell.has_tensors)):
            what = given[0] if given else "a matrix or a DMI in the cell"
            fix = "remove one, or use disorder.vacancies"
            raise Fault(f"random bonds are plain numbers, and cannot have {what}; {fix}", *key("disorder.bonds"))
        if cell:
            _check_cell(cell, parameters)


def _check_cell(cell: Cell, parameters: Parameters) -> None:
    model, key = parameters.model, parameters.key
    if model.kind != "heisenberg" and (cell.has_tensors or any(site.anisotropy for site in cell.sites)):
        what = "tensor bonds" if cell.has_tensors else "an anisotropy of their own on the sites"
        fix = "set `lattice.terms: [isotropic]`" if cell.material else "remove that from lattice.cell"
        raise Fault(f"{model.kind} spins cannot have {what}; use heisenberg, or {fix}", *key("model.kind"))
    for name, default in (("spin_length", 1), ("pairs", "once")):
        if cell.material and getattr(model, name) != default:
            text = "lattice.file is read in its own convention, so this would count twice; remove this key"
            raise Fault(f"{text}, or scale the bonds by model.coupling", *key(f"model.{name}"))
