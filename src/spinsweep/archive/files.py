"""Files are written once: temporary name, fsync, rename."""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from spinsweep.errors import InputError, SpinsweepError

NO_ROOM = {errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)}
IN_USE = {5, 32}  # what Windows answers, as access denied or a sharing violation, for a file that is open
PATIENCE = 2.0  # seconds to wait for a virus scanner or a reader to close a file


def home_expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on a name such as ~a.h5)


def shared_with_group(path: Path) -> Path:
    """Lets the group write to a file or folder, whatever the umask, if the group may write to the folder it is in.

    Only the owner can grant this, so for anyone else it does nothing. Returns `path`.
    """
    if sys.platform != "win32":  # where permissions are inherited anyway
        with suppress(OSError):
            folder, own = path.parent.stat(), path.lstat()
            if folder.st_mode & stat.S_IWGRP and not stat.S_ISLNK(own.st_mode):
                if own.st_gid != folder.st_gid:
                    os.chown(path, -1, folder.st_gid)
                path.chmod(stat.S_IMODE(own.st_mode) | stat.S_IWGRP)
    return path


def make_shared_folder(path: Path) -> None:
    """Makes a folder and those above it that are missing, each shared as its parent is."""
    missing = [folder for folder in (path, *path.parents) if not folder.exists()]
    path.mkdir(parents=True, exist_ok=True)
    for folder in reversed(missing):
        shared_with_group(folder)


@contextmanager
def replacing(path: Path, temporary: Path | None = None) -> Iterator[BinaryIO]:
    """A stream that takes the place of `path` only once it is whole and on the disk."""
    temporary = temporary or path.with_name(f".{path.name[:100]}.{os.getpid()}.part")
    try:
        temporary.unlink(missing_ok=True)  # a killed run's, which may be another user's
        with temporary.open("w+b") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        rename(temporary, path)
    except OSError as error:
        raise write_error(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()
    _sync_folder(path.parent)


def rename(temporary: Path, path: Path) -> None:
    """Over whatever is at `path`, which Windows refuses while that is open."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            temporary.replace(path)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in IN_USE:
                raise
            if time.monotonic() >= deadline:
                raise SpinsweepError(
                    f"{path} cannot be replaced: it is open in a program, or read-only. Close it there (in Python, "
                    "close what h5py or xarray opened) and repeat the command; the work done so far is kept."
                ) from None
            time.sleep(0.05)


def write_error(path: Path, error: OSError) -> SpinsweepError:
    if error.errno in NO_ROOM:
        return SpinsweepError(
            f"There is no room to write {path}: {error.strerror}. "
            "Free some disk space and repeat the command; what was saved before is kept."
        )
    if error.errno == errno.EIO:
        return SpinsweepError(f"The disk failed while {path} was written: {error.strerror}.")
    return InputError(f"{path} cannot be written: {error.strerror or error}. Choose another path.")


def _sync_folder(folder: Path) -> None:
    """Makes a rename survive a power cut. Windows cannot open a folder, and some network disks cannot sync one."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
