"""The folder beside an unfinished archive: its writer's lock, the jobs' checkpoints and the points' results."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spinsweep.archive.checkpoint import KIND, Checkpoint, LazyRecord, get_history, read_checkpoint, write_checkpoint
from spinsweep.archive.files import make_shared_folder, shared_with_group, write_error
from spinsweep.archive.hdf import opening
from spinsweep.archive.scratch import Scratch
from spinsweep.errors import InputError, SpinsweepError
from spinsweep.sampling.record import Stored
from spinsweep.signals import HeldSignals

if TYPE_CHECKING:
    from spinsweep.study import Study
    from spinsweep.study.plan import Job

STUDY_FILE = "values.json"  # the study's, by dotted key, so that a later run can say what has changed
PATIENCE = 0.2  # seconds; another run may hold the lock for a moment, to see whether the folder is in use
SMALL_RECORD_BYTES = 1 << 22  # up to here, opening and checking a checkpoint takes longer than copying it


def archive_name(study: "Study") -> str:
    return f"{study.safe_name}-{study.identity[:8]}.h5"


def has_checkpoints(folder: Path) -> bool:
    return any(folder.glob("checkpoint-*.h5")) or any(folder.glob("checkpoint-round-*.json"))


def work_folder(output: Path) -> Path:
    return Path(f"{output}.work")


class Workspace:
    """Each study has its own subfolder, so a changed study never meets the checkpoints of the one before."""

    def __init__(self, output: Path, identity: str) -> None:
        self.output = output
        self.folder = work_folder(output) / identity[:16]
        self.unfinished_archive = self.folder / "archive.part"
        self.scratch = Scratch(self.folder, output)
        self._unsaved: list[Job] = []  # finished jobs that are in memory alone

    def checkpoint(self, job: "Job") -> Path:
        return self.folder / f"checkpoint-{job.point.index}-{job.index}.h5"

    def save(self, job: "Job", checkpoint: Checkpoint, *, may_wait: bool = False) -> None:
        """With `may_wait`, a small finished job is left to `flush`. If the archive comes first, it needs no file."""
        path = self.checkpoint(job)
        is_small = checkpoint.done and sum(array.nbytes for array in checkpoint.record.values()) <= SMALL_RECORD_BYTES
        if is_small:
            self.scratch[path] = checkpoint
        if is_small and may_wait and self.scratch.is_in_memory(path):
            self._unsaved.append(job)
        else:
            write_checkpoint(path, job, checkpoint)

    def flush(self) -> None:
        """Writes the checkpoints that have waited."""
        with HeldSignals():
            while self._unsaved:
                job = self._unsaved[-1]
                write_checkpoint(self.checkpoint(job), job, self.finished(job))
                self._unsaved.pop()

    def finished(self, job: "Job") -> Checkpoint:
        """The checkpoint of a job that has ended."""
        path = self.checkpoint(job)
        return self.scratch[path] if path in self.scratch else read_checkpoint(path, job)

    def record(self, job: "Job") -> Stored:
        """Of a job that has ended. A point's many jobs would not fit in memory, so their arrays are read on demand."""
        path = self.checkpoint(job)
        if self.scratch.is_in_memory(path) or (job.job_count == 1 and path in self.scratch):
            return self.finished(job).record
        return LazyRecord(lambda: opening(path, KIND))

    def history(self, job: "Job") -> tuple[dict[str, Any], ...]:
        """Of a job that has ended."""
        if self.checkpoint(job) in self.scratch:
            return self.finished(job).history
        with opening(self.checkpoint(job), KIND) as file:
            return get_history(file)

    def clear(self) -> None:
        self._unsaved.clear()
        self.scratch.close()
        shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def hold_workspace(output: Path, identity: str) -> Iterator[Workspace]:
    """Makes the workspace, as the one writer of `output`. It is removed again unless it holds a checkpoint."""
    workspace = Workspace(output, identity)
    with hold_work_folder(work_folder(output), PATIENCE):
        try:
            make_shared_folder(workspace.folder)
        except OSError as error:
            raise write_error(workspace.folder, error) from None
        try:
            yield workspace
        finally:
            with suppress(SpinsweepError):  # a full disk, say, must not hide why the run has stopped
                workspace.flush()
            workspace.scratch.close()
            with suppress(OSError):
                if {file.name for file in workspace.folder.iterdir()} <= {STUDY_FILE}:
                    workspace.clear()


@contextmanager
def hold_work_folder(root: Path, patience: float) -> Iterator[None]:
    """The lock dies with the process. An empty folder is removed."""
    from filelock import FileLock, Timeout

    lock = FileLock(root / "lock", timeout=patience)
    try:
        make_shared_folder(root)
        lock.acquire()
        shared_with_group(root / "lock")
    except Timeout:
        raise InputError(
            f"Another run is writing {root.with_suffix('')}. Wait for it to end, or choose another path with --output."
        ) from None
    except OSError as error:
        raise write_error(Path(error.filename or root), error) from None
    try:
        yield
    finally:
        with suppress(OSError):  # unlinked while held, which tells a rival that opened it to open it again
            (root / "lock").unlink()
        lock.release()
        with suppress(OSError):
            root.rmdir()
