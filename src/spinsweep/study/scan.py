"""`scan`: grids over model or disorder keys."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from spinsweep.model.geometry.cell import MAX_SHELLS
from spinsweep.study.faults import Fault, plain_word, shown, suggestion, under
from spinsweep.study.grids import Range, read_grid
from spinsweep.study.section import Section
from spinsweep.study.sections import BY_SHELL, DisorderSection, ModelSection
from spinsweep.study.values import read_real

ScanValue = float | int | str | tuple[float, ...]
ScanForms = dict[str, list[float | list[float] | str] | Range | float]

_SECTIONS: dict[str, type[Section]] = {"model": ModelSection, "disorder": DisorderSection}
_KEYS = [f"{name}.{key}" for name, section in _SECTIONS.items() for key in section.model_fields if key != "samples"]
_SHELL_KEYS = {f"model.{key}.{shell}" for key in BY_SHELL for shell in range(MAX_SHELLS)}


def read_scan(value: Any) -> dict[str, tuple[ScanValue, ...]]:
    if not isinstance(value, Mapping):
        raise Fault(f"{shown(value)} names no key; write it like {{model.field: [0, 0.1]}}")
    grids = {}
    for key, grid in _flattened(value):
        with under(key):
            if key not in _KEYS and key not in _SHELL_KEYS:
                whole = [known for known in _KEYS if known.endswith(f".{key}")]
                advice = f"did you mean {whole[0]}?" if whole else suggestion(key, _KEYS)
                if key.rpartition(".")[0].removeprefix("model.") in BY_SHELL:
                    advice = f"shells are counted from 0 to {MAX_SHELLS - 1}, as in model.coupling.1"
                raise Fault(f"this key cannot be scanned; {advice}")
            if key in grids:
                raise Fault("this key is given twice; remove one")
            grids[key] = read_grid(grid, partial(_read_value, key))
    return grids


def _flattened(scan: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
    for spelling, grid in scan.items():
        key = plain_word(spelling)
        if key in _SECTIONS and isinstance(grid, Mapping):
            yield from ((f"{key}.{plain_word(inner)}", values) for inner, values in grid.items())
        else:
            yield key, grid


def _read_value(key: str, value: Any) -> Any:
    if key in _SHELL_KEYS:
        return read_real(value)
    section, name = key.split(".")
    try:
        with under():
            read = _SECTIONS[section].model_validate({name: value})
    except Fault as fault:
        raise Fault(str(fault), *fault.key[1:]) from None
    if name not in read.model_fields_set:
        raise Fault("a value is empty; give one, or remove it")
    return getattr(read, name)
