"""How a workgroup transforms a few short lines: the radices of its stages, and the shape of its tile."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PRIMES = (2, 3, 5, 7, 11, 13)  # a length with any other factor goes through Bluestein's algorithm
MAX_RADIX = 16
BANKS = 16  # of workgroup memory, in complex numbers
MAX_INVOCATIONS = 256  # WebGPU's baseline
# Measured on an H200. Rows are fastest in small workgroups, whose barriers cost least. Columns want a wide tile,
# for long runs in memory, until its size leaves room for too few workgroups.
ROW_INVOCATIONS, COLUMN_INVOCATIONS = 32, 128
MIN_COLUMNS, MAX_COLUMNS, TILE_POINTS = 8, 32, 2048


class Stage(NamedTuple):
    radix: int
    butterflies: int  # in a line
    done: int  # the product of the earlier radices
    twiddle_base: int


@dataclass(frozen=True)
class Tile:
    """`lines` lines of `size` points: rows if a line's points lie side by side in memory, and otherwise columns."""

    size: int
    is_rows: bool
    radices: tuple[int, ...]
    pitch: int  # slots of workgroup memory for a line
    lines: int
    invocations: int

    @property
    def stages(self) -> list[Stage]:
        stages, done = [], 1
        for radix in self.radices:
            # Stage s has (radix - 1) * done twiddles, and the first none, so the offsets telescope.
            stages.append(Stage(radix, self.size // radix, done, done - self.radices[0]))
            done *= radix
        return stages

    def twiddles(self) -> NDArray[np.complex128]:
        """[stage][r - 1][k]: the factor for point r of a butterfly whose index is k modulo `done`."""
        tables = [
            roots(stage.radix * stage.done)[np.outer(np.arange(1, stage.radix), np.arange(stage.done))].ravel()
            for stage in self.stages[1:]
        ]
        return np.concatenate([np.empty(0, complex), *tables])

    def butterflies(self) -> list[tuple[int, int, list[complex]]]:
        """The stages' DFTs and those that they are made of, as (size, first factor, roots of unity)."""
        factors, wanted = {}, list(self.radices)
        while wanted:
            size = wanted.pop()
            factors[size] = factor = max(f for f in range(1, math.isqrt(size) + 1) if size % f == 0)
            if factor > 1:
                wanted += [factor, size // factor]
        return [(size, factors[size], roots(size).tolist()) for size in sorted(factors)]


def roots(n: int) -> NDArray[np.complex128]:
    return np.exp(-2j * np.pi * np.arange(n) / n)


def is_smooth(n: int) -> bool:
    return pow(math.prod(PRIMES), n.bit_length(), n) == 0


@functools.cache
def split(n: int, limit: int) -> tuple[int, ...]:
    """A smooth n as the fewest factors of at most `limit`, as even as they can be, largest first."""
    if n <= limit:
        return (n,)
    options = ((factor, *split(n // factor, limit)) for factor in range(limit, 1, -1) if n % factor == 0)
    return tuple(sorted(min(options, key=lambda factors: (len(factors), sum(factors))), reverse=True))


def longest_line(is_rows: bool, slots: int) -> int:
    """The most points that a pass may have, given the complex numbers that fit in workgroup memory."""
    return slots * 3 // 4 // (1 if is_rows else MIN_COLUMNS)  # the rest is for the gaps


def choose_tile(size: int, is_rows: bool, slots: int) -> Tile:
    # A short row takes two stages where it can: one invocation for a whole row would scatter its loads.
    radices = split(size, PRIMES[-1] if is_rows and size <= MAX_RADIX else MAX_RADIX)
    count = size // radices[0]
    if is_rows:
        aim = max(1, ROW_INVOCATIONS // count)
    else:
        aim = max(COLUMN_INVOCATIONS // count, MIN_COLUMNS, min(MAX_COLUMNS, TILE_POINTS // size))
    has_gaps = radices[0] % 2 == 0 and (is_rows or aim < BANKS)
    pitch = size + count * has_gaps
    lines = 1 << min(aim, slots // pitch).bit_length() - 1
    return Tile(size, is_rows, radices, pitch, lines, lines * min(count, MAX_INVOCATIONS // lines))
