"""Names for the array types that are passed around, and rounding up."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Words = NDArray[np.uint32]
Whole = TypeVar("Whole", int, Array)


def ceil_div(value: Whole, divisor: Whole | int) -> Whole:
    return -(-value // divisor)


def stored_text(value: bytes | str) -> str:
    """An item of an array of text, which a file holds as UTF-8."""
    return value.decode() if isinstance(value, bytes) else value
