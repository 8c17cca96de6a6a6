"""Local updates of spins of more than one bit on the device. host/local.py is their twin."""

from collections.abc import Mapping

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.gpu import Buffer
from spinsweep.sampling.device.boltzmann import DeviceWeights
from spinsweep.sampling.device.dispatcher import SweepDispatcher
from spinsweep.sampling.device.sparse_neighbours import SparseNeighbours
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics import Conditions, RandomStream
from spinsweep.updates import many_directions

LINKS_AT_ONCE, MOST_UNROLLED_LINKS = 3, 12  # of unit vectors
MOST_UNROLLED_STEPS = 8  # of the heat bath's walk over the values


class LocalSweeper:
    """`rule` goes over a slot's links `passes` times: by default once for a vector, and twice for a discrete spin."""

    def __init__(
        self,
        device: DeviceState,
        rule: str,
        passes: int = 0,
        stream: RandomStream = RandomStream.SWEEP,
        buffers: Mapping[str, Buffer] | None = None,
        **values: object,
    ) -> None:
        chains = device.chains
        by_formula = chains.by_formula
        self.neighbours = None if by_formula else SparseNeighbours(device)
        self.rates = DeviceWeights(device)
        values |= {"by_formula": by_formula, "links_at_once": LINKS_AT_ONCE, "most_unrolled": MOST_UNROLLED_LINKS}
        values |= self.neighbours.values if self.neighbours else {}
        self.dispatcher = SweepDispatcher(
            device,
            rule,
            values,
            {**(buffers or {}), **(self.neighbours.buffers if self.neighbours else {}), "boltzmann": self.rates.buffer},
            by_quads=chains.vectors_in_quads,
            loops=(passes or (2 if chains.lanes > 1 else 1)) * (chains.model.geometry.max_degree + 2),
            stream=stream,
        )
        self.sweep = self.dispatcher.sweep

    def configure(self, conditions: Conditions) -> None:
        self.dispatcher.configure(conditions)
        self.rates.configure(conditions)
        if self.neighbours:
            self.neighbours.set_field(conditions.field)


def _clock(device: DeviceState, rule: str, passes: int, **values: object) -> LocalSweeper:
    directions = device.kind.vectors(device.kind.values).round(15)
    buffers = {"directions": device.upload(directions.astype(np.float32))}
    return LocalSweeper(device, rule, passes, RandomStream.SWEEP, buffers, directions=directions.tolist(), **values)


def clock_heat_bath(device: DeviceState) -> LocalSweeper:
    return _clock(device, "heat_bath_clock", 1)


def clock_by_rejection(device: DeviceState) -> LocalSweeper:
    attempts = many_directions.ATTEMPTS
    return _clock(
        device,
        "heat_bath_many_directions",
        1 + ceil_div(device.chains.lanes * attempts, device.layout.geometry.max_degree + 2),
        attempts=attempts,
        last_touch=many_directions.LAST_TOUCH,
        no_field=many_directions.NO_FIELD,
        most_beta=many_directions.MOST_BETA,
        tie=many_directions.TIE,
    )


def discrete_heat_bath(device: DeviceState) -> LocalSweeper:
    """For many Potts states it skips the values that no neighbour has, as they all have the same energy."""
    model, states = device.chains.model, len(device.kind.values)
    skips = model.kind == "potts" and states > 1.5 * (2 * model.geometry.bond_count / model.sites + 1)
    steps = min(states, model.geometry.max_degree + 1) if skips else states
    unrolled = steps if steps <= MOST_UNROLLED_STEPS else 0
    passes = steps * (1 if unrolled else 3) * (2 if skips else 1)
    return LocalSweeper(device, "heat_bath_discrete", passes, skips=skips, unrolled=unrolled)
