"""The conditions on the device, as shaders/sampling/boltzmann.wgsl reads them."""

import numpy as np

from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics.boltzmann import BoltzmannWeights, Conditions, powers

RATE = np.dtype([("fixed", "<u8"), ("limit", "<u4"), ("beta", "<f4"), ("width", "<f4")], align=True)
HEAD_BYTES = 4 * (4 + 256)


class DeviceWeights:
    def __init__(self, device: DeviceState) -> None:
        self.device, chains = device, device.chains
        self.bound = chains.energy_bound
        self.temperature_of = np.arange(chains.words * chains.lanes) % chains.temperatures  # padding lanes too
        self.buffer = device.buffer(HEAD_BYTES + RATE.itemsize * len(self.temperature_of))

    def configure(self, conditions: Conditions) -> None:
        rates, model = BoltzmannWeights(conditions, self.bound), self.device.chains.model
        terms = rates.scaled(np.array([1.0, model.coupling[0], conditions.field, model.anisotropy]))
        rows = np.zeros(len(rates.betas), RATE)
        for name, column in zip(RATE.names or (), (rates.fixed, rates.limits, rates.betas, rates.widths), strict=True):
            rows[name] = column
        by_chain = rows.view(np.uint32).reshape(len(rows), -1)[self.temperature_of]
        words = [terms.view(np.uint32), powers().astype(np.uint32), by_chain.ravel()]
        self.device.write(self.buffer, np.concatenate(words))
