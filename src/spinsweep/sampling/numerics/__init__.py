"""The arithmetic that both engines share, bit for bit."""

from spinsweep.sampling.numerics.boltzmann import BoltzmannWeights, Conditions
from spinsweep.sampling.numerics.layout import Layout
from spinsweep.sampling.numerics.random_streams import Key, RandomStream

__all__ = ["BoltzmannWeights", "Conditions", "Key", "Layout", "RandomStream"]
