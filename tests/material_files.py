"""Writes a material as the files of TB2J, Vampire and UppASD."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy import constants

from spinsweep.arrays import Floats, Integers
from spinsweep.model.material import Material

JOULES_PER_MEV = constants.e / 1e3
MEV_PER_MILLIRYDBERG = constants.value("Rydberg constant times hc in eV")
MERGED = " Input from non-collinear data.\nMerged from TB2J results in paths:\n  x\n  y\n  z\n"


def full_cell(material: Material) -> Floats:
    """Three vectors: a layer or a chain gets long ones along z and y."""
    return np.vstack([material.vectors, 20 * np.eye(3)[len(material.vectors) :]])


def both_directions(material: Material) -> Iterator[tuple[int, int, Integers, Floats, Floats]]:
    """i, j, the offset along three axes, the Cartesian vector and M."""
    offsets = np.pad(material.offsets, ((0, 0), (0, 3 - len(material.vectors))))
    bonds = material.first, material.second, offsets, material.bond_vectors, material.tensors
    for first, second, offset, vector, tensor in zip(*bonds, strict=True):
        yield first, second, offset, vector, tensor
        yield second, first, -offset, -vector, tensor.T


def _text(values: ArrayLike, form: str = ".12g", between: str = " ") -> str:
    return between.join(format(value, form) for value in np.ravel(values).tolist())


def _names(material: Material) -> list[str]:
    return list(material.names) or [f"Fe{site + 1}" for site in range(material.sites)]


def _moments(material: Material) -> Floats:
    return np.full(material.sites, 2.0) if material.moments is None else material.moments


def _uniaxial(material: Material) -> Iterator[tuple[float, Floats]]:
    """Each site's D and axis, for an energy of D (S·axis)²."""
    for tensor in material.anisotropy:
        values, axes = np.linalg.eigh(tensor)
        yield values[np.abs(values).argmax()], axes[:, np.abs(values).argmax()]


def _dmi(tensor: Floats) -> Floats:
    return (tensor - tensor.T)[[1, 2, 0], [2, 0, 1]] / 2


def write_tb2j(folder: Path, material: Material, header: str = MERGED, extras: str = "") -> Path:
    """With one atom that has no bonds. `extras` follows each J_iso."""
    names, rule = _names(material), "=" * 90
    lines = [rule, "Information: ", header, rule, "Cell (Angstrom):", *(_text(v, "12.8f") for v in full_cell(material))]
    lines += [rule, "Atoms:  ", "(Note: moments are rough.)", "Atom_number x y z w_charge M(x) M(y) M(z)"]
    lines += ["O1 0.1 0.2 0.3 6.0 0.0 0.0 -0.1"]
    for name, position, moment in zip(names, material.positions, _moments(material), strict=True):
        lines.append(f"{name:12} {_text(position, '13.8f')} 5.0 {_text([0.6 * moment, 0, -0.8 * moment], '9.4f')}")
    lines.append("Total 16.0 0.0 0.0 0.0")
    if material.anisotropy.any():
        lines += [rule, "Single Ion Anisotropy: ", "Atom_number A_xx A_xy A_xz", " A_yx A_yy A_yz", " A_zx A_zy A_zz"]
        for name, tensor in zip(names, material.anisotropy, strict=True):
            lines += [name + " " + "\n".join(_text(row, "13.8f") for row in -tensor), "-" * 88]
    lines += [rule, "Exchange: ", "    i      j          R        J_iso(meV)          vector          distance(A) "]
    for first, second, offset, vector, tensor in both_directions(material):
        exchange = round(np.trace(tensor) / 6, 4)
        rest = (tensor + tensor.T) / 4 - exchange * np.eye(3)
        lines += [
            "-" * 88,
            f"   {names[first]:5} {names[second]:5} ({_text(offset, '3d', ', ')}) {exchange:7.4f}   "
            f"({_text(vector, '6.3f', ', ')}) {np.linalg.norm(vector):6.3f} ",
            f"J_iso: {exchange:7.4f} \n{extras}[Testing!] DMI: ({_text(_dmi(tensor) / 2, '7.4f')})",
            "[Testing!]J_ani:\n[[" + "]\n [".join(_text(row, "6.3f") for row in rest) + "]]",
        ]
    return _write(folder / "exchange.out", lines)


def write_vampire(folder: Path, material: Material, kind: str = "tensorial") -> Path:
    """Returns `input`, which names cell.ucf and cell.mat."""
    cell = full_cell(material)
    size = np.linalg.norm(cell, axis=1)
    lines = ["# Unit cell size", _text(size), "# Vectors", *map(_text, cell / size[:, None])]
    lines += ["# Atoms", f"{material.sites} {material.sites}"]
    lines += [f"{site} {_text(place)} {site}" for site, place in enumerate(material.positions @ np.linalg.inv(cell))]
    lines += ["# Interactions", f"{2 * material.bond_count} {kind}"]
    for row, (first, second, offset, _, tensor) in enumerate(both_directions(material)):
        values = {"isotropic": tensor[0, 0], "vectorial": tensor.diagonal()}.get(kind, tensor)
        lines.append(f"{row} {first} {second} {_text(offset)} {_text(values * JOULES_PER_MEV, '.12e')}")
    _write(folder / "cell.ucf", lines)

    lines = [f"material:num-materials = {material.sites}"]
    sites = zip(_names(material), _moments(material), _uniaxial(material), strict=True)
    for number, (name, moment, (constant, axis)) in enumerate(sites, 1):
        lines += [
            f"material[{number}]:material-name = {name}",
            f"material[{number}]:damping-constant = 1.0",
            f"material[{number}]:atomic-spin-moment = {moment} !muB",
            f"material[{number}]:uniaxial-anisotropy-constant = {-constant * JOULES_PER_MEV:.12e}",
            f"material[{number}]:uniaxial-anisotropy-direction = {_text(axis, between=', ')}",
        ]
    _write(folder / "cell.mat", lines)
    lines = ["create:full", "material:file = cell.mat", 'material:unit-cell-file = "cell.ucf"']
    return _write(folder / "input", [*lines, "sim:applied-field-strength = 1 !T"])


def write_uppasd(folder: Path, material: Material, maptype: int = 1, posfiletype: str = "C") -> Path:
    """Returns inpsd.dat. The jfile holds tensors only where a number and a DMI do not suffice."""
    cell = full_cell(material)
    basis = np.linalg.inv(cell) if posfiletype == "D" else np.eye(3)
    numbers = range(1, material.sites + 1)
    _write(
        folder / "posfile", [f"{a} {a} {_text(r @ basis)}" for a, r in zip(numbers, material.positions, strict=True)]
    )
    _write(folder / "momfile", [f"{a} 1 {moment} 0 0 1" for a, moment in zip(numbers, _moments(material), strict=True)])
    symmetric = (material.tensors + material.tensors.transpose(0, 2, 1)) / 2
    has_tensors = not np.allclose(symmetric, symmetric[:, :1, :1] * np.eye(3), rtol=0, atol=1e-12)
    exchange, dmi = [], []
    for first, second, offset, vector, tensor in both_directions(material):
        start = f"{first + 1} {second + 1} {_text(vector @ basis if maptype == 1 else offset)}"
        half = tensor / (2 * MEV_PER_MILLIRYDBERG)
        exchange.append(f"{start} {_text(half if has_tensors else half[0, 0])}")
        dmi.append(f"{start} {_text(_dmi(half))}")
    _write(folder / "jfile", exchange)
    lines = ["simid test", "ncell 8 8 8   System size", "cell " + "\n     ".join(map(_text, cell)), "Sym 0"]
    lines += ["posfile ./posfile", f"posfiletype {posfiletype}", "momfile ./momfile", "exchange ./jfile"]
    lines += [f"maptype {maptype}", "temp TEMP", "hfield 0 0 1", "timestep 1d-16", "!! bq ./bqfile"]
    if has_tensors:
        lines.append("do_jtensor 1")
    elif not np.array_equal(symmetric, material.tensors):
        lines.append(f"dm ./{_write(folder / 'dmfile', dmi).name}")
    if material.anisotropy.any():
        sites = enumerate(_uniaxial(material), 1)
        rows = [f"{a} 1 {constant / MEV_PER_MILLIRYDBERG:.12g} 0 {_text(axis)} 0" for a, (constant, axis) in sites]
        lines.append(f"anisotropy ./{_write(folder / 'kfile', rows).name}")
    return _write(folder / "inpsd.dat", lines)


def _write(path: Path, lines: list[str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


WRITERS: dict[str, Callable[[Path, Material], Path]] = {
    "tb2j": write_tb2j,
    "vampire": write_vampire,
    "uppasd": write_uppasd,
}


def edit(path: Path, old: str, new: str, *, every: bool = False) -> None:
    """Replaces the first `old`. An empty one puts `new` at the start."""
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, -1 if every else 1), encoding="utf-8")
