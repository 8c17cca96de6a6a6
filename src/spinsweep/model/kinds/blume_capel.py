"""Blume-Capel spins: -1, 0 or 1."""

import numpy as np

from spinsweep.model.kinds.base import SpinKind


class BlumeCapel(SpinKind):
    name = "blume_capel"
    values = np.array([-1, 0, 1], np.int8)
    ordered = 1
