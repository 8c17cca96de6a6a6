"""Names for the array types that are passed around, and rounding up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Words = NDArray[np.uint32]


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)
