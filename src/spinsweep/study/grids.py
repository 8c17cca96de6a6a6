"""Grids of temperatures or scanned values: a number, a list, or a range."""

import itertools
import math
import operator
from collections.abc import Callable, Mapping
from decimal import Context, Decimal, localcontext
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from spinsweep.study.faults import Fault, under
from spinsweep.study.limits import MAX_GRID
from spinsweep.study.section import Section, choice, real
from spinsweep.study.section import count as whole
from spinsweep.study.values import read_list, read_positive, read_real, read_word, refuse_repeats

T = TypeVar("T")
Spacing = Literal["linear", "geometric"]


class Range(Section):
    """Evenly spaced values, both ends included."""

    start: Annotated[float, real()]
    stop: Annotated[float, real()]
    count: Annotated[int, whole(1, MAX_GRID)] = Field(description="How many values.")
    spacing: Annotated[Spacing, choice(Spacing)] = "linear"


GridForms = Range | list[float] | float


def spaced(start: float, stop: float, count: int, spacing: Spacing, digits: int = 15) -> list[float]:
    """In decimal arithmetic, so that every CPU gets the same bits, and 2.04 is not 2.0400000000000005."""
    with localcontext(Context(prec=30)):
        first, last, steps = Decimal(repr(start)), Decimal(repr(stop)), max(count - 1, 1)
        if spacing == "linear":
            exact = [(first * (steps - step) + last * step) / steps for step in range(1, count - 1)]
        else:
            ratio = (last / first) ** (Decimal(1) / steps)
            exact = list(itertools.accumulate([ratio] * (count - 2), operator.mul, initial=first))[1:]
    return [start, *map(float, map(Context(prec=digits).plus, exact)), stop][:count]


def read_grid(value: Any, read: Callable[[Any], T]) -> tuple[T, ...]:
    """The values of a grid in the order given, each through `read`."""
    if not isinstance(value, Mapping | Range):
        values = read_list(value, read, MAX_GRID)
        refuse_repeats(values)
        return values
    with under():
        grid = Range.model_validate(value)
    for end in ("start", "stop"):
        with under(end):
            read(getattr(grid, end))
    if grid.count == 1 and grid.start != grid.stop:
        raise Fault(f"1 value cannot reach from {grid.start:g} to {grid.stop:g}; give 2 or more", "count")
    if grid.spacing == "geometric" and grid.start * grid.stop <= 0:
        raise Fault("a geometric grid cannot reach or cross 0; use linear, or move its ends", "spacing")
    values = tuple(map(read, spaced(grid.start, grid.stop, grid.count, grid.spacing)))
    if len(set(values)) < len(values):
        raise Fault(f"{grid.count} values from {grid.start:g} to {grid.stop:g} repeat; widen the range", "count")
    return values


def read_temperatures(value: Any) -> tuple[float, ...] | str:
    return "auto" if read_word(value) == "auto" else tuple(sorted(read_grid(value, read_positive)))


def read_betas(value: Any) -> tuple[float, ...]:
    """From cold to hot, like temperatures."""
    if read_word(value) == "auto":
        raise Fault("auto is a ladder of temperatures; write `temperatures: auto`")
    return tuple(sorted(read_grid(value, _read_beta), reverse=True))


def _read_beta(value: Any) -> float:
    beta = read_real(value)
    if beta < 0:
        raise Fault(f"{value} is negative; give 0 or more")
    return beta and read_positive(beta)


def reciprocal(value: float) -> float:
    """A temperature from β, or β from a temperature."""
    return 1 / value if value else math.inf
