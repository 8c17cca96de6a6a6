"""Local updates of spins of more than one bit on the device. host/local.py is their twin."""

import math

from spinsweep.sampling.chains import Conditions
from spinsweep.sampling.device.driver import Driver
from spinsweep.sampling.device.rates import DeviceRates
from spinsweep.sampling.device.sparse_neighbours import SparseNeighbours
from spinsweep.sampling.device.store import Store, groups_for
from spinsweep.sampling.layout import Layout
from spinsweep.sampling.streams import Stream


def draw_start(store: Store) -> None:
    groups = groups_for(store.chains.words * store.layout.slots)
    store.stream.dispatch(store.bind("random_spins"), groups, store.chains.key(Stream.START))


def quad_strides(layout: Layout) -> tuple[int, ...]:
    """From a quad to the next along each axis of a torus but the last."""
    torus = layout.torus or ()
    return tuple(math.prod(torus[axis + 1 :]) // 8 for axis in range(len(torus) - 1))


class LocalSweeper:
    """`rule` goes over a slot's links `passes` times."""

    def __init__(
        self, store: Store, rule: str, passes: int = 1, stream: Stream = Stream.SWEEP, **values: object
    ) -> None:
        chains = store.chains
        by_formula = bool(store.layout.torus) and not chains.disorder
        self.neighbours = None if by_formula else SparseNeighbours(store)
        self.rates = DeviceRates(store)
        values |= {"by_formula": by_formula, "strides": quad_strides(store.layout)}
        self.sweep = Driver(
            store,
            rule,
            values | {"anisotropic": bool(chains.model.anisotropy)},
            {**(self.neighbours.buffers if self.neighbours else {}), "rates": self.rates.buffer},
            by_quads=by_formula and chains.lanes == 1,
            loops=passes * (chains.model.geometry.max_degree + 2),
            stream=stream,
        ).sweep

    def configure(self, conditions: Conditions) -> None:
        self.rates.configure(conditions)
        if self.neighbours:
            self.neighbours.set_field(conditions.field)
