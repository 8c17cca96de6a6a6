"""A driver's threads do not survive a fork, so a forked child that used its parent's wgpu would wait for ever."""

import os
import sys

from spinsweep.errors import DeviceError

has_inherited_wgpu = False


def refuse_inherited_wgpu() -> None:
    """Called before any lock is taken, since the thread that held it at the fork is gone too."""
    if has_inherited_wgpu:
        raise DeviceError(
            "This process was forked from one that had already used the GPU, and drivers do not survive a fork. "
            'Start processes with multiprocessing.get_context("spawn"), or give device="numpy".'
        )


def _note_fork() -> None:
    global has_inherited_wgpu
    has_inherited_wgpu = "wgpu.backends.wgpu_native._api" in sys.modules


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_note_fork)
