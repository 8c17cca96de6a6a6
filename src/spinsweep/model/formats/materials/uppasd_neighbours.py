"""Where UppASD's rows lead: a row holds for every site of its type, and for every image under `Sym`."""

from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.model.formats.materials.listing import MAX_ROWS, TOO_MANY_BONDS
from spinsweep.model.formats.materials.text_file import TextFile

REACH = 0.1  # UppASD takes a site this near to a vector's end, in the unit of the cell's vectors
MAX_TRIES = 4 * MAX_ROWS


class Crystal(NamedTuple):
    vectors: Floats
    positions: Floats
    types: Integers

    @property
    def fractions(self) -> Floats:
        return np.asarray(self.positions @ np.linalg.inv(self.vectors), np.float64)

    @property
    def folded(self) -> Floats:
        """The positions moved into the cell, as UppASD moves them."""
        return np.asarray(self.positions - np.floor(self.fractions + 1e-5) @ self.vectors)


class Neighbours(NamedTuple):
    row: Integers
    first: Integers
    second: Integers
    offsets: Integers


def operations(symmetry: str) -> Floats:
    """The matrices of `Sym`: 1 is cubic, 2 is square in the xy plane, and 3 is hexagonal about z."""
    flips = [np.diag(signs) for signs in product((1.0, -1.0), repeat=3)]
    if symmetry == "1":
        return np.array([flip[list(order)] for order in permutations(range(3)) for flip in flips])
    if symmetry == "2":
        return np.array([flip[order] for order in ([0, 1, 2], [1, 0, 2]) for flip in flips if flip[2, 2] > 0])
    if symmetry == "3":
        sine = np.sqrt(3) / 2
        turn = np.array([[0.5, -sine, 0], [sine, 0.5, 0], [0, 0, 1]])
        return np.array([power @ flip for power in (np.eye(3), turn, turn.T) for flip in flips])
    return np.eye(3)[None]


def find_neighbours(
    file: TextFile, lines: Integers, crystal: Crystal, pairs: Integers, ends: Floats, values: Floats, images: Floats
) -> Neighbours:
    """The bonds of rows that lead from site pairs[:, 0] by the vector `ends` to a site of the type of pairs[:, 1]."""
    own_type, other_type = crystal.types[pairs].T
    # Rows that say the same, as those of two sites of one type do, are followed once.
    rows = _distinct(np.column_stack([own_type, other_type, ends.round(4), values]))
    _check_tries(file, len(rows) * len(images))
    turned = np.einsum("oij,rj->roi", images, ends[rows]).reshape(-1, 3)
    row = np.repeat(rows, len(images))
    if len(images) > 1:
        kept = _distinct(np.column_stack([row, turned.round(4)]))
        row, turned = row[kept], turned[kept]

    by_type = np.argsort(crystal.types, kind="stable")
    start, stop = (np.searchsorted(crystal.types[by_type], own_type[row], side) for side in ("left", "right"))
    _check_tries(file, int((stop - start).sum()))
    tried = np.repeat(np.arange(len(row)), stop - start)
    first = by_type[np.arange(len(tried)) + np.repeat(stop - np.cumsum(stop - start), stop - start)]
    row = row[tried]

    fractions = crystal.fractions
    targets = fractions[first] + turned[tried] @ np.linalg.inv(crystal.vectors)
    second = KDTree(_wrapped(fractions), boxsize=1).query(_wrapped(targets))[1]
    offsets = np.rint(targets - fractions[second])
    miss = np.linalg.norm((targets - fractions[second] - offsets) @ crystal.vectors, axis=1)
    found = (miss < REACH) & (crystal.types[second] == other_type[row])
    if len(lost := np.setdiff1d(rows, row[found])):
        message = (
            f"the row leads from site {pairs[lost[0], 0] + 1} to no site of the type of site {pairs[lost[0], 1] + 1}; "
            "check it, and `maptype` and `posfiletype`"
        )
        raise file.error(message, lines[lost[0]])
    return Neighbours(row[found], first[found], second[found], offsets[found].clip(-1e9, 1e9).astype(np.int64))


def check_apart(file: TextFile, lines: Integers, crystal: Crystal) -> None:
    if pairs := KDTree(_wrapped(crystal.fractions), boxsize=1).query_pairs(1e-6):
        one, other = min(pairs)
        raise file.error(f"the site lies on that of line {lines[one]}, or on its image; remove it", lines[other])


def _check_tries(file: TextFile, count: int) -> None:
    if count > MAX_TRIES:
        raise file.error(f"with `Sym` and the sites' types, it {TOO_MANY_BONDS}")


def _distinct(table: Floats) -> Array:
    """The index of the first of each kind of row, in rising order."""
    order = np.lexsort(table.T)
    return np.sort(order[np.concatenate([[True], np.diff(table[order], axis=0).any(axis=1)])])


def _wrapped(fractions: Floats) -> Floats:
    return fractions % 1 % 1  # a tiny negative number first becomes 1
