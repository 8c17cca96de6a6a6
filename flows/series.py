"""The archives that one schedule writes: each with a new seed, or extending the last."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from spinsweep.archive.files import replacing, shared_with_group, write_error
from spinsweep.archive.reading import open_archive
from spinsweep.errors import InputError
from spinsweep.running.options import Options
from spinsweep.running.preflight import check_extension, output_path
from spinsweep.study import Study

MAX_REMEMBERED_RUNS = 1000


@dataclass(frozen=True)
class Position:
    """Moves only when an archive is finished, so a run that stopped early is resumed by the next one."""

    seeds_used: int = 0
    last_archive: str | None = None
    # The name of the archive that each flow run has worked on, by the run's id.
    unfinished: dict[str, str] = field(default_factory=dict)
    finished: dict[str, str] = field(default_factory=dict)


class Series:
    """Keeps its position in a file, so that moving old archives away never makes a seed repeat."""

    def __init__(self, study: Study, results: Path) -> None:
        self._study, self._results = study, results
        self.file = results / f".{study.safe_name}.series.json"

    @contextmanager
    def held(self) -> Iterator[bool]:
        """False if another run has the series."""
        path = self.file.with_suffix(".lock")
        lock = FileLock(path, timeout=0)
        try:
            lock.acquire()
            shared_with_group(path)
        except Timeout:
            pass
        except OSError as error:
            raise write_error(path, error) from None
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def finished_for(self, run: str) -> Path | None:
        """The archive that `run` once worked on, if it, or any later run, has finished it."""
        assert self._study.schedule
        position = self._read()
        if run in position.finished:
            return self._results / position.finished[run]
        # It was stopped between writing the archive and `finish`. An extension finds that out by itself.
        name = position.unfinished.get(run) if self._study.schedule.each_run == "new_seed" else None
        return self._results / name if name and (self._results / name).exists() else None

    def begin(self, run: str, archive: Path) -> None:
        position = self._read()
        self._write(replace(position, unfinished=_newest(position.unfinished | {run: archive.name})))

    def next_run(self, options: Options, warn: Callable[[str], None]) -> tuple[Study, Options]:
        assert self._study.schedule
        position = self._read()
        if self._study.schedule.each_run == "extend":
            return self._extended(position.last_archive, options, warn)
        step = position.seeds_used
        while True:
            study = _changed(self._study, self._study.resolved() | {"seed": (self._study.seed + step) % 2**53})
            if not output_path(study, options).exists():
                return study, options
            step += 1

    def finish(self, study: Study, archive: Path) -> None:
        position = self._read()
        seeds_used = max(position.seeds_used, (study.seed - self._study.seed) % 2**53 + 1)
        # The runs of any other archive that is not there worked on a study that has since been edited.
        ended = {run: name for run, name in position.unfinished.items() if (self._results / name).exists()}
        self._write(Position(seeds_used, archive.name, {}, _newest(position.finished | ended)))

    def _extended(self, last: str | None, options: Options, warn: Callable[[str], None]) -> tuple[Study, Options]:
        if last is None:
            return self._study, options
        extending = replace(options, extend=self._results / last)
        try:
            study = _with_sweeps_added(self._study, open_archive(self._results / last).study)
            check_extension(study, extending)
        except InputError as error:
            warn(f"The last archive cannot be extended, so the series starts again. {error}")
            return self._study, options
        return study, extending

    def _read(self) -> Position:
        try:
            values = json.loads(self.file.read_bytes())
            last = values["last_archive"]
            unfinished, finished = (
                {run: Path(name).name for run, name in values.get(key, {}).items()}
                for key in ("unfinished", "finished")
            )
            return Position(int(values["seeds_used"]), None if last is None else Path(last).name, unfinished, finished)
        except FileNotFoundError:
            return Position()
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{self.file} cannot be read. Delete it to start the series again.") from None

    def _write(self, position: Position) -> None:
        with replacing(self.file) as stream:
            stream.write(json.dumps(asdict(position)).encode())
        shared_with_group(self.file)


def _newest(runs: dict[str, str]) -> dict[str, str]:
    return dict(list(runs.items())[-MAX_REMEMBERED_RUNS:])


def _with_sweeps_added(study: Study, last: Study) -> Study:
    """Each size gains the study's own sweeps for it; a size that is new starts with just those."""
    values = study.resolved()
    values["sampling"]["sweeps"] += last.sampling.sweeps
    before = _sweeps_by_shape(last)
    for index, (shape, sweeps) in enumerate(_sweeps_by_shape(study).items()):
        total, sizes = sweeps + before.get(shape, 0), values["lattice"]["sizes"]
        entry = sizes[index] if isinstance(sizes[index], dict) else {"size": sizes[index]}
        if total != entry.get("sampling", {}).get("sweeps", values["sampling"]["sweeps"]):
            sizes[index] = entry | {"sampling": entry.get("sampling", {}) | {"sweeps": total}}
    return _changed(study, values)


def _sweeps_by_shape(study: Study) -> dict[tuple[int, ...], int]:
    if study.lattice is None:
        return {}
    sizes = zip(study.lattice.shapes, study.lattice.sizes, strict=True)
    return {shape: (size.sampling or {}).get("sweeps", study.sampling.sweeps) for shape, size in sizes}


def _changed(study: Study, values: dict[str, Any]) -> Study:
    return Study.from_resolved(values, study.load_graph(), study.material)
