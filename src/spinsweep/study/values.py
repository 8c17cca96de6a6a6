"""Single values as people type them. Each reader takes text or a Python value, and raises a Fault."""

import math
import numbers
import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from decimal import Decimal
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np
from pydantic import ValidationError

from spinsweep.errors import InputError
from spinsweep.study.faults import Fault, plain_word, shown, suggestion, under
from spinsweep.study.limits import MAX_MAGNITUDE

T = TypeVar("T")

_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,4})?")
_AMBIGUOUS = {
    r"[-+]?[\d.]+(,[\d.]+)+": "is the comma for decimals, thousands or a list? Write 2.5, 2500 or [2, 5]",
    r"[-+]?[\d.]+ ?(:|\.\.|-|to) ?[-\d.:]+": "write one number, or a grid as {start: 2, stop: 3, count: 11}",
    r"[-+]?[\d.]+([\s;']+[-+]?[\d.]+)+": "it may be one number or several; write 10000 or [10, 20]",
}
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_SECONDS = {"second": 1, "sec": 1, "s": 1, "minute": 60, "min": 60, "m": 60, "hour": 3600, "hr": 3600, "h": 3600}
_SECONDS |= {"day": 86400, "d": 86400, "week": 604800, "w": 604800}


def _decimal(value: object) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real | Decimal):
        raise Fault(f"{shown(value)} is not a number; give one number")
    if isinstance(value, numbers.Integral):
        return Decimal(int(value))
    text = str(value).strip().replace("\N{MINUS SIGN}", "-")
    if len(text) > 100:
        raise Fault(f"{shown(value)} is too long for a number")
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    if re.fullmatch(r"0x[0-9a-fA-F]+|0o[0-7]+", text):
        return Decimal(int(text, 0))
    if fraction := re.fullmatch(r"([-+]?\d+) ?/ ?([1-9]\d*)", text):
        return Decimal(fraction[1]) / Decimal(fraction[2])
    if text.lower().lstrip("+-.") in ("inf", "infinity", "nan"):
        raise Fault(f"{text} is not finite; give a finite number")
    for pattern, fix in _AMBIGUOUS.items():
        if re.fullmatch(pattern, text):
            raise Fault(f"{shown(value)} is ambiguous: {fix}")
    raise Fault(f"{shown(value)} is not a number; write one such as 2.5 or 1e4")


def read_real(value: object, least: float = -MAX_MAGNITUDE, most: float = MAX_MAGNITUDE) -> float:
    number = value if type(value) is float and math.isfinite(value) else float(_decimal(value))
    if not least <= number <= most:
        raise Fault(f"{number:g} is out of range; give a number from {least:g} to {most:g}")
    return number + 0.0  # -0.0 becomes 0.0


def read_positive(value: object) -> float:
    if type(value) is float and 1 / MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:
        return value
    if (number := _decimal(value)) <= 0:
        raise Fault(f"{value} is not positive; give a number above 0")
    return read_real(number, least=1 / MAX_MAGNITUDE)


def read_count(value: object, least: int, most: int) -> int:
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", value.strip()):
        raise Fault(f"{shown(value)} is ambiguous: the point may mark thousands; write the digits alone")
    number = _decimal(value)
    if not least <= number <= most:
        raise Fault(f"{number:.17g} is out of range; give a whole number from {least} to {most}")
    if number != int(number):
        raise Fault(f"{value} is not a whole number; give one from {least} to {most}")
    return int(number)


def read_flag(value: object) -> bool:
    if (word := read_word(value)) not in _FLAGS:
        raise Fault(f"{shown(value)} is neither true nor false; write one of those")
    return _FLAGS[word]


def read_word(value: object) -> str:
    """The plain spelling of a choice, and "" for what cannot be one."""
    is_word = isinstance(value, str | np.bool_) or (isinstance(value, int) and value in (0, 1))
    return plain_word(value) if is_word else ""


def is_off(value: object) -> bool:
    return read_word(value) in ("off", "no", "false", "none", "never")


def read_choice(value: object, choices: Sequence[str]) -> str:
    word = read_word(value).replace("\N{EN DASH}", "_")
    for choice in choices:
        if word.replace("_", "") == choice.replace("_", "") or (choice == "none" and is_off(value)):
            return choice
    fix = "put a space after the colon" if ":" in word else suggestion(word, choices)
    raise Fault(f"{shown(value)} is not known; {fix}")


def read_text(value: object) -> str:
    if not isinstance(value, str | PurePath | numbers.Real):
        raise Fault(f"{shown(value)} is not text; put it in quotes")
    text = str(value)
    if len(text) > 4096 or re.search("[\0\ud800-\udfff]", text):
        raise Fault(f"{shown(value)} is not plain text of at most 4096 characters; rename it")
    return text


def read_duration(value: object) -> float:
    """Seconds, from a number of seconds or text such as `8h`, `1h 30m` or `2 days`."""
    if isinstance(value, timedelta):
        return read_positive(value.total_seconds())
    if not isinstance(value, str) or _NUMBER.fullmatch(value.strip()):
        return read_positive(value)
    text, part = value.strip().lower()[:100], r"(\d+(?:\.\d+)?) *([a-z]+?)s?\b *"
    text = re.sub(r"([a-z])(\d)", r"\1 \2", text)
    parts = re.findall(part, text)
    if not re.fullmatch(f"(?:{part})+", text) or any(unit not in _SECONDS for _, unit in parts) or "ms" in text:
        raise Fault(f"{shown(value)} is not a duration; write one such as 90s, 30m, 1h30m or 2d")
    return read_positive(sum(float(amount) * _SECONDS[unit] for amount, unit in parts))


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def read_list(value: Any, read: Callable[[Any], T], most: int) -> tuple[T, ...]:
    """A list, a lone item, or `8, 16, 32` without its brackets."""
    if isinstance(value, str) and ", " in value:
        value = value.split(", ")
    if not is_list(value):
        return (read(value),)
    if not len(value[:1]) or len(value[most : most + 1]):
        raise Fault(f"the list is {'too long' if len(value[:1]) else 'empty'}; give from 1 to {most} values")
    items: list[T] = []
    try:
        items.extend(map(read, value))
    except (InputError, ValidationError):
        with under(len(items)):
            raise
    return tuple(items)


def refuse_repeats(items: Sequence[object]) -> None:
    seen = set()
    for index, item in enumerate(items):
        if item in seen:
            raise Fault(f"{shown(item)} is given twice; remove one", index)
        seen.add(item)
