"""Which shaders have passed their trials: an empty file for each adapter, driver and shader, named by their hash."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import platformdirs

from spinsweep.gpu.context import Context

_passed: set[Path] = set()  # also where no file can be written


def have_passed(context: Context, shaders: Iterable[str]) -> bool:
    marks = set(_marks(context, shaders)) - _passed
    _passed.update(filter(os.path.exists, marks))  # this one never raises
    return marks <= _passed


def note_passed(context: Context, shaders: Iterable[str]) -> None:
    _passed.update(marks := _marks(context, shaders))
    with suppress(OSError):
        for mark in marks:
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()


def _marks(context: Context, shaders: Iterable[str]) -> list[Path]:
    cache = os.environ.get("SPINSWEEP_CACHE_DIR") or platformdirs.user_cache_dir("spinsweep")
    system = context.fingerprint
    return [_mark(cache, system, shader) for shader in shaders]


@lru_cache(256)
def _mark(cache: str, system: tuple[str, ...], shader: str) -> Path:
    return Path(cache, "verified", hashlib.sha256(repr((system, shader)).encode()).hexdigest()[:32])
