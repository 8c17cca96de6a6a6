"""The section that writes out a custom lattice's unit cell."""

import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from spinsweep.model.cell_hamiltonian import dmi_matrix, uniaxial
from spinsweep.model.geometry import cell
from spinsweep.model.geometry.cell import MAX_BASIS, MAX_CELL_BONDS, MAX_DIMENSION, MAX_REACH, Rows, as_rows
from spinsweep.model.geometry.custom_cell import custom_cell
from spinsweep.study.faults import Fault, shown
from spinsweep.study.section import Section, count, reads, real
from spinsweep.study.sections import Direction
from spinsweep.study.values import is_list, read_count, read_list, read_real, read_text


def _read_rows(value: Any) -> tuple[tuple[float, ...], ...]:
    return read_list(value, lambda row: read_list(row, read_real, MAX_DIMENSION), MAX_BASIS)


def _read_offset(value: Any) -> tuple[int, ...]:
    return read_list(value, lambda cells: read_count(cells, -MAX_REACH, MAX_REACH), MAX_DIMENSION)


def _read_coupling(value: Any) -> float | Rows:
    if not is_list(value):
        return read_real(value)
    rows = _read_rows(value)
    if list(map(len, rows)) != [3, 3, 3]:
        raise Fault(f"{shown(value)} is not a coupling; give a number, or a matrix as three rows of three numbers")
    return rows


def _read_dmi(value: Any) -> tuple[float, ...]:
    if len(vector := read_list(value, read_real, MAX_DIMENSION)) != 3:
        raise Fault(f"{shown(value)} is not a vector; give [Dx, Dy, Dz]")
    return vector


class CellBond(Section):
    """A bond from a basis site to one in the cell `offset` away. Also written [from, to, offset, coupling]."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    first: Annotated[int, count(0, MAX_BASIS - 1)] = Field(alias="from")
    to: Annotated[int, count(0, MAX_BASIS - 1)]
    offset: Annotated[tuple[int, ...], reads(_read_offset)]
    coupling: Annotated[float | Rows, reads(_read_coupling)] = Field(
        default=1.0, description="A number, or a 3×3 matrix whose rows act on `from`. It multiplies model.coupling."
    )
    dmi: Annotated[tuple[float, ...] | None, reads(_read_dmi)] = Field(
        default=None, description="D in -D·(S_from × S_to). It multiplies model.coupling."
    )

    def with_dmi(self) -> float | Rows:
        """The whole coupling."""
        if self.dmi is None:
            return self.coupling
        own = np.array(self.coupling) if isinstance(self.coupling, tuple) else self.coupling * np.eye(3)
        return as_rows(own + dmi_matrix(self.dmi))

    @classmethod
    def tidied(cls, given: Any) -> dict[str, Any]:
        if is_list(given) and len(given[:5]) in (3, 4):
            given = dict(zip(("from", "to", "offset", "coupling"), given, strict=False))
        elif not isinstance(given, Mapping):
            raise Fault(f"{shown(given)} is not a bond; write [from, to, [offset]] or [from, to, [offset], coupling]")
        return super().tidied(given)

    @classmethod
    def proper_key(cls, word: str, value: object) -> str:
        return "first" if word == "from" else word


def _read_bonds(value: Any) -> tuple[CellBond, ...]:
    return read_list(value, CellBond.model_validate, MAX_CELL_BONDS)


class CellSite(Section):
    """What is particular to a basis site."""

    main_key = "name"

    name: Annotated[str | None, reads(lambda value: unicodedata.normalize("NFC", read_text(value)))] = None
    moment: Annotated[float, real(0)] | None = Field(default=None, description="It replaces model.moment.")
    anisotropy: Annotated[float, real()] = Field(default=0.0, description="D in +D (S·axis)², beside the model's.")
    axis: Direction = Field(default=None, description="x, y, z (the default) or a vector.")

    @model_validator(mode="after")
    def _has_a_short_name(self) -> Self:
        if self.name and (len(self.name) > 40 or not self.name.isprintable()):
            raise Fault(f"{shown(self.name)} cannot head a column; give at most 40 printable characters", "name")
        return self

    def site(self) -> cell.CellSite:
        anisotropy = as_rows(self.anisotropy * uniaxial(self.axis)) if self.anisotropy else None
        return cell.CellSite(self.name or "", self.moment, anisotropy)


def _read_sites(value: Any) -> tuple[CellSite, ...]:
    return read_list(value, CellSite.model_validate, MAX_BASIS)


class UnitCell(Section):
    """The unit cell of a custom lattice."""

    vectors: Annotated[tuple[tuple[float, ...], ...], reads(_read_rows)] = Field(description="One row for each axis.")
    basis: Annotated[tuple[tuple[float, ...], ...] | None, reads(_read_rows)] = Field(
        default=None, description="The sites of a cell, in units of the vectors. The default is one site at the origin."
    )
    bonds: Annotated[
        tuple[CellBond, ...] | None, reads(_read_bonds, list[CellBond | list[float | list[int]]] | None)
    ] = Field(default=None, description="Each bond once. The default joins nearest neighbours.")
    sites: Annotated[tuple[CellSite, ...] | None, reads(_read_sites, list[CellSite | str] | None)] = Field(
        default=None, description="For each basis site: its name, moment and anisotropy."
    )

    def built(self) -> cell.Cell:
        bonds = [(bond.first, bond.to, bond.offset, bond.with_dmi()) for bond in self.bonds or ()]
        return custom_cell(self.vectors, self.basis, bonds or None, [site.site() for site in self.sites or ()])
