"""Hashes of content, for identities."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike


def content_hash(*parts: ArrayLike) -> str:
    """A hash of arrays of numbers that is the same on every machine."""
    digest = hashlib.sha256()
    for part in parts:
        values = np.asarray(part, np.float64) + 0.0  # turns -0.0 into 0.0
        digest.update(repr(values.shape).encode())
        digest.update(values.astype("<f8", copy=False).tobytes())
    return digest.hexdigest()
