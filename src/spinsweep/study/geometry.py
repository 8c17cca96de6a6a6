"""The sections that say where the spins are: a lattice at some sizes, or a graph in a file."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from spinsweep.model.geometry.cell import (
    MAX_BASIS,
    MAX_CELL_BONDS,
    MAX_DIMENSION,
    MAX_REACH,
    Cell,
    custom_cell,
    load_cell,
)
from spinsweep.study.faults import Fault, shown, under
from spinsweep.study.grids import GridForms, read_betas, read_temperatures
from spinsweep.study.limits import MAX_SITES, MAX_SIZES
from spinsweep.study.section import Section, choice, count, reads
from spinsweep.study.sections import Samples, SamplingSection
from spinsweep.study.values import is_list, read_choice, read_count, read_list, read_real, read_text, refuse_repeats

LatticeKind = Literal[
    "chain", "square", "triangular", "honeycomb", "kagome", "cubic", "bcc", "fcc", "diamond", "pyrochlore",
    "hypercubic", "custom",
]  # fmt: skip
Boundary = Literal["periodic", "open"]
GraphFormat = Literal[
    "auto", "rudy", "edgelist", "dimacs", "matrix_market", "qbsolv", "biqmac_qubo", "dimod_coo", "dimod_json"
]
Sign = Literal["minus", "plus"]
Repeats = Literal["add", "once"]
Temperatures = Annotated[
    tuple[float, ...] | Literal["auto"] | None, reads(read_temperatures, GridForms | Literal["auto"] | None)
]
Betas = Annotated[tuple[float, ...] | None, reads(read_betas, GridForms | None)]


def _read_shape(value: Any) -> int | tuple[int, ...]:
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d*( ?[xX×] ?\d+)+", value):
        value = re.split("[xX×]", value)
    if not is_list(value):
        return read_count(value, 1, MAX_SITES)
    return read_list(value, lambda side: read_count(side, 1, MAX_SITES), MAX_DIMENSION)


def _read_own_sampling(value: Any) -> dict[str, Any]:
    """Only the keys given, since the study's own stand for the rest."""
    given = SamplingSection.tidied(value)
    own = SamplingSection.model_validate(given).model_dump(include=set(given))
    return {key: "off" if value is None else value for key, value in own.items()}


class SizeDisorder(Section):
    samples: Samples

    @classmethod
    def advice(cls, word: str) -> str:
        return "only samples may differ between sizes"


class Size(Section):
    """One size with settings of its own."""

    size: Annotated[int | tuple[int, ...], reads(_read_shape)] = Field(description="L, or a shape such as [8, 100].")
    temperatures: Temperatures = None
    betas: Betas = None
    sampling: Annotated[dict[str, Any] | None, reads(_read_own_sampling, SamplingSection | None)] = None
    disorder: SizeDisorder | None = None


def _read_size(value: Any) -> Size:
    return Size.model_validate(value) if isinstance(value, Mapping | Size) else Size(size=_read_shape(value))


def _read_rows(value: Any) -> tuple[tuple[float, ...], ...]:
    return read_list(value, lambda row: read_list(row, read_real, MAX_DIMENSION), MAX_BASIS)


def _read_offset(value: Any) -> tuple[int, ...]:
    return read_list(value, lambda cells: read_count(cells, -MAX_REACH, MAX_REACH), MAX_DIMENSION)


class CellBond(Section):
    """A bond from a basis site to one in the cell `offset` away. Also written [from, to, offset, coupling]."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    first: Annotated[int, count(0, MAX_BASIS - 1)] = Field(alias="from")
    to: Annotated[int, count(0, MAX_BASIS - 1)]
    offset: Annotated[tuple[int, ...], reads(_read_offset)]
    coupling: Annotated[float, reads(read_real)] = Field(default=1.0, description="Multiplies model.coupling.")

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


class UnitCell(Section):
    """The unit cell of a custom lattice."""

    vectors: Annotated[tuple[tuple[float, ...], ...], reads(_read_rows)] = Field(description="One row for each axis.")
    basis: Annotated[tuple[tuple[float, ...], ...] | None, reads(_read_rows)] = Field(
        default=None, description="The sites of a cell, in units of the vectors. The default is one site at the origin."
    )
    bonds: Annotated[
        tuple[CellBond, ...] | None, reads(_read_bonds, list[CellBond | list[float | list[int]]] | None)
    ] = Field(default=None, description="Each bond once. The default joins nearest neighbours.")


def _read_boundary(value: Any) -> str | tuple[str, ...]:
    axes = read_list(value, lambda axis: read_choice(axis, ("periodic", "open")), MAX_DIMENSION)
    return axes if is_list(value) or len(axes) > 1 else axes[0]


class LatticeSection(Section):
    """A lattice at one or more sizes."""

    main_key = "kind"

    kind: Annotated[LatticeKind, choice(LatticeKind)]
    sizes: Annotated[
        tuple[Size, ...], reads(lambda value: read_list(value, _read_size, MAX_SIZES), list[int | list[int] | Size])
    ] = Field(description="In unit cells. Each is L, a shape such as [8, 100], or a size with its own settings.")
    boundary: Annotated[Boundary | tuple[Boundary, ...], reads(_read_boundary)] = Field(
        default="periodic", description="For all axes, or one for each."
    )
    dimension: Annotated[int, count(1, MAX_DIMENSION)] | None = Field(default=None, description="For hypercubic.")
    cell: UnitCell | None = Field(default=None, description="For custom.")

    @classmethod
    def proper_key(cls, word: str, value: Any) -> str:
        if word == "size" and is_list(value) and len(value[:2]) > 1:
            sides = ", ".join(map(str, value[:8]))[:60]
            raise Fault(f"[{sides}] is ambiguous: write sizes: [{sides}], or sizes: [[{sides}]] for one shape", word)
        return "sizes" if word == "size" else word

    @model_validator(mode="after")
    def _fits_its_cell(self) -> Self:
        if self.kind == "hypercubic" and self.dimension is None:
            raise Fault("hypercubic needs lattice.dimension; add it, as in `dimension: 4`", "kind")
        if self.kind == "custom" and self.cell is None:
            raise Fault("custom needs lattice.cell; add it, with vectors, basis and bonds", "kind")
        if self.kind != "custom" and self.cell is not None:
            raise Fault(f"a {self.kind} lattice ignores this key; remove it, or use `kind: custom`", "cell")
        self.unit_cell()
        axes = f"a {self.kind} lattice has dimension {self.axes}"
        if self.dimension not in (None, self.axes):
            raise Fault(f"{self.dimension}, but {axes}; remove it, or use `kind: hypercubic`", "dimension")
        if len(self.periodic) != self.axes:
            raise Fault(f"{len(self.periodic)} given, but {axes}; give one word, or one for each axis", "boundary")
        for index, shape in enumerate(self.shapes):
            if len(shape) != self.axes:
                raise Fault(f"the shape is {list(shape)}, but {axes}; give one side for each axis", "sizes", index)
            if (sites := self.sites(shape)) > MAX_SITES:
                text = f"{size_label(shape)} makes {sites:.3g} sites, over the limit of {MAX_SITES:,}; make it smaller"
                raise Fault(text, "sizes", index)
        with under("sizes"):
            refuse_repeats([size_label(shape) for shape in self.shapes])
        return self

    def unit_cell(self) -> Cell:
        if self.cell is None:
            return load_cell(self.kind, self.dimension if self.kind == "hypercubic" else None)
        bonds = [(bond.first, bond.to, bond.offset, bond.coupling) for bond in self.cell.bonds or ()]
        return custom_cell(self.cell.vectors, self.cell.basis, bonds or None)

    def sites(self, shape: tuple[int, ...]) -> int:
        basis = (self.cell.basis or [()]) if self.cell else self.unit_cell().basis
        return math.prod(shape) * len(basis)

    @property
    def axes(self) -> int:
        return len(self.cell.vectors if self.cell else self.unit_cell().vectors)

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        axes = self.axes
        return [entry.size if isinstance(entry.size, tuple) else (entry.size,) * axes for entry in self.sizes]

    @property
    def periodic(self) -> tuple[bool, ...]:
        words = self.boundary if isinstance(self.boundary, tuple) else (self.boundary,) * self.axes
        return tuple(word == "periodic" for word in words)


def size_label(shape: tuple[int, ...]) -> int | str:
    return shape[0] if len(set(shape)) == 1 else "x".join(map(str, shape))


class GraphSection(Section):
    """A problem file, instead of a lattice."""

    main_key = "file"

    file: Annotated[str, reads(read_text)] = Field(description="Relative to the study file.")
    format: Annotated[GraphFormat, choice(GraphFormat)] = "auto"
    sign: Annotated[Sign | None, choice(Sign, optional=True)] = Field(
        default=None,
        description="minus: H = -Σ w s s - Σ h s. plus: H = +Σ w s s + Σ h s. The default follows the format.",
    )
    repeats: Annotated[Repeats | None, choice(Repeats, optional=True)] = Field(
        default=None, description="What a pair that is listed twice means, if the file leaves that in doubt."
    )
