"""Files are written once: temporary name, fsync, rename."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from spinsweep.errors import InputError, SpinsweepError

NO_ROOM = {errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)}


def home_expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on a name such as ~a.h5)


@contextmanager
def replacing(path: Path, temporary: Path | None = None) -> Iterator[BinaryIO]:
    """A stream that takes the place of `path` only once it is whole and on the disk."""
    temporary = temporary or path.with_name(f".{path.name[:100]}.{os.getpid()}.part")
    try:
        with temporary.open("w+b") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(path)
    except OSError as error:
        raise write_error(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()
    _sync_folder(path.parent)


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
