"""The grid of cells on which spins are Fourier transformed."""

import math

import numpy as np

from spinsweep.arrays import Array
from spinsweep.model import Lattice
from spinsweep.sampling.chains import Chains


class Grid:
    """An open axis is padded with zeros to twice its length, so that G(r) does not wrap around."""

    def __init__(self, chains: Chains) -> None:
        lattice = chains.model.geometry
        assert isinstance(lattice, Lattice)
        self.cells = lattice.shape
        self.basis = lattice.basis_size
        self.shape = tuple(n if wraps else 2 * n for n, wraps in zip(lattice.shape, lattice.periodic, strict=True))
        self.half = (*self.shape[:-1], self.shape[-1] // 2 + 1)
        self.modes = math.prod(self.half)
        self.mean_shape = (chains.temperatures, self.basis, self.basis, self.modes)

    def to_complex(self, mean: Array) -> Array:
        """(temperature, a, b, k...) from the real form in which engines keep a Hermitian matrix."""
        a, b = np.indices((self.basis, self.basis))
        low, high = np.minimum(a, b), np.maximum(a, b)
        full = mean[:, low, high].astype(np.complex64)
        full.imag = mean[:, high, low] * np.sign(a - b).astype(np.float32)[..., None]
        return np.asarray(full.reshape(*full.shape[:3], *self.half))
