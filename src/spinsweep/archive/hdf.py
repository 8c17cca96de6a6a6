"""Sealed HDF5 files: each says what it is, has a format version, and carries the digest of its content.

HDF5 is handed Python streams, never paths. So it takes no file locks and shares no state with another reader in
this process.
"""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import h5py

from spinsweep.archive.checksums import check_group, has_checksums
from spinsweep.archive.digest import content_digest
from spinsweep.archive.draft import Draft
from spinsweep.archive.files import replacing
from spinsweep.archive.sealing import write_sealed
from spinsweep.archive.streams import CheckedReader, ShieldedWriter
from spinsweep.errors import ArchiveError, SpinsweepError
from spinsweep.signals import HeldSignals

FORMAT_VERSION = 1
LAYOUT = ("v110", "v110")  # the oldest that checksums its index of chunks, and needs none for a single chunk
SIGNATURE = b"\x89HDF\r\n\x1a\n"
# What h5py raises, by the place where HDF5 or we meet the damage.
DAMAGE = (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError, IndexError, AttributeError)

_verified: set[tuple[int, ...]] = set()  # files without checksums, as they were when their digest was found right


class DamagedError(ArchiveError):
    """The file was one of ours, and is no longer as it was written."""


@contextmanager
def creating(path: Path, kind: str, temporary: Path | None = None) -> Iterator[Draft]:
    """Writes what is drafted as a file of this kind, with checksums and a digest. It appears whole or not at all."""
    yield (root := Draft({"format": f"spinsweep {kind}", "format_version": FORMAT_VERSION}))
    # A signal's exception, raised inside the stream, would reach HDF5 as a failed write.
    with HeldSignals(), replacing(path, temporary or path.with_suffix(".part")) as stream:
        shield = ShieldedWriter(stream)
        try:
            with h5py.File(shield, "w", libver=LAYOUT, rdcc_nbytes=0) as file:
                write_sealed(file, root)
        finally:
            if shield.failure:
                raise shield.failure


@contextmanager
def opening(path: Path, kind: str, *, verify: bool = False) -> Iterator[h5py.File]:
    """Reads a file of this kind. Whatever is wrong with it, on opening or later, is an ArchiveError.

    `get_array` and `get_json` check what they read. `verify` checks all of the file at once.
    """
    with _open_stream(path, kind) as stream:
        try:
            if not SIGNATURE.startswith(start := stream.read(len(SIGNATURE))):
                raise ArchiveError(f"{path} is not a spinsweep {kind}: it is not an HDF5 file.")
            if start != SIGNATURE:
                raise DamagedError(f"{path} is {'cut short' if start else 'empty'}, so it is not a spinsweep {kind}.")
            with h5py.File(stream, "r") as file:
                _check_format(file, path, kind)
                status = os.fstat(stream.fileno())
                version = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                if verify or not (has_checksums(file) or version in _verified):
                    if content_digest(file) != file.attrs["digest"]:
                        raise DamagedError(f"{path} is damaged: its content no longer matches its digest.")
                    if not has_checksums(file):
                        _verified.add(version)
                check_group(file)
                yield file
        except SpinsweepError:
            raise
        except DAMAGE as error:
            if "truncated file" in str(error):
                raise DamagedError(f"{path} is cut short, at {path.stat().st_size:,} bytes.") from None
            raise DamagedError(f"{path} is damaged or cut short: {error}") from error


def _open_stream(path: Path, kind: str) -> BinaryIO:
    try:
        if path.exists() and not path.is_file():
            raise ArchiveError(f"{path} is not a spinsweep {kind}: it is not a file.")
        return CheckedReader(io.FileIO(path))
    except OSError as error:
        raise ArchiveError(f"{path} cannot be read: {error.strerror}.") from None


def _check_format(file: h5py.File, path: Path, kind: str) -> None:
    if (found := str(file.attrs.get("format", ""))) != f"spinsweep {kind}":
        what = f"a {found}" if found.startswith("spinsweep ") else "an HDF5 file of some other program"
        raise ArchiveError(f"{path} is not a spinsweep {kind}: it is {what}.")
    if (version := int(file.attrs["format_version"])) > FORMAT_VERSION:
        raise ArchiveError(
            f"{path} has format version {version}, newer than the {FORMAT_VERSION} that this release reads. "
            "Upgrade spinsweep."
        )


def put_json(item: Draft, name: str, value: Any) -> None:
    """Strict JSON in an attribute."""
    item.attrs[name] = json.dumps(strict(value), allow_nan=False)


def get_json(item: Any, name: str) -> Any:
    check_group(item)
    return json.loads(item.attrs[name])


def strict(value: Any) -> Any:
    """Plain Python values, with None for a number that is not finite."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: strict(element) for key, element in value.items()}
    if isinstance(value, list | tuple):
        return [strict(element) for element in value]
    return None if isinstance(value, float) and not abs(value) < float("inf") else value
