"""One owner for each device: a host-wide OS file lock, shared between users, that dies with its process."""

from __future__ import annotations

import getpass
import json
import os
import re
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from spinsweep import gpu
from spinsweep.errors import InputError
from spinsweep.gpu.forks import refuse_inherited_wgpu

if TYPE_CHECKING:
    from spinsweep.gpu import Adapter, Context

POLL_SECONDS = 0.1
# Windows forbids reading the locked byte, the first, so the owner's record follows it.
RECORD_OFFSET = 1


@dataclass(frozen=True)
class Owner:
    """Who holds a device; `pid` is None in the instant before the holder has signed the lock."""

    user: str
    pid: int | None

    def __str__(self) -> str:
        return self.user if self.pid is None else f"{self.user} (pid {self.pid})"


@dataclass
class _Hold:
    descriptor: int
    depth: int = 1


_holds: dict[Path, _Hold] = {}
_guard = threading.RLock()


@contextmanager
def own_device(
    device: int | str | None = None,
    on_wait: Callable[[str], object] | None = None,
    timeout: float | None = None,
) -> Iterator[Context | None]:
    """Hold a device, and yield its context (None for NumPy, which takes no lock).

    While the device is busy, `on_wait` is told who holds it, and after `timeout` seconds TimeoutError is raised.
    """
    adapters = candidates(device)
    if not adapters:
        yield None
        return
    with own_adapter(adapters, on_wait, timeout) as adapter:
        yield gpu.get_context(adapter)


def candidates(device: int | str | None) -> list[Adapter]:
    """The adapters that would do, best first: any card by default, any card of that name for a name."""
    best = gpu.select_adapter(device)
    if best is None:
        return []
    asked = _asked_for(device)
    if asked == str(best.index):
        return [best]
    others = [adapter for adapter in gpu.list_adapters() if adapter.index != best.index]
    return [best, *(other for other in others if (other.name == best.name if asked else other.is_hardware))]


def one_for_each_worker(devices: Sequence[int | str | None] = ()) -> list[Adapter | None]:
    """The devices asked for; by default every card, else the software adapter, else NumPy (None)."""
    chosen: list[Adapter | None] = []
    for device in devices or [None]:
        chosen.extend(candidates(device) or [None])
    return list(dict.fromkeys(chosen))


def _asked_for(device: int | str | None) -> str:
    return ("" if device is None else str(device).strip()) or os.environ.get("SPINSWEEP_DEVICE", "").strip()


@contextmanager
def own_adapter(
    adapters: Sequence[Adapter],
    on_wait: Callable[[str], object] | None = None,
    timeout: float | None = None,
) -> Iterator[Adapter]:
    """Hold whichever of `adapters` comes free first. Re-entrant within a process."""
    refuse_inherited_wgpu()
    said, start = "", time.monotonic()
    while (adapter := _take_any(adapters)) is None:
        if timeout is not None and time.monotonic() - start >= timeout:
            raise TimeoutError(f"{adapters[0].name} stayed busy for {timeout:g} s")
        time.sleep(POLL_SECONDS)
        owners = [owner_of(each) for each in adapters]
        if on_wait and all(owner and owner.pid for owner in owners):
            held = (f"{a.name} (device {a.index}), held by {owner}" for a, owner in zip(adapters, owners, strict=True))
            if (message := "Waiting for " + "; or ".join(held)) != said:
                on_wait(said := message)
    path = lock_path(adapter)
    try:
        yield adapter
    finally:
        _release(path)


def owner_of(adapter: Adapter) -> Owner | None:
    """Who holds the adapter now. The lock decides, since a killed owner leaves its record behind."""
    from filelock import lock_descriptor, unlock_descriptor

    path = lock_path(adapter)
    if not path.exists():
        return None
    with _guard:
        try:
            with _opened(path) as descriptor:
                if lock_descriptor(descriptor, blocking=False):
                    unlock_descriptor(descriptor)  # Windows may take its time to do so on closing
                    return None
            with _opened(max([path, *path.parent.glob(f"{path.name}.*")], key=_signed_at)) as descriptor:
                os.lseek(descriptor, RECORD_OFFSET, os.SEEK_SET)
                record = json.loads(os.read(descriptor, 1024))
            return Owner("".join(filter(str.isprintable, record["user"])), int(record["pid"]))
        except (ValueError, KeyError, TypeError, FileNotFoundError):
            return Owner("another process", None)


def _signed_at(path: Path) -> int:
    return path.lstat().st_mtime_ns


def lock_path(adapter: Adapter) -> Path:
    # Not tempfile.gettempdir(): TMPDIR differs between users, and between SLURM jobs.
    shared = Path(os.environ.get("PROGRAMDATA", "C:/ProgramData") if os.name == "nt" else "/tmp")
    folder = Path(os.environ.get("SPINSWEEP_LOCK_DIR") or shared / "spinsweep-locks")
    return folder.absolute() / (re.sub(r"[^\w.-]+", "_", adapter.key)[:200] + ".lock")


def _take_any(adapters: Sequence[Adapter]) -> Adapter | None:
    with _guard:
        for adapter in sorted(adapters, key=lambda adapter: lock_path(adapter) not in _holds):
            if _take(lock_path(adapter)):
                return adapter
    return None


def _take(path: Path) -> bool:
    # FileLock refuses another user's file in a sticky folder, which is just what users share here.
    from filelock import lock_descriptor

    if path in _holds:
        _holds[path].depth += 1
        return True
    descriptor = _open(path)
    try:
        if lock_descriptor(descriptor, blocking=False):
            _sign(path, descriptor)
            _holds[path] = _Hold(descriptor)
    finally:
        if path not in _holds:
            os.close(descriptor)
    return path in _holds


def _sign(path: Path, descriptor: int) -> None:
    """In the lock file, or where that is another user's to write, in a file beside it. The latest record counts."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = "a user without a name"
    record = b" " * RECORD_OFFSET + json.dumps(asdict(Owner(user, os.getpid()))).encode()
    try:
        _rewrite(descriptor, record)
    except OSError:
        # On a full disk the lock still holds, unsigned.
        with suppress(OSError, InputError), _opened(path.with_name(f"{path.name}.{user.encode().hex()[:40]}")) as own:
            _rewrite(own, record)


def _rewrite(descriptor: int, record: bytes) -> None:
    os.ftruncate(descriptor, 0)
    os.write(descriptor, record)


def _release(path: Path) -> None:
    from filelock import unlock_descriptor

    with _guard:
        if hold := _holds.get(path):
            hold.depth -= 1
            if not hold.depth:
                del _holds[path]
                unlock_descriptor(hold.descriptor)
                os.close(hold.descriptor)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = _open(path)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _open(path: Path) -> int:
    """Open the lock file, making it and its folder so that every user can, whatever the umask."""
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    try:
        with suppress(FileExistsError):
            path.parent.mkdir(parents=True)
            path.parent.chmod(0o1777)
        # Linux's protected_regular refuses O_CREAT on another user's file, so creating is a separate step.
        if not os.path.lexists(path):
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                path.chmod(0o666)
        try:
            descriptor = os.open(path, flags | os.O_RDWR)
        except PermissionError:  # Windows lets other users only read the file, which is enough to lock it
            descriptor = os.open(path, flags | os.O_RDONLY)
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
            os.close(descriptor)
            raise OSError(0, "it is a link or not a plain file")
    except OSError as error:
        raise InputError(
            f"The device lock {path} cannot be opened: {error.strerror}. "
            "Set SPINSWEEP_LOCK_DIR to a local folder that every user of this host can write."
        ) from None
    return descriptor


def _forget_holds() -> None:
    """A forked child must not keep the lock alive after its parent has died."""
    global _guard
    _guard = threading.RLock()
    while _holds:
        os.close(_holds.popitem()[1].descriptor)


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_holds)
