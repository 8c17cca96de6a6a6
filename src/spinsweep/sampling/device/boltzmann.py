"""The conditions on the device, as shaders/sampling/boltzmann.wgsl reads them."""

import numpy as np

from spinsweep.model import TERMS, all_terms
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics import BoltzmannWeights, Conditions
from spinsweep.sampling.numerics.boltzmann import powers

RATE = np.dtype([("fixed", "<u8"), ("limit", "<u4"), ("beta", "<f4"), ("width", "<f4")], align=True)
STRENGTHS = len(TERMS) | 1  # after the scale, and padded so that the rows start at a multiple of 8 bytes
FIELD = 1 + [term.name for term in TERMS].index("field")


class DeviceWeights:
    def __init__(self, device: DeviceState) -> None:
        self.device, chains = device, device.chains
        lanes = device.bundles * device.bundle * chains.lanes  # padding lanes too
        self.temperature_of = np.arange(lanes) % chains.temperatures
        self.buffer = device.buffer(4 * (1 + STRENGTHS + 256) + RATE.itemsize * len(self.temperature_of))
        self.powers = powers().astype(np.uint32)
        self.strengths = np.resize([1.0, *(term.strength for term in all_terms(chains.model))], 1 + STRENGTHS)

    def configure(self, conditions: Conditions) -> None:
        """A protocol calls this at every step, so it builds nothing that stays the same."""
        rates = BoltzmannWeights(conditions, self.device.chains.energy_bound)
        self.strengths[FIELD] = conditions.field
        rows = np.zeros(len(rates.betas), RATE)
        for name, column in zip(RATE.names or (), (rates.fixed, rates.limits, rates.betas, rates.widths), strict=True):
            rows[name] = column
        by_chain = rows.view(np.uint32).reshape(len(rows), -1).take(self.temperature_of, axis=0)
        words = [rates.scaled(self.strengths).view(np.uint32), self.powers, by_chain.ravel()]
        self.device.write(self.buffer, np.concatenate(words))
