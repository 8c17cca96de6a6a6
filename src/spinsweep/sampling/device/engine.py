"""The GPU engine. Spins and sums stay on the device; work is recorded into one stream."""

import numpy as np

from spinsweep.arrays import Array
from spinsweep.errors import DeviceError
from spinsweep.gpu.context import Context
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.measurer import DeviceMeasurer
from spinsweep.sampling.device.spectra import DeviceSpectra
from spinsweep.sampling.device.state import DeviceState, groups_for
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics.random_streams import RandomStream


class DeviceEngine:
    def __init__(self, chains: Chains, context: Context) -> None:
        self.chains, self.device = chains, DeviceState(chains, context)

    def start(self) -> None:
        """A new buffer is zero, which is ordered for Ising spins."""
        chains, device, is_packed = self.chains, self.device, self.chains.kind.bits == 1
        if chains.start == "random":
            kernel = device.bind("state/start" if is_packed else "state/random_spins")
            units = chains.layout.quads if is_packed else chains.layout.slots
            device.stream.dispatch(kernel, groups_for(chains.words * units), chains.key(RandomStream.START))
        elif not is_packed:
            self.set_state(chains.ordered_state())

    def get_state(self) -> Array:
        state, kind = self.device.export(self.device.spins, np.arange(self.chains.count)), self.chains.kind
        if kind.bits > 1 and (invalid := int(kind.invalid(self.chains.spins(state)).sum())):
            raise DeviceError(
                f"{self.device.context.name} gave back {invalid:,} spins that are not {kind.describe_spins()}; "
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
