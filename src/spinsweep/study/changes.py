"""Whether one study extends another."""

from typing import Any

from spinsweep.errors import InputError
from spinsweep.study.faults import shown
from spinsweep.study.geometry import size_label
from spinsweep.study.schema import Study
from spinsweep.study.settings import fixed_values, size_values

_MAY_GROW = ("sampling.sweeps", "disorder.samples")


def check_extends(old: Study, new: Study) -> None:
    """Raises an InputError that names every change but more sweeps, sizes or samples."""
    changes = _changes(fixed_values(old, old.load_graph()), fixed_values(new, new.load_graph()))
    sizes = size_values(new)
    for shape, before in size_values(old).items():
        if shape in sizes:
            changes += _changes(before, sizes[shape])
        elif shape and new.lattice:
            changes.append(f"lattice.sizes has lost {size_label(shape)}")
    if changes:
        raise InputError(
            f"--extend allows only more sweeps, sizes or samples, but {'; '.join(dict.fromkeys(changes))}. "
            "Undo that, or run without --extend"
        )


def _changes(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    changes = []
    for key in before | after:
        old, new = before.get(key), after.get(key)
        if old == new or (key in _MAY_GROW and after[key] > before[key]):
            continue
        if key == "graph":
            changes.append("the graph's content or sign has changed")
        elif key == "lattice.file":
            changes.append("what is read from lattice.file has changed")
        else:
            changes.append(f"{key} was {_described(old)} and is now {_described(new)}")
    return changes


def _described(value: object) -> str:
    return "not set" if value in (None, []) else shown(list(value) if isinstance(value, tuple) else value)
