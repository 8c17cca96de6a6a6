"""Dotted keys, in a file or from `--set KEY=VALUE`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from spinsweep.errors import InputError
from spinsweep.study.faults import Fault, Source, line_key, shown
from spinsweep.study.reading import parse_yaml
from spinsweep.study.sections import BY_SHELL

# Setting one of a pair takes the place of the other.
_RIVALS = {"temperatures": "betas", "betas": "temperatures", "cron": "interval", "interval": "cron"}
_RIVALS |= {"lattice": "graph", "graph": "lattice", "kind": "file", "file": "kind"}
_MAIN_KEYS = {"model": "kind", "lattice": "kind", "graph": "file", "disorder": "bonds", "units": "energy"}


def nested(values: Mapping[Any, Any]) -> dict[Any, Any]:
    """`model.kind: ising` moved into its section."""
    tree = {key: value for key, value in values.items() if "." not in str(key)}
    for key, value in values.items():
        if key not in tree:
            _assign(tree, line_key([key]).split(".")[:16], value, replacing=False)
    return tree


def apply_overrides(values: dict[str, Any], overrides: Sequence[str], source: Source) -> Source:
    """Changes `values`, and returns a source that blames each override for its own key."""
    blamed = {}
    for override in overrides:
        key, equals, text = override.partition("=")
        words = line_key([re.sub(r"\[(\d+)\]", r".\1", key)]).split(".")
        if not equals or not all(words) or len(words) > 16:
            raise InputError(f"--set {shown(override)} is not KEY=VALUE; write it like --set sampling.sweeps=1e5")
        place = Source(f"--set {override[:80]}")
        is_text = words in (["name"], ["graph", "file"], ["lattice", "file"]) and text[:1] not in "\"'"
        value = text if is_text else parse_yaml(text, place.file or "", root=tuple(words))[0]
        with place.explained():
            _assign(values, words, value, replacing=True)
        blamed[".".join(words)] = override
    return replace(source, overrides=blamed)


def _assign(tree: dict[Any, Any], words: list[str], value: Any, *, replacing: bool) -> None:
    """Containers on the way are copied, since an alias may share them."""
    if words[0] == "scan" and len(words) > 2 and not _is_nested_scan(tree, words[1]):
        words = ["scan", ".".join(words[1:3]), *words[3:]]
    if words[0] == "scan":
        words = _with_shell_joined(tree, words)
    node: Any = tree
    for depth in range(len(words)):
        path = words[: depth + 1]
        slot = _slot(node, path, replacing and value is not None)
        old = node[slot] if isinstance(node, list) else node.get(slot)
        if depth < len(words) - 1:
            node[slot] = _container(old, path, words[depth + 1])
            node = node[slot]
        elif old is not None and not replacing:
            raise Fault("this key is given twice; remove one", *words)
        else:
            node[slot] = value
            if value is None:
                del node[slot]


def _with_shell_joined(tree: dict[Any, Any], words: list[str]) -> list[str]:
    """`scan.model.coupling.1` is one shell's grid, unless the study scans all of model.coupling: then it is an item."""
    depth = 1 if len(words) > 1 and "." in words[1] else 2
    if len(words) < depth + 2 or words[depth].split(".")[-1] not in BY_SHELL or not words[depth + 1].isdecimal():
        return words
    node: Any = tree
    for word in words[: depth + 1]:
        node = node.get(_spelling(node, word)) if isinstance(node, Mapping) else None
    return words if node is not None else [*words[:depth], ".".join(words[depth : depth + 2]), *words[depth + 2 :]]


def _is_nested_scan(tree: dict[Any, Any], section: str) -> bool:
    scan = tree.get(_spelling(tree, "scan"))
    return isinstance(scan, Mapping) and _spelling(scan, section) in scan


def _spelling(mapping: Mapping[Any, Any], word: str) -> Any:
    return next((key for key in mapping if line_key([key]) == word), word)


def _slot(node: dict[Any, Any] | list[Any], path: list[str], drop_rival: bool) -> Any:
    word = path[-1]
    if isinstance(node, list):
        if not (word.isdecimal() and len(word) < 9 and int(word) < len(node)):
            raise Fault(f"a list of {len(node)} is here; set all of it, or an item by its index from 0", *path[:-1])
        return int(word)
    if drop_rival and word in _RIVALS:
        node.pop(_spelling(node, _RIVALS[word]), None)
    is_one_size = word == "sizes" and len(path) > 2
    return "size" if is_one_size else _spelling(node, word)


def _container(old: Any, path: list[str], inner: str) -> dict[Any, Any] | list[Any]:
    if isinstance(old, Mapping):
        return dict(old)
    if len(path) == 3 and path[:2] == ["lattice", "sizes"] and not inner.isdecimal():
        return {"size": old}
    if isinstance(old, list | tuple):
        return list(old)
    if old is None:
        return {}
    if len(path) == 1 and path[0] in _MAIN_KEYS:
        return {_MAIN_KEYS[path[0]]: old}
    raise Fault(f"{shown(old)} is a single value and has no key {inner}; set it as a whole", *path)
