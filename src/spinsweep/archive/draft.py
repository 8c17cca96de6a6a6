"""A file's content before it is written. Knowing all of a group, `sealing.py` writes and hashes each part once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray


@dataclass
class Variable:
    values: NDArray[Any]
    dimensions: tuple[str, ...] = ()  # members of the same group, one for each axis; or none at all
    is_coordinate: bool = False
    compress: bool = False
    attrs: dict[str, Any] = field(default_factory=dict)


@dataclass
class Draft:
    """A group. Attributes are text, or numbers and arrays of them."""

    attrs: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)
    bare_dimensions: dict[str, int] = field(default_factory=dict)  # the lengths of those without coordinates
    groups: dict[str, "Draft | Callable[[Draft], None]"] = field(default_factory=dict)

    def create_group(self, path: str) -> "Draft":
        """With any that are missing above it."""
        name, _, rest = path.partition("/")
        group = self.groups.setdefault(name, Draft())
        assert isinstance(group, Draft)
        return group.create_group(rest) if rest else group

    def defer_group(self, name: str, fill: Callable[["Draft"], None]) -> None:
        """A group that is filled only when its turn comes, so that a large file is never in memory as a whole."""
        self.groups[name] = fill

    def filled_group(self, name: str) -> "Draft":
        if isinstance(group := self.groups[name], Draft):
            return group
        group(filled := Draft())
        return filled

    @property
    def names(self) -> list[str]:
        return sorted([*self.variables, *self.bare_dimensions, *self.groups])
