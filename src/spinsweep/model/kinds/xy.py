"""XY spins: unit vectors in the plane, with the field along x."""

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.kinds.vector import Vector


class XY(Vector):
    name = "xy"
    planes = components = 2
    field_axis = 0
    ordered = (1, 0)

    def proposal(self, spins: Array, widths: Array, random: Array) -> Array:
        """Uniform over the angles within π × width of the spin."""
        angles, (x, y) = np.pi * widths * random[..., 0].view(np.int32) / 2**31, np.moveaxis(spins, -1, 0)
        cos, sin = np.cos(angles), np.sin(angles)
        return np.stack([cos * x - sin * y, cos * y + sin * x], axis=-1)
