"""The checkpoints that a study leaves behind when it is edited: announced, kept for a month, and then removed."""

import json
import shutil
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

from spinsweep.archive.files import replacing
from spinsweep.archive.workspace import STUDY_FILE, Workspace, archive_name, has_checkpoints, hold_work_folder
from spinsweep.errors import SpinsweepError
from spinsweep.study import Study
from spinsweep.study.faults import shown

KEPT_DAYS = 30
MARK = "superseded"  # an empty file in a workspace, made when its owner was told
HEX = "[0-9a-f]"


def claim(workspace: Workspace, study: Study) -> str | None:
    """Makes this study the current one for its archive. Returns a warning if other versions have checkpoints."""
    values = _dotted(study.resolved())
    if graph := study.load_graph():
        values["the graph's content"] = graph.labelled_identity[:8]
    if study.material:
        values["the material's content"] = study.material.identity[:8]
    with replacing(workspace.folder / STUDY_FILE) as stream:
        stream.write(json.dumps(values).encode())
    (workspace.folder / MARK).unlink(missing_ok=True)

    starts_afresh, announced = not has_checkpoints(workspace.folder), {}
    for folder in _other_versions(workspace, study):
        with suppress(SpinsweepError, OSError), _idle(folder, workspace):
            if not has_checkpoints(folder):  # killed before its first
                shutil.rmtree(folder)
            elif starts_afresh or not (folder / MARK).exists():
                used = max(file.stat().st_mtime for file in folder.glob("checkpoint-*"))
                (folder / MARK).unlink(missing_ok=True)
                (folder / MARK).touch()
                announced[folder] = used
    if not announced:
        return None
    latest = max(announced, key=announced.__getitem__)
    more = f" (and in {len(announced) - 1} more)" * (len(announced) > 1)
    return (
        f"The checkpoints in {latest}{more} are of another version of this study{_changes(latest, values)}, so this "
        f"run {'starts from the beginning' if starts_afresh else 'does not use them'}. To resume them, undo the "
        f"change and run again. They are kept for {KEPT_DAYS} days."
    )


def remove_expired(workspace: Workspace) -> list[Path]:
    """Removes, beside this archive, the workspaces that were announced and then left alone, and returns them."""
    removed = []
    for mark in list(workspace.output.parent.glob(f"*.work/{HEX * 16}/{MARK}")):
        with suppress(SpinsweepError, OSError):
            if _has_expired(mark.parent):
                with _idle(mark.parent, workspace):
                    if _has_expired(mark.parent):  # it may have been resumed a moment ago
                        shutil.rmtree(mark.parent)
                        removed.append(mark.parent)
    return removed


def _has_expired(folder: Path) -> bool:
    touched = max(file.lstat().st_mtime for file in [folder / MARK, *folder.iterdir()])
    return time.time() - touched > KEPT_DAYS * 86400


def _other_versions(workspace: Workspace, study: Study) -> set[Path]:
    """Those for the same path. A default path holds the study's hash, so there also this user's of the same name."""
    folders = set(workspace.folder.parent.glob(HEX * 16))
    if workspace.output.name == archive_name(study):
        user = (workspace.folder / STUDY_FILE).stat().st_uid
        for folder in workspace.output.parent.glob(f"{study.safe_name}-{HEX * 8}.h5.work/{HEX * 16}"):
            with suppress(OSError):
                if folder.stat().st_uid == user:
                    folders.add(folder)
    return folders - {workspace.folder}


def _idle(folder: Path, own: Workspace) -> AbstractContextManager[None]:
    """Keeps other runs out of the folder, and raises if one is at work there."""
    return nullcontext() if folder.parent == own.folder.parent else hold_work_folder(folder.parent, patience=0)


def _dotted(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _changes(folder: Path, values: dict[str, Any]) -> str:
    try:
        before = dict(json.loads((folder / STUDY_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):  # release 0.1.0 did not write it
        return ""
    changed = [key for key in before | values if before.get(key) != values.get(key)]
    listed = [f"{key} was {shown(before[key]) if key in before else 'not set'}" for key in changed[:5]]
    return f", in which {', '.join(listed)}" if listed else ""
