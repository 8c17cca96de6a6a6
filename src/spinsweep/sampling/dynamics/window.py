"""The transform in time, under a Hann window, in memory that does not grow with the steps.

A trajectory may have far more steps than there are energies. So each step's value is spread over a few slots of a short
series by a Kaiser-Bessel kernel, as in a non-uniform FFT. The FFT of that series, divided by the kernel's own
transform, is the steps' transform at the wanted energies to about 1e-7.
"""

import math

import numpy as np
import scipy  # its parts load on first use
from scipy.special import i0

from spinsweep.arrays import Array, Floats

TAPS = 8  # as in shaders/sampling/dynamics/spread.wgsl
SHAPE = 0.74 * math.pi * TAPS  # of the kernel, for twice as many slots as energies


def series_slots(energies: int) -> int:
    return int(scipy.fft.next_fast_len(max(2 * energies, 2 * TAPS), real=True))


class Window:
    def __init__(self, steps: int, energies: int, spacing: float) -> None:
        self.steps, self.spacing, self.slots = steps, spacing, series_slots(energies)
        self.middle = energies // 2  # this energy is shifted to 0, where the kernel is best
        self.offsets = np.arange(energies) - self.middle

    def taps(self, step: int) -> tuple[int, complex, Floats]:
        """The value at `step`, times the factor, is added with these weights to the slots from the first on."""
        place = step * self.slots / self.steps
        first = math.floor(place) - TAPS // 2 + 1
        reach = (first + np.arange(TAPS) - place) * 2 / TAPS
        hann = math.sin(math.pi * (step + 0.5) / self.steps) ** 2
        factor = hann * np.exp(2j * np.pi * (self.middle * step % self.steps) / self.steps)
        return first % self.slots, complex(factor), i0(SHAPE * np.sqrt(1 - reach**2)) / i0(SHAPE)

    def amplitudes(self, transformed: Array) -> Array:
        """(..., energy) from the series' FFT. Over all energies, |amplitude|² integrates to the mean |value|²."""
        root = np.sqrt(SHAPE**2 - (np.pi * TAPS * self.offsets / self.slots) ** 2)
        kernel = TAPS * np.sinh(root) / root / i0(SHAPE)
        norm = self.steps * math.sqrt(3 / 8 * self.spacing)  # the window's mean square is 3/8
        return np.asarray(transformed[..., -self.offsets % self.slots] / (kernel * norm).astype(np.float32))
