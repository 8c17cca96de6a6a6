"""The archives that one schedule writes: each with a new seed, or extending the last."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from spinsweep.archive.files import replacing
from spinsweep.archive.reading import open_archive
from spinsweep.errors import InputError
from spinsweep.running.options import Options
from spinsweep.running.preflight import check_extension, output_path
from spinsweep.study import Study


@dataclass(frozen=True)
class Position:
    """Moves only when an archive is finished, so a run that stopped early is resumed by the next one."""

    seeds_used: int = 0
    last_archive: str | None = None


class Series:
    """Keeps its position in a file, so that moving old archives away never makes a seed repeat."""

    def __init__(self, study: Study, results: Path) -> None:
        self._study, self._results = study, results
        self.file = results / f".{study.safe_name}.series.json"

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
        seeds_used = max(self._read().seeds_used, (study.seed - self._study.seed) % 2**53 + 1)
        with replacing(self.file) as stream:
            stream.write(json.dumps(asdict(Position(seeds_used, archive.name))).encode())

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
            return Position(int(values["seeds_used"]), Path(values["last_archive"]).name)
        except FileNotFoundError:
            return Position()
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{self.file} cannot be read. Delete it to start the series again.") from None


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
    return Study.from_resolved(values, study.load_graph())
