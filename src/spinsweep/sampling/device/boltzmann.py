"""The conditions on the device, as shaders/sampling/boltzmann.wgsl reads them."""

from dataclasses import replace

import numpy as np

from spinsweep.model import TERMS, all_terms
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics import BoltzmannWeights, Conditions
from spinsweep.sampling.numerics.boltzmann import powers

RATE = np.dtype([("fixed", "<u8"), ("limit", "<u4"), ("beta", "<f4"), ("width", "<f4")], align=True)
STRENGTHS = len(TERMS) | 1  # after the scale, and padded so that the rows start at a multiple of 8 bytes


class DeviceWeights:
    def __init__(self, device: DeviceState) -> None:
        self.device, chains = device, device.chains
        self.temperature_of = np.arange(chains.words * chains.lanes) % chains.temperatures  # padding lanes too
        self.buffer = device.buffer(4 * (1 + STRENGTHS + 256) + RATE.itemsize * len(self.temperature_of))

    def configure(self, conditions: Conditions) -> None:
        rates = BoltzmannWeights(conditions, self.device.chains.energy_bound)
        model = replace(self.device.chains.model, field=conditions.field)
        terms = rates.scaled(np.resize([1.0, *(term.strength for term in all_terms(model))], 1 + STRENGTHS))
        rows = np.zeros(len(rates.betas), RATE)
        for name, column in zip(RATE.names or (), (rates.fixed, rates.limits, rates.betas, rates.widths), strict=True):
            rows[name] = column
        by_chain = rows.view(np.uint32).reshape(len(rows), -1)[self.temperature_of]
        words = [terms.view(np.uint32), powers().astype(np.uint32), by_chain.ravel()]
        self.device.write(self.buffer, np.concatenate(words))
