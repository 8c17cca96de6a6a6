"""The GPU engine. Spins and sums stay on the device; work is recorded into one stream."""

import numpy as np

from spinsweep.errors import DeviceError
from spinsweep.gpu.context import Context
from spinsweep.sampling.arrays import Array
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.meter import DeviceMeter
from spinsweep.sampling.device.spectra import DeviceSpectra
from spinsweep.sampling.device.store import Store
from spinsweep.sampling.gauge import Gauge
from spinsweep.sampling.kinds import kind_of


class DeviceEngine:
    def __init__(self, chains: Chains, context: Context) -> None:
        self.kind = kind_of(chains)
        self.store = Store(self.kind, context)
        self.sweeper = self.kind.device_sweeper(self.store)

    def start(self) -> None:
        self.kind.start_on_device(self.store)

    def get_state(self) -> Array:
        state = self.store.export(self.store.spins, np.arange(self.kind.chains.count))
        if self.kind.format.bits > 1 and (invalid := int(self.kind.invalid(state).sum())):
            raise DeviceError(
                f"{self.store.context.name} gave back {invalid:,} spins that are not {self.kind.describe_spins()}; "
                "try `spinsweep selftest`, or another device"
            )
        return state

    def set_state(self, state: Array) -> None:
        self.store.load(self.store.spins, state)

    def meter(self, gauge: Gauge) -> DeviceMeter:
        return DeviceMeter(self.store, gauge)

    def spectra(self) -> DeviceSpectra:
        return DeviceSpectra(self.store)

    def submit(self) -> None:
        self.store.stream.submit()

    def wait(self) -> None:
        self.store.stream.wait()

    def close(self) -> None:
        self.store.close()
