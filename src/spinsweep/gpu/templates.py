"""Shaders are Jinja templates under shaders/, with `#` line statements and includes that expand once."""

import functools
import pickle
import re
from collections.abc import Mapping
from importlib import resources
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import jinja2

INCLUDE = re.compile(r"^[ \t]*#[ \t]*include[ \t]+(.+?)[ \t]*$", re.MULTILINE)
REMEMBERED = 256  # texts


def render(path: str, values: Mapping[str, Any]) -> str:
    """A scan's points ask for the same text again and again. Pickled, any values make an exact key."""
    return _render(path, pickle.dumps(values))


@functools.lru_cache(REMEMBERED)
def _render(path: str, values: bytes) -> str:
    included = {path}

    def is_new(name: str) -> bool:
        new = name not in included
        included.add(name)
        return new

    return _environment().get_template(path).render(pickle.loads(values), is_new=is_new)


def read_shader(path: str) -> str:
    return resources.files("spinsweep.shaders").joinpath(path).read_text(encoding="utf-8")


@functools.cache
def _environment() -> "jinja2.Environment":
    import jinja2

    def load(path: str) -> str:
        return INCLUDE.sub(r"{% if is_new(\1) %}{% include \1 %}{% endif %}", read_shader(path))

    return jinja2.Environment(
        loader=jinja2.FunctionLoader(load),
        undefined=jinja2.StrictUndefined,
        line_statement_prefix="#",
        keep_trailing_newline=True,
        optimized=False,  # folding constants takes longer than the few renderings that it would speed up
    )
