"""Local updates of spins of more than one bit on the device. host/local.py is their twin."""

import math

from spinsweep.sampling.chains import Conditions
from spinsweep.sampling.device.boltzmann import DeviceWeights
from spinsweep.sampling.device.dispatcher import SweepDispatcher
from spinsweep.sampling.device.sparse_neighbours import SparseNeighbours
from spinsweep.sampling.device.state import DeviceState, groups_for
from spinsweep.sampling.numerics.layout import Layout
from spinsweep.sampling.numerics.random_streams import RandomStream


def draw_start(device: DeviceState) -> None:
    groups = groups_for(device.chains.words * device.layout.slots)
    device.stream.dispatch(device.bind("state/random_spins"), groups, device.chains.key(RandomStream.START))


def quad_strides(layout: Layout) -> tuple[int, ...]:
    """From a quad to the next along each axis of a torus but the last."""
    torus = layout.torus or ()
    return tuple(math.prod(torus[axis + 1 :]) // 8 for axis in range(len(torus) - 1))


class LocalSweeper:
    """`rule` goes over a slot's links `passes` times."""

    def __init__(
        self,
        device: DeviceState,
        rule: str,
        passes: int = 1,
        stream: RandomStream = RandomStream.SWEEP,
        **values: object,
    ) -> None:
        chains = device.chains
        by_formula = bool(device.layout.torus) and not chains.disorder
        self.neighbours = None if by_formula else SparseNeighbours(device)
        self.rates = DeviceWeights(device)
        values |= {"by_formula": by_formula, "strides": quad_strides(device.layout)}
        self.sweep = SweepDispatcher(
            device,
            rule,
            values | {"anisotropic": bool(chains.model.anisotropy)},
            {**(self.neighbours.buffers if self.neighbours else {}), "boltzmann": self.rates.buffer},
            by_quads=by_formula and chains.lanes == 1,
            loops=passes * (chains.model.geometry.max_degree + 2),
            stream=stream,
        ).sweep

    def configure(self, conditions: Conditions) -> None:
        self.rates.configure(conditions)
        if self.neighbours:
            self.neighbours.set_field(conditions.field)
