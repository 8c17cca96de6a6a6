"""What the heat bath's tables for discrete spins share. They need all sites and bonds to be alike."""

from dataclasses import replace
from functools import partial

import numpy as np

from spinsweep.arrays import Integers
from spinsweep.gpu import Buffer
from spinsweep.model import terms_of
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device.dispatcher import SweepDispatcher
from spinsweep.sampling.device.link_table import links_by_slot, upload_links
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.numerics import BoltzmannWeights, Conditions
from spinsweep.updates.heat_bath import cumulative_weights
from spinsweep.updates.neighbourhood import Neighbourhood


def all_sites_alike(chains: Chains, most_neighbours: int) -> bool:
    model, geometry = chains.model, chains.model.geometry
    if chains.disorder or not 0 < geometry.max_degree <= most_neighbours:
        return False
    if chains.layout.torus:
        return True
    regular = 2 * geometry.bond_count == geometry.max_degree * model.sites
    return regular and geometry.fields is None and model.field_weights is None and not np.ptp(model.couplings)


def table_dispatcher(device: DeviceState, rule: str, classes: int, table: Buffer) -> SweepDispatcher:
    """`table` has a row for each temperature and class of neighbourhood."""
    chains, layout, degree = device.chains, device.layout, device.layout.geometry.max_degree
    rows = device.upload((np.arange(4 * chains.words) % chains.temperatures * classes).astype(np.uint32))
    values: dict[str, object] = {"degree": degree}
    buffers = {"rows": rows, "table": table}
    if not layout.torus:
        neighbours, _ = links_by_slot(layout, slice(None), degree)
        shape, buffers["links"] = upload_links(device, np.where(neighbours < 0, 0, layout.slot_of_site[neighbours]))
        values |= shape
    return SweepDispatcher(device, rule, values, buffers, by_quads=True, loops=0)


def running_weights(chains: Chains, conditions: Conditions, neighbours: Integers) -> Integers:
    """(value, neighbourhood, temperature), from the (link, neighbourhood) spins of some neighbourhoods."""
    rates, t = BoltzmannWeights(conditions, chains.energy_bound), np.arange(chains.temperatures)
    terms = [(term, rates.scaled(term.strength)) for term in terms_of(replace(chains.model, field=conditions.field))]
    near = Neighbourhood(chains.kind, terms, t, partial(np.sum, axis=0), rates.bath(t), neighbours[..., None])
    return cumulative_weights(near)
