"""What a reader finds in a file, in meV and with our signs, before the rows are paired into bonds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import constants

from spinsweep.arrays import Floats, Integers
from spinsweep.model.formats.materials.text_file import TextFile
from spinsweep.model.units import TESLA, joules

TERMS = ("isotropic", "anisotropic", "dmi", "single_ion")
MAX_SITES = 1024
MAX_BONDS = 500_000
MAX_ROWS = 2 * MAX_BONDS
MAX_OFFSET = 64
TOO_MANY_BONDS = f"gives more than {MAX_BONDS:,} bonds a cell, which is the limit; write fewer neighbours"

MEV_PER_JOULE = 1e3 / constants.e
MEV_PER_KELVIN = constants.k * MEV_PER_JOULE
MEV_PER_MILLIRYDBERG = joules("mRy") / joules("meV")
BOHR_MAGNETON = joules(TESLA)  # J/T


@dataclass(frozen=True)
class Rows:
    """One file's bonds, each in both directions. A row holds the whole of its bond's M, as a sum of terms."""

    file: TextFile
    lines: Integers
    first: Integers
    second: Integers
    offsets: Integers  # (row, 3)
    terms: dict[str, Floats]  # (row, 3, 3)
    rounding: float = 0.0  # how far the printed digits alone can set a bond's two rows apart
    may_repeat: bool = False


@dataclass
class Listing:
    format: str
    convention: str
    vectors: Floats  # (3, 3)
    positions: Floats
    rows: list[Rows]
    anisotropy: Floats | None = None
    names: tuple[str, ...] = ()
    moments: Floats | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    invalid: dict[str, str] = field(default_factory=dict)  # why a term cannot be asked for
    doubts: dict[str, str] = field(default_factory=dict)  # the warning that comes with a term


def isotropic(values: Floats) -> Floats:
    return values[:, None, None] * np.eye(3)


def dm(vectors: Floats) -> Floats:
    """The matrices with Sᵢ·dm(D)·Sⱼ = D·(Sᵢ × Sⱼ)."""
    x, y, z = vectors.T
    zero = np.zeros_like(x)
    return np.stack([zero, z, -y, -z, zero, x, y, -x, zero], axis=1).reshape(-1, 3, 3)


def split_tensors(tensors: Floats) -> dict[str, Floats]:
    """A third of the trace, the rest of the symmetric part, and the antisymmetric part."""
    xx, yy, zz = (tensors[:, axis, axis] for axis in range(3))
    mean = isotropic(xx + ((yy - xx) + (zz - xx)) / 3)  # exact where the three are equal
    transposed = tensors.transpose(0, 2, 1)
    return {"isotropic": mean, "anisotropic": (tensors + transposed) / 2 - mean, "dmi": (tensors - transposed) / 2}


def uniaxial(file: TextFile, line: int, constant: float, axis: Sequence[float]) -> Floats:
    """The A with S·A·S = constant (S·e)², where e is the unit vector along `axis`."""
    if constant == 0:
        return np.zeros((3, 3))
    x, y, z = axis
    if (square := x * x + y * y + z * z) == 0:
        raise file.error("the anisotropy's axis is zero; give its direction", line)
    return np.asarray(constant * np.outer(axis, axis) / square, np.float64)


def is_flat(vectors: Floats) -> bool:
    return bool(abs(np.linalg.det(vectors)) <= 1e-6 * np.linalg.norm(vectors, axis=1).prod())


def checked_cell(file: TextFile, line: int, vectors: Floats) -> Floats:
    if is_flat(vectors):
        raise file.error("the cell has no volume; give three independent vectors, also for a layer", line)
    return vectors


def some(names: Iterable[str], most: int = 8) -> str:
    """The names without repeats, and of many only the first."""
    distinct = [name[:50] for name in dict.fromkeys(names)]
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")


def unread_settings(keys: Iterable[str]) -> list[str]:
    """The note on a program's run settings. A field comes first, since it is the one that users take for read."""
    if listed := some(sorted(keys, key=lambda key: "field" not in key)):
        return [f"Only the Hamiltonian and the moments are read. Set the rest in the study; not read: {listed}."]
    return []
