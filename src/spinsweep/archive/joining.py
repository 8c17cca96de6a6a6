"""Joins a search's rounds into one archive: the evidence of all, and the longest run of each size whole."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from spinsweep.analysis.summary import LADDER_GAP_WARNING
from spinsweep.archive.checksums import CHECKSUM
from spinsweep.archive.draft import Draft
from spinsweep.archive.hdf import creating, opening, put_json
from spinsweep.archive.provenance import joined_provenance
from spinsweep.archive.reading import Archive
from spinsweep.archive.rounds import Round, Run, put_run
from spinsweep.archive.variables import get_variables, put_variables
from spinsweep.archive.workspace import Workspace
from spinsweep.archive.writing import Findings, put_results
from spinsweep.study import Study


@dataclass(frozen=True)
class Kept:
    """A run that stays whole, as point `place` of round `number`."""

    run: Run
    number: int
    place: int


def join_rounds(
    study: Study, rounds: Sequence[Round], kept: Sequence[Kept], findings: Findings, stopped: str, workspace: Workspace
) -> Path:
    opened, points, values = cache(Archive), [], []
    provenance = joined_provenance([each.facts["provenance"] for each in rounds])
    with creating(workspace.output, "archive", workspace.unfinished_archive) as file:
        for index, each in enumerate(kept):
            assert each.run.source
            source, place = opened(each.run.source[0]), each.run.source[1]
            file.create_group("points").defer_group(str(index), partial(_put_kept, each))
            # The first round spans more than tempering can join, which does no harm.
            warnings = [text for text in source.points[place].warnings if not text.startswith(LADDER_GAP_WARNING)]
            points.append(replace(source.points[place], index=index, warnings=warnings))
            values.append(source.values_of(place))
        places = {(each.number, each.place): index for index, each in enumerate(kept)}
        for round in rounds:
            number = round.facts["number"]
            for place, run in enumerate(round.runs):
                put_run(file.create_group(f"rounds/{number}/{place}"), run, places.get((number, place)))
        put_json(file, "search", {"stopped": stopped, "rounds": [round.facts for round in rounds]})
        put_results(file, study, points, _with_all_columns(values), findings)
        put_json(file, "provenance", provenance)
        digest = hashlib.sha256("".join(round.facts["state_digest"] for round in rounds).encode())
        file.attrs.update(state_digest=digest.hexdigest(), sampler_version=max(map(int, provenance["samplers"])))
    return workspace.output


def _with_all_columns(values: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A column that no kept point has a value in came from a run that was not kept."""
    names = {name for each in values for name, column in each.items() if not np.isnan(column).all()}
    optional = ("swap_rate", "round_trips", "beta_free_energy", "entropy")
    return [
        {name: column for name, column in each.items() if name in names or name.removesuffix("_error") not in optional}
        for each in values
    ]


def _put_kept(kept: Kept, group: Draft) -> None:
    assert kept.run.source
    path, place = kept.run.source
    _copy(path, f"points/{place}", group)
    group.attrs.update(round=kept.number, round_point=kept.place)


def _copy(path: Path, place: str, new: Draft) -> None:
    """HDF5's own copy would leave the arrays' dimensions pointing into the other file."""
    with opening(path, "archive") as file:
        old = file[place]
        put_variables(new, variables := get_variables(old))
        new.attrs.update({name: value for name, value in old.attrs.items() if name != CHECKSUM})
        for name in variables:
            if "units" in old[name].attrs:
                new.variables[name].attrs["units"] = old[name].attrs["units"]
        for name in old:
            if old.get(name, getclass=True) is h5py.Group:
                new.defer_group(name, partial(_copy, path, f"{place}/{name}"))
