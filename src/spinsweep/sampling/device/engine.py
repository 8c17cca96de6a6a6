"""The GPU engine. Spins and sums stay on the device; work is recorded into one stream."""

import numpy as np

from spinsweep.arrays import Array
from spinsweep.errors import DeviceError
from spinsweep.gpu.context import Context
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.measurer import DeviceMeasurer
from spinsweep.sampling.device.spectra import DeviceSpectra
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.kinds import kind_of
from spinsweep.sampling.measurement.spec import MeasurementSpec


class DeviceEngine:
    def __init__(self, chains: Chains, context: Context) -> None:
        self.kind = kind_of(chains)
        self.device = DeviceState(self.kind, context)
        self.sweeper = self.kind.device_sweeper(self.device)

    def start(self) -> None:
        self.kind.start_on_device(self.device)

    def get_state(self) -> Array:
        state = self.device.export(self.device.spins, np.arange(self.kind.chains.count))
        if self.kind.format.bits > 1 and (invalid := int(self.kind.invalid(state).sum())):
            raise DeviceError(
                f"{self.device.context.name} gave back {invalid:,} spins that are not {self.kind.describe_spins()}; "
                "try `spinsweep selftest`, or another device"
            )
        return state

    def set_state(self, state: Array) -> None:
        self.device.load(self.device.spins, state)

    def measurer(self, spec: MeasurementSpec) -> DeviceMeasurer:
        return DeviceMeasurer(self.device, spec)

    def spectra(self) -> DeviceSpectra:
        return DeviceSpectra(self.device)

    def submit(self) -> None:
        self.device.stream.submit()

    def wait(self) -> None:
        self.device.stream.wait()

    def close(self) -> None:
        self.device.close()
