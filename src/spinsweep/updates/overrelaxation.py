"""Over-relaxation: a unit vector turns half way around its local field, at no cost in energy.

Anisotropy does make it cost, and a Metropolis choice then keeps detailed balance.
"""

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model.kinds.vector import dot, unit
from spinsweep.updates.base import Update
from spinsweep.updates.neighbourhood import NO_FIELD, Neighbourhood


def vector(near: Neighbourhood, spins: Array, random: Array) -> Array:
    fields = near.local_fields()
    squares = dot(fields, fields)[..., None]
    turned = unit(2 * dot(spins, fields)[..., None] / np.maximum(squares, NO_FIELD) * fields - spins)
    return near.accepted(spins, np.where(squares < NO_FIELD, spins, turned), 0.0, random[..., 2])


UPDATE = Update("overrelaxation", "Creutz, Phys. Rev. D 36, 515 (1987)", ("xy", "heisenberg"))
