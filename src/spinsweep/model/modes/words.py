"""An order in a few plain words."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model.material import Material
from spinsweep.model.modes.spectrum import is_own_reverse

CLOSE = 0.02  # of a cosine
MAX_SIGNS = 12


def describe(material: Material, wavevectors: Floats, spaces: Sequence[Array]) -> str:
    """`spaces` holds the orthonormal patterns, (mode, site, component), of each wavevector."""
    wavevector, space = wavevectors[0], spaces[0]
    where = f", q = {wavevectors_text(wavevectors)}" if wavevectors.any() else ""
    directions = _directions(np.concatenate(spaces))
    weights = np.linalg.norm(space, axis=(0, 2))
    takes_part = weights > 1e-9
    units = space / np.where(takes_part, weights, 1)[:, None]
    near = _near_bonds(material)
    near = near[takes_part[material.first[near]] & takes_part[material.second[near]]]
    # The cosine of the angle between the two spins of each short bond.
    overlaps = np.einsum("kbi,kbi->b", units[:, material.first[near]].conj(), units[:, material.second[near]])
    cosines = (overlaps * np.exp(2j * np.pi * (material.offsets[near] @ wavevector))).real
    has_120 = len(cosines) > 0 and np.abs(cosines + 0.5).min() < CLOSE

    if len({is_own_reverse(q) for q in wavevectors}) > 1 or (len(wavevectors) > 1 and not wavevectors.any(1).all()):
        return f"several equal orders{directions}{where}"
    if not is_own_reverse(wavevector):
        thirds = np.isin(wavevector, (1 / 3, 2 / 3)).sum()
        is_collinear = material.components == 1 or _directions(space).startswith(" along")
        if has_120 and thirds >= 2:
            name = "three-sublattice order" if is_collinear else "120° order"
        else:
            name = "modulated" if is_collinear else "spiral"
        return name + directions.replace("easy plane", "plane") + where

    signs = np.einsum("ki,kai->a", units[:, takes_part.argmax()], units).real
    if np.abs(np.abs(signs[takes_part]) - 1).max() > CLOSE:
        name = (
            "120° order" if has_120 and np.ptp(cosines) < CLOSE else "non-collinear, or one of several equal patterns"
        )
        return name + directions + where
    signs, parallel = np.rint(signs), cosines > 0
    is_neel = len(wavevectors) == 1 and takes_part.all() and len(near) > 0 and not parallel.any()
    if wavevector.any():
        name = "antiferromagnetic (Néel)" if is_neel else _striped_name(material, parallel)
        return name + directions + ("" if is_neel else where)
    if (signs == 1).all():
        return "ferromagnetic" + directions
    moments = np.ones(len(signs)) if material.moments is None else material.moments
    if abs(signs @ moments) > CLOSE * (np.abs(signs) @ moments):
        name = "ferrimagnetic" if (signs < 0).any() else "ferromagnetic on some sites"
    elif is_neel:
        return "antiferromagnetic (Néel)" + directions
    else:
        name = "antiferromagnetic"
    return f"{name}{directions}, {_signs_text(signs)}"


def wavevectors_text(wavevectors: Floats) -> str:
    texts = [f"({', '.join(map(_number, wavevector))})" for wavevector in wavevectors.tolist()]
    return " or ".join(texts if len(texts) <= 4 else [*texts[:3], f"{len(texts) - 3} more"])


def _number(value: float) -> str:
    fraction = Fraction(value).limit_denominator(100)
    return str(fraction) if abs(fraction - value) < 1e-12 else f"{value:.4f}"


def _striped_name(material: Material, parallel: Array) -> str:
    if len(material.vectors) != 2:
        return "antiferromagnetic"
    if material.sites == 2 and len(parallel) == 3:  # the honeycomb lattice
        return "zigzag" if parallel.sum() == 2 else "stripy"
    return "stripes" if material.sites == 1 else "antiferromagnetic"


def _signs_text(signs: Floats) -> str:
    if len(signs) <= MAX_SIGNS:
        return "signs " + " ".join("0+-"[int(sign)] for sign in signs)
    left_out = f", {(signs == 0).sum()} left out" if (signs == 0).any() else ""
    return f"{(signs > 0).sum()} sites up and {(signs < 0).sum()} down{left_out}"


def _near_bonds(material: Material) -> Array:
    """The fewest shells of bonds that reach every site and run along every axis."""
    coupled = np.flatnonzero(material.tensors.any(axis=(1, 2)))
    lengths = np.linalg.norm(material.bond_vectors[coupled], axis=1)
    near = coupled[:0]
    while len(near) < len(coupled):
        near = coupled[lengths <= 1.01 * np.partition(lengths, len(near))[len(near)]]
        reached = np.union1d(material.first[near], material.second[near])
        if len(reached) == material.sites and np.linalg.matrix_rank(material.offsets[near]) == len(material.vectors):
            break
    return near


def _directions(space: Array) -> str:
    """The axis or the plane in which all these patterns lie, if there is one."""
    shares, axes = np.linalg.eigh(np.einsum("kai,kaj->ij", space.conj(), space).real)
    used = int((shares > 1e-3 * shares[-1]).sum())
    if used == len(shares):
        return ""
    axis = axes[:, -1] if used == 1 else axes[:, 0]  # the plane's normal
    axis = axis * np.sign(axis[(np.abs(axis) > 0.01).argmax()])
    if np.abs(axis).max() > 1 - 1e-4:
        letter = "xyz"[np.abs(axis).argmax()]
        return f" along {letter}" if used == 1 else f", easy plane {'xyz'.replace(letter, '')}"
    text = f"({', '.join(f'{value:g}' for value in axis.round(2) + 0.0)})"
    return f" along {text}" if used == 1 else f", easy plane normal to {text}"
