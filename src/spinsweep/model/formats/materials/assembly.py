"""From a file's rows to a Material: each bond once, in an order that does not depend on the file's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spinsweep.arrays import Array, Floats, Integers
from spinsweep.errors import InputError
from spinsweep.model.formats.materials.listing import (
    MAX_BONDS,
    MAX_OFFSET,
    MAX_SITES,
    TERMS,
    TOO_MANY_BONDS,
    Listing,
    Rows,
    some,
)
from spinsweep.model.material import Material

# Two rows of one bond may differ by this share of their own size, plus this share of the file's largest entry.
OWN_SLACK, LARGEST_SLACK = 1e-2, 1e-3
CUTOFF_SLACK = 5e-4  # a distance copied from a file has lost digits, and so have old cells
_KEY_SHAPE = (MAX_SITES, MAX_SITES, *[2 * MAX_OFFSET + 1] * 3)


class _Bonds(NamedTuple):
    first: Integers
    second: Integers
    offsets: Integers
    tensors: Floats

    @property
    def is_coupled(self) -> Array:
        return np.asarray(self.tensors.any(axis=(1, 2)))

    def where(self, kept: Array) -> "_Bonds":
        return _Bonds(self.first[kept], self.second[kept], self.offsets[kept], self.tensors[kept])


def assemble(listing: Listing, terms: Sequence[str] | None, cutoff: float | None) -> Material:
    notes, warnings = list(listing.notes), list(listing.warnings)
    used = _choose_terms(listing, terms, notes)
    warnings += dict.fromkeys(listing.doubts[term] for term in used if term in listing.doubts)
    bonds = _sum_files([rows for rows in listing.rows if rows.terms.keys() & set(used)], used)
    if not bonds.tensors.any():
        if terms is None:
            raise listing.rows[0].file.error("every coupling is zero; give a file with exchange")
        raise InputError(f"lattice.terms: {', '.join(terms)} leaves no coupling of this file; add isotropic")
    if cutoff is not None:
        bonds = _within(cutoff, bonds, listing, notes)
    bonds, positions, axes = _drop_axes(bonds, listing, notes)

    sites = len(positions)
    coupled = bonds.where(bonds.is_coupled)
    if len(free := np.setdiff1d(np.arange(sites), [coupled.first, coupled.second])):
        names = some(listing.names[site] if listing.names else f"site {site} (from 0)" for site in free)
        warnings.append(f"No bond reaches {names}. These spins stay disordered, and count in every value a site.")
    anisotropy = listing.anisotropy if listing.anisotropy is not None and "single_ion" in used else None
    counts = f"{sites:,} site{'s' * (sites != 1)} and {len(bonds.first):,} bond{'s' * (len(bonds.first) != 1)}"
    return Material(
        listing.vectors[axes].round(10) + 0.0,  # products of matrices differ between machines in the last bit
        positions.round(10) + 0.0,
        bonds.first,
        bonds.second,
        bonds.offsets[:, axes],
        bonds.tensors + 0.0,
        np.zeros((sites, 3, 3)) if anisotropy is None else anisotropy + 0.0,
        listing.names,
        listing.moments,
        f"{listing.format} file, {counts} a cell; terms: {', '.join(used)}; {listing.convention}",
        tuple(notes),
        tuple(warnings),
    )


def _choose_terms(listing: Listing, terms: Sequence[str] | None, notes: list[str]) -> list[str]:
    present = {term for rows in listing.rows for term, values in rows.terms.items() if values.any()}
    if listing.anisotropy is not None and listing.anisotropy.any():
        present.add("single_ion")
    if terms is None:
        return [term for term in TERMS if term in present]
    for term in terms:
        if term in listing.invalid:
            raise InputError(f"lattice.terms: {term} cannot be read, since {listing.invalid[term]}; leave it out")
    if left_out := [term for term in TERMS if term in present and term not in terms]:
        notes.append(f"lattice.terms leaves out these terms of the file: {', '.join(left_out)}.")
    if absent := [term for term in TERMS if term in terms and term not in present]:
        notes.append(f"lattice.terms names terms that the file does not have: {', '.join(absent)}.")
    return [term for term in TERMS if term in present and term in terms]


def _sum_files(files: list[Rows], terms: list[str]) -> _Bonds:
    paired = [_pair(rows, terms) for rows in files]
    keys = np.unique(np.concatenate([np.zeros(0, np.int64), *(keys for keys, _ in paired)]))
    if len(keys) > MAX_BONDS:
        raise files[-1].file.error(TOO_MANY_BONDS)
    tensors = np.zeros((len(keys), 3, 3))
    for own_keys, own_tensors in paired:
        tensors[np.searchsorted(keys, own_keys)] += own_tensors
    first, second, *offsets = np.unravel_index(keys, _KEY_SHAPE)
    return _Bonds(first, second, np.stack(offsets, axis=1) - MAX_OFFSET, tensors)


def _keys(first: Integers, second: Integers, offsets: Integers) -> Integers:
    return np.asarray(np.ravel_multi_index((first, second, *(offsets + MAX_OFFSET).T), _KEY_SHAPE), np.int64)


def _pair(rows: Rows, terms: list[str]) -> tuple[Integers, Floats]:
    """Each bond's key and the mean of its two rows, M and Mᵀ."""
    tensors = sum((rows.terms[term] for term in terms if term in rows.terms), np.zeros((len(rows.lines), 3, 3)))
    sizes = np.abs(tensors).max(axis=(1, 2), initial=0)
    slack = OWN_SLACK * sizes + LARGEST_SLACK * sizes.max(initial=0) + rows.rounding

    def refuse(wrong: Array, own: Array, others: Array, message: str) -> None:
        if wrong.any():
            at = np.flatnonzero(wrong)[rows.lines[own[wrong]].argmin()]
            raise rows.file.error(message.format(other=rows.lines[others[at]]), rows.lines[own[at]])

    def differ(own: Array, others: Floats) -> Array:
        return np.asarray(np.abs(tensors[own] - others).max(axis=(1, 2), initial=0) > slack[own])

    every = np.arange(len(tensors))
    too_far = np.abs(rows.offsets).max(axis=1, initial=0) > MAX_OFFSET
    refuse(too_far, every, every, f"the bond spans more than {MAX_OFFSET} cells, which is the limit; remove it")
    keys, reverse_keys = _keys(rows.first, rows.second, rows.offsets), _keys(rows.second, rows.first, -rows.offsets)
    refuse((keys == reverse_keys) & (sizes > 0), every, every, "the row joins a site to itself; remove it")

    order = np.lexsort((*tensors.reshape(-1, 9).T, keys)) if rows.may_repeat else np.argsort(keys, kind="stable")
    distinct, starts, group = np.unique(keys[order], return_index=True, return_inverse=True)
    chosen = order[starts]
    repeated = differ(order, tensors[chosen[group]]) if rows.may_repeat else order != chosen[group]
    how = " with another value" * rows.may_repeat
    refuse(repeated, order, chosen[group], f"the row repeats the bond of line {{other}}{how}; keep one of them")

    reverse = chosen[np.searchsorted(distinct, reverse_keys[chosen]).clip(max=len(chosen) - 1)]
    message = "no row gives this bond in the other direction; list both, or copy the file again if it was cut off"
    refuse(keys[reverse] != reverse_keys[chosen], chosen, chosen, message)
    transposed = tensors[reverse].transpose(0, 2, 1)
    message = (
        "the row disagrees with line {other}, which is the same bond backwards; "
        "give both the same exchange, with the tensor transposed and the DMI reversed"
    )
    refuse(differ(chosen, transposed), chosen, reverse, message)
    once = (rows.first[chosen] < rows.second[chosen]) | (
        (rows.first[chosen] == rows.second[chosen]) & (distinct > reverse_keys[chosen])
    )
    return distinct[once], (tensors[chosen][once] + transposed[once]) / 2


def _within(cutoff: float, bonds: _Bonds, listing: Listing, notes: list[str]) -> _Bonds:
    vectors = bonds.offsets @ listing.vectors + listing.positions[bonds.second] - listing.positions[bonds.first]
    lengths = np.linalg.norm(vectors, axis=1)
    kept = lengths <= cutoff * (1 + CUTOFF_SLACK)
    if not bonds.tensors[kept].any():
        shortest = lengths[bonds.is_coupled].min()
        raise InputError(
            f"lattice.cutoff: {cutoff:g} leaves no bond; the shortest is {shortest:.4g} in the file's unit"
        )
    notes.append(f"lattice.cutoff keeps {kept.sum():,} of {len(kept):,} bonds, up to {lengths[kept].max():.4g}.")
    return bonds.where(kept)


def _drop_axes(bonds: _Bonds, listing: Listing, notes: list[str]) -> tuple[_Bonds, Floats, Array]:
    """Keeps the axes along which couplings lead on without end.

    A layer that straddles the cell's face has bonds across that face, yet ends there. Its sites move into one cell.
    """
    coupled = bonds.is_coupled
    cells = _joined_cells(bonds.where(coupled), len(listing.positions))
    left = bonds.offsets + cells[bonds.first] - cells[bonds.second]
    axes = np.asarray(left[coupled].any(axis=0))
    if not axes.any():
        notes.append("No bond joins one cell to the next, so the lattice is a row of separate copies of the cell.")
        axes[0] = True
    elif not axes.all():
        dropped = " or ".join(name for name, kept in zip(("first", "second", "third"), axes, strict=True) if not kept)
        notes.append(f"No bond crosses the cell's {dropped} axis, so the lattice is {axes.sum()}-dimensional.")
    positions = listing.positions + (cells * ~axes) @ listing.vectors
    return bonds.where(np.count_nonzero(left[:, ~axes], axis=1) == 0), positions, axes


def _joined_cells(bonds: _Bonds, sites: int) -> Integers:
    """The cell in which a walk along the bonds, from the first site of its part, meets each site."""
    joined, steps = np.zeros((sites, sites), bool), np.zeros((sites, sites, 3), np.int64)
    one = bonds.where(np.unique(bonds.first * sites + bonds.second, return_index=True)[1])
    joined[one.first, one.second] = joined[one.second, one.first] = True
    steps[one.first, one.second], steps[one.second, one.first] = one.offsets, -one.offsets
    cells, unmet = np.zeros((sites, 3), np.int64), np.ones(sites, bool)
    while unmet.any():
        walk = [int(unmet.argmax())]
        unmet[walk] = False
        for site in walk:
            met = np.flatnonzero(joined[site] & unmet)
            cells[met], unmet[met] = cells[site] + steps[site, met], False
            walk += met.tolist()
    return cells
