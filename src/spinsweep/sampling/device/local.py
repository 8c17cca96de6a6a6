"""Local updates of spins of more than one bit on the device. host/local.py is their twin."""

import math
from collections.abc import Mapping

from spinsweep.gpu.buffers import Buffer
from spinsweep.sampling.chains import Conditions
from spinsweep.sampling.device.driver import Driver
from spinsweep.sampling.device.rates import DeviceRates
from spinsweep.sampling.device.sparse_neighbours import SparseNeighbours
from spinsweep.sampling.device.store import Store, groups_for
from spinsweep.sampling.streams import Stream


def draw_start(store: Store) -> None:
    groups = groups_for(store.chains.words * store.layout.slots)
    store.stream.dispatch(store.bind("random_spins"), groups, store.chains.key(Stream.START))


class LocalSweeper:
    """`rule` goes over a slot's links `passes` times."""

    def __init__(
        self,
        store: Store,
        rule: str,
        passes: int = 1,
        *,
        stream: Stream = Stream.SWEEP,
        values: Mapping[str, object] | None = None,
        **buffers: Buffer,
    ) -> None:
        torus, model = store.layout.torus, store.chains.model
        self.neighbours = None if torus and not store.chains.disorder else SparseNeighbours(store)
        self.device_rates = DeviceRates(store)
        own = {
            "by_formula": self.neighbours is None,
            "strides": torus and tuple(math.prod(torus[axis + 1 :]) // 2 for axis in range(len(torus) - 1)),
            "anisotropic": bool(model.anisotropy),
        }
        self.driver = Driver(
            store,
            rule,
            {**own, **(values or {})},
            {**(self.neighbours.buffers if self.neighbours else {}), "rates": self.device_rates.buffer, **buffers},
            by_quads=False,
            loops=passes * (model.geometry.max_degree + 2),
            stream=stream,
        )

    def configure(self, conditions: Conditions) -> None:
        self.rates = self.device_rates.configure(conditions)
        if self.neighbours:
            self.neighbours.set_field(conditions.field)

    def sweep(self, first: int, count: int) -> None:
        self.driver.sweep(first, count)
