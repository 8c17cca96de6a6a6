"""Batched FFTs of any length, on buffers that stay on the device."""

from spinsweep.gpu.fft.plan import BoundFFT as BoundFFT
from spinsweep.gpu.fft.plan import FFTPlan as FFTPlan
