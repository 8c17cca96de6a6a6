"""Messages about a study: which key is at fault, and where in the file it stands."""

import difflib
import re
import reprlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import ValidationError

from spinsweep.errors import InputError

Key = tuple[str | int, ...]

# spinsweep.model starts its messages with the key.
_NAMED_BY_MODEL = re.compile(r"((?:model|lattice|graph)(?:\.\w+)+)(?:\[(\d+)\])?: ")


class Fault(InputError):
    """Bad input at a key, which is relative to the value being read. Text parts may be dotted."""

    def __init__(self, text: str, *key: str | int) -> None:
        super().__init__(text)
        self.key: Key = key


def plain_word(text: object) -> str:
    """The one spelling of a key or a choice: `Heat-Bath` is `heat_bath`."""
    return "_".join(unicodedata.normalize("NFKC", str(text)).lower().replace("-", " ").split())


def dotted(key: Iterable[str | int]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")


def shown(value: object) -> str:
    """A value as a message quotes it: on one line, and short."""
    short = reprlib.Repr()
    short.maxstring, short.maxlevel = 60, 2
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    return "an empty value" if value is None else short.repr(value)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A word that is only somewhat like a choice may mean something else, so the choices are listed too."""
    names = list(choices)
    if near := nearest(word, names):
        return f"did you mean {near}?"
    if alike := nearest(word, names, likeness=0.6):
        return f"did you mean {alike}? Use one of {', '.join(names)}"
    return f"use one of {', '.join(names)}"


def nearest(word: str, names: Iterable[str], likeness: float = 0.8) -> str | None:
    return next(iter(difflib.get_close_matches(word[:60], names, n=1, cutoff=likeness)), None)


def line_key(key: Iterable[str | int]) -> str:
    """Equal for all spellings of a key, nested or dotted."""
    words = ".".join(str(part) if isinstance(part, int) else plain_word(part) for part in key).split(".")
    return ".".join("sizes" if word == "size" else word for word in words)


@dataclass(frozen=True)
class Source:
    """Where the values of a study came from."""

    file: str | None = None
    lines: Mapping[str, int] = field(default_factory=dict)  # by line_key
    overrides: Mapping[str, str] = field(default_factory=dict)  # line_key -> KEY=VALUE

    def place(self, key: Key) -> str | None:
        """The override or the line that gave this key, or else the nearest section around it."""
        words = line_key(key).split(".")
        prefixes = [".".join(words[:count]) for count in range(len(words), 0, -1)]
        for prefix in prefixes:
            if prefix in self.overrides:
                return f"--set {self.overrides[prefix][:80]}"
        for prefix in prefixes:
            if prefix in self.lines:
                return f"{self.file}, line {self.lines[prefix]}"
        inside = (f"--set {text[:80]}" for name, text in self.overrides.items() if name.startswith(f"{words[0]}."))
        return next(inside, self.file)

    def error(self, text: str, *key: str | int) -> InputError:
        return InputError(": ".join(part for part in (self.place(key), dotted(key), text) if part))

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns the first fault inside into an InputError with its place."""
        try:
            with under():
                yield
        except Fault as fault:
            text, key = str(fault), fault.key
            if named := _NAMED_BY_MODEL.match(text):
                text, key = text[named.end() :], (named[1], *([int(named[2])] if named[2] else []))
            raise self.error(text, *key) from None


@contextmanager
def under(*key: str | int) -> Iterator[None]:
    """Files any bad input inside under `key`."""
    try:
        yield
    except ValidationError as failure:
        first = failure.errors(include_url=False)[0]
        cause = first.get("ctx", {}).get("error")
        text = "this key is needed; add it" if first["type"] == "missing" else str(cause or first["msg"])
        raise Fault(text, *key, *first["loc"], *getattr(cause, "key", ())) from None
    except InputError as fault:
        raise Fault(str(fault), *key, *getattr(fault, "key", ())) from None
