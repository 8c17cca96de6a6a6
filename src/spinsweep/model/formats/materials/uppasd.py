"""UppASD's files: H = -Σ over i ≠ j of Sᵢ·(J + dm(D))·Sⱼ + Σ K1 (S·e)², in mRy."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from spinsweep.arrays import Floats, Integers
from spinsweep.model.formats.materials.listing import (
    BOHR_MAGNETON,
    MAX_ROWS,
    MAX_SITES,
    MEV_PER_JOULE,
    MEV_PER_KELVIN,
    MEV_PER_MILLIRYDBERG,
    TOO_MANY_BONDS,
    Listing,
    Rows,
    dm,
    isotropic,
    some,
    split_tensors,
    uniaxial,
    unread_settings,
)
from spinsweep.model.formats.materials.text_file import TextFile
from spinsweep.model.formats.materials.uppasd_neighbours import Crystal, check_apart, find_neighbours, operations
from spinsweep.model.formats.materials.uppasd_settings import COMMENT, Settings
from spinsweep.model.formats.numbers import real_number

_TENSOR = "Jxx Jxy Jxz Jyx Jyy Jyz Jzx Jzy Jzz"
_DMI_SIGN = "The DMI has the sign of UppASD since 2023-05-25, -D·(Sᵢ × Sⱼ). For an older dmfile, add `dm_scale -1`."
_ATOMIC_UNITS = (
    "`aunits Y` leaves the file without units. An energy of 1 is read as k_B × 1 K, so its temperatures are your "
    f"kelvins, and its field of 1 is {MEV_PER_KELVIN / MEV_PER_JOULE / BOHR_MAGNETON:.5f} T."
)
_NEGATIVE_MOMENTS = (
    "The momfile has moments of both signs. As in UppASD, each coupling between a positive and a negative one is "
    "reversed. If the couplings already have the signs that you mean, make every moment positive."
)


def read_uppasd(file: TextFile) -> Listing:
    settings = Settings(file)
    crystal = _crystal(settings)
    moments = _moments(settings.named("momfile"), len(crystal.types))
    has_units = not settings.is_on("aunits")
    unit = MEV_PER_MILLIRYDBERG if has_units else MEV_PER_KELVIN
    convention = (
        f"M = 2 (J + DMI), from {'mRy' if has_units else 'K'}, since UppASD sums over both directions of a bond"
    )
    anisotropy = np.zeros((len(moments), 3, 3))
    listing = Listing("UppASD", convention, crystal.vectors, crystal.positions, [], anisotropy, (), np.abs(moments))
    listing.warnings += [_ATOMIC_UNITS] * (not has_units) + [_NEGATIVE_MOMENTS] * bool(np.ptp(np.sign(moments)))

    def add(key: str, layout: str, symmetry: str, factor: float, terms: Callable[[Floats], dict[str, Floats]]) -> None:
        source = settings.named(key)
        lines, pairs, ends, values = _couplings(source, layout, settings, crystal)
        row, first, second, offsets = find_neighbours(source, lines, crystal, pairs, ends, values, operations(symmetry))
        # UppASD divides a coupling by the two moments as written, and multiplies it by their sizes.
        scaled = values[row] * (2 * unit * factor) * np.sign(moments[first] * moments[second])[:, None]
        own = (first == second) & ~offsets.any(axis=1)
        own &= layout == _TENSOR and len(set(first[own])) == own.sum()
        if own.any():  # a tensor from a site to itself is a single-ion anisotropy, which the sum meets only once
            on_site = scaled[own].reshape(-1, 3, 3)
            anisotropy[first[own]] -= (on_site + on_site.transpose(0, 2, 1)) / 4
        bonds = lines[row][~own], first[~own], second[~own], offsets[~own]
        listing.rows.append(Rows(source, *bonds, terms(scaled[~own]), may_repeat=True))

    symmetry = settings.choice("sym", "0123")
    if settings.choice("do_jtensor", "01") == "1" and not settings.is_on("calc_jtensor"):
        add("exchange", _TENSOR, symmetry, 1.0, lambda values: split_tensors(values.reshape(-1, 3, 3)))
        if symmetry != "0":
            listing.warnings.append("As in UppASD, `Sym` copies each exchange tensor to its images without turning it.")
    else:
        scale = settings.factor("jij_scale")
        add("exchange", "J", symmetry, scale, lambda values: {"isotropic": isotropic(values[:, 0])})
    if settings.word("dm"):
        add("dm", "Dx Dy Dz", "0", settings.factor("dm_scale"), lambda values: {"dmi": dm(values)})
        listing.notes.append(_DMI_SIGN)
    if settings.word("anisotropy"):
        if _is_anisotropy_switched_off(settings):
            listing.notes.append("`do_anisotropy 0` switches the anisotropy off, so its file is not read.")
        else:
            axes = 1 + settings.is_on("mult_axis")
            anisotropy += unit * _anisotropy(settings.named("anisotropy"), len(moments), axes)
    if repeated := sorted(settings.repeated & settings.asked):
        listing.notes.append(f"Of two lines with one key the last counts, as in UppASD: {some(repeated)}.")
    listing.notes += unread_settings(settings.unread())
    return listing


def _site_table(file: TextFile, layout: str, sites: int | None = None, each: int = 1) -> tuple[Floats, Integers]:
    """A table with `each` rows for every site, sorted by the site's number in its first column."""
    most = (sites or MAX_SITES) * each
    table, lines = file.table(islice(file.lines(COMMENT), most + 1), len(layout.split()), layout)
    if len(table) > most:
        limit = f"the posfile has {sites}" if sites else f"the limit is {MAX_SITES:,}"
        raise file.error(f"there are too many sites, since {limit}; remove the rest", lines[-1])
    if len(table) < (most if sites else 1):
        raise file.cut_off(f"every site has its row `{layout}`")
    numbers = file.whole(table[:, 0], lines, "the site's number", 1, sites or len(table))
    order = np.argsort(numbers, kind="stable")
    if (repeated := numbers[order][each:] == numbers[order][:-each]).any():
        at = order[repeated.argmax() + each]
        raise file.error(f"site {numbers[at]} comes once too often; give each site its own number", lines[at])
    return table[order], lines[order]


def _crystal(settings: Settings) -> Crystal:
    vectors, file = settings.cell(), settings.named("posfile")
    table, lines = _site_table(file, "site type x y z")
    positions = table[:, 2:] @ vectors if settings.choice("posfiletype", "CD") == "D" else table[:, 2:]
    crystal = Crystal(vectors, positions, file.whole(table[:, 1], lines, "the type", 1, 10**6))
    check_apart(file, lines, crystal)
    return crystal


def _moments(file: TextFile, sites: int) -> Floats:
    table, lines = _site_table(file, "site species moment", sites)
    if (zero := table[:, 2] == 0).any():
        raise file.error(
            "the moment is 0, so the site has no spin; remove the site and its bonds", lines[zero.argmax()]
        )
    return table[:, 2]


def _couplings(
    file: TextFile, layout: str, settings: Settings, crystal: Crystal
) -> tuple[Integers, Integers, Floats, Floats]:
    """Each row's line, two sites, Cartesian vector and values. More columns, such as a distance, may follow."""
    if file.text.count("\n") > MAX_ROWS and (beyond := next(islice(file.lines(COMMENT), MAX_ROWS, None), None)):
        raise file.error(TOO_MANY_BONDS, beyond.number)
    if (head := next(file.lines(COMMENT), None)) is None:
        raise file.cut_off("its first row")
    if layout == "J" and sum(real_number(word) is not None for word in head.words) >= 14:
        raise file.error("the row holds a tensor; add `do_jtensor 1` to inpsd.dat", head.number)
    table, lines = file.table(file.lines(COMMENT), 5 + len(layout.split()), f"i j x y z {layout}")
    pairs = file.whole(table[:, :2], lines, "a site's number", 1, len(crystal.types)) - 1
    ends, maptype = table[:, 2:5], settings.choice("maptype", "123")
    if maptype != "1":
        positions = crystal.folded if maptype == "2" else crystal.positions
        ends = ends @ crystal.vectors + positions[pairs[:, 1]] - positions[pairs[:, 0]]
    elif settings.choice("posfiletype", "CD") == "D":
        ends = ends @ crystal.vectors
    return lines, pairs, ends, table[:, 5:]


def _is_anisotropy_switched_off(settings: Settings) -> bool:
    """The key `anisotropy` switches it on, so only a later line can switch it off."""
    is_off = settings.word("do_anisotropy") == "0"
    return is_off and settings.values["do_anisotropy"].number > settings.values["anisotropy"].number


def _anisotropy(file: TextFile, sites: int, axes: int) -> Floats:
    anisotropy = np.zeros((sites, 3, 3))
    table, lines = _site_table(file, "site kind K1 K2 ex ey ez ratio", sites, axes)
    for (site, kind, first, second, *axis, ratio), line in zip(table.tolist(), lines, strict=True):
        if kind not in (0, 1, 2, 7):
            raise file.error(f"the kind of anisotropy is {kind:g}; give 1, for uniaxial", line)
        if kind == 0 or first == second == 0:
            continue
        if (is_cubic := kind == 2 or (kind == 7 and ratio != 0)) or second:
            term = "cubic anisotropy" if is_cubic else "the fourth-order anisotropy K2"
            raise file.error(f"{term} is a term that spinsweep does not simulate; set it to 0 to go without", line)
        anisotropy[int(site) - 1] += uniaxial(file, line, first, axis)
    return anisotropy
