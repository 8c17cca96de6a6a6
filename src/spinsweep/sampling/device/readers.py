"""Readers make the partial sums of a measurement on the device. These work for any kind of spin."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from spinsweep.arrays import ceil_div
from spinsweep.gpu import Buffer
from spinsweep.gpu.buffers import round_up
from spinsweep.gpu.reductions import SUBGROUP_SIZE
from spinsweep.gpu.streams import Work
from spinsweep.model import all_terms
from spinsweep.observables.base import Family
from spinsweep.observables.sums import WEIGHT_BITS
from spinsweep.sampling.device.bond_runs import BondRuns, bond_runs
from spinsweep.sampling.device.state import DeviceState, groups_for
from spinsweep.sampling.measurement.spec import MeasurementSpec

MOST_ITEMS = 1 << (30 - WEIGHT_BITS)  # so that a partial sum fits 32 bits
FEWEST_ITEMS = 8
ENOUGH_INVOCATIONS = 1 << 19
MANY_SUMS = 1 << 13  # over all chains
SITES_IN_AN_ITEM = {"quads": 4, "facing quads": 8}
MOST_TOGETHER = {1: 8, 8: 4, 32: 4}  # chains for an invocation, by the bits of a spin


class Row(NamedTuple):
    """A total for each chain: the next reading of `sum` with `bits` binary places, a term of the energy, or both."""

    sum: str | None
    bits: int = WEIGHT_BITS
    energy_factor: int = 0  # in half quanta


class Reader(Protocol):
    rows: Sequence[Row]
    partials: Buffer  # int32 [row][chain][chunk]
    chunks: int

    def work(self, energy_only: bool) -> list[Work]: ...


def _count_chunks(device: DeviceState, terms: int, invocations: int, abreast: int, width: int) -> int:
    """Each chunk takes so many `invocations`, and leaves `width` partial sums for each of their chains."""
    wanted = max(ENOUGH_INVOCATIONS // invocations, 8 // abreast)  # 8 words fill a cache sector
    # A small job waits for its longest loop, and a large one for its partial sums.
    is_large = device.chains.count * width >= MANY_SUMS or not device.context.is_hardware
    wanted = min(wanted, ceil_div(terms, max(2 * FEWEST_ITEMS, width) if is_large else FEWEST_ITEMS))
    if is_large and wanted < 3 * SUBGROUP_SIZE:
        wanted = min(wanted, SUBGROUP_SIZE - 1)  # their reduction then takes a third as long
    elif wanted >= SUBGROUP_SIZE:
        wanted -= wanted % SUBGROUP_SIZE  # whole subgroups read whole cache lines
    return max(1, ceil_div(terms, MOST_ITEMS - 8), wanted)


class SumReader:
    """Sums a file of shaders/sampling/observables over any `runs` and `items`, once for each variant.

    `rows` are [sum][variant]. Items are `sites`, `quads`, `facing quads` or of the family's own kind.
    """

    def __init__(
        self,
        device: DeviceState,
        family: str,
        rows: Sequence[Row],
        items: int,
        *,
        items_are: str = "own",
        runs: BondRuns | None = None,
        variants: int = 1,
        on_site: Sequence[int] = (),
        values: Mapping[str, object] | None = None,
        **buffers: Buffer,
    ) -> None:
        chains, self.device, self.rows, self.buffers = device.chains, device, rows, buffers
        length, count = (runs.length, runs.count) if runs else (0, 0)
        self.bond_columns = 1 if items_are == "facing quads" else length * count  # in a table of strengths
        terms = length * count + items * SITES_IN_AN_ITEM.get(items_are, 1)
        # Chains share the loads of tables: within an invocation where sums are few, and else between invocations.
        together = MOST_TOGETHER[device.kind.bits] if runs or items_are == "sites" else 1
        together = 1 if chains.folded or chains.count < together else together
        abreast = max(chains.lanes // together, device.bundle // together, 4 if items_are == "quads" else 1)
        abreast = min(abreast, ceil_div(chains.count, together))
        invocations = round_up(ceil_div(chains.count, together), abreast) * variants
        self.chunks = _count_chunks(device, terms, invocations, abreast, len(rows) // variants)
        self.partials = device.buffer(4 * len(rows) * chains.count * self.chunks)
        shape = {
            "family": f"sampling/observables/{family}.wgsl",
            "width": len(rows) // variants,
            "has_variants": variants > 1,
            "items_are": items_are if items else None,
            "run": length,
            "together": together,
            "one_sample": device.have_one_sample(together),
            "abreast": abreast,
            "wide_loads": device.bundle == 1 if items_are in SITES_IN_AN_ITEM else device.bundle == together > 1,
        }
        ends = runs.ends if runs else None
        self.kernel = device.bind(
            "measure/sums", {**shape, **(values or {})}, partials=self.partials, run_ends=ends, **buffers
        )
        self.groups = groups_for(invocations * self.chunks)
        self.params = (items, count, self.chunks, variants, *on_site)

    def work(self, energy_only: bool) -> list[Work]:
        return [(self.kernel, self.groups, self.params)]


def energy_reader(device: DeviceState, spec: MeasurementSpec, with_bonds: bool = True) -> SumReader:
    """Reads the magnetization too."""
    on_bonds, on_sites = (quanta.astype(np.float32) for term, quanta in spec.terms() if term.is_linear)
    rows = [Row(None, 0, -2 << 12), Row(None, 0, -2), Row("magnetization")]
    on_site = [int(spec.quantised(term.strength)) for term in all_terms(spec.model) if not term.is_linear]
    if device.chains.vectors_in_quads:
        strengths, items = device.upload(np.hstack([on_bonds[:, :1], on_sites])), device.layout.quads // 2
        return SumReader(
            device, "thermal_torus", rows, items, items_are="facing quads", on_site=on_site, strengths=strengths
        )
    runs = bond_runs(device) if with_bonds else None
    buffers: dict[str, Any] = {
        "strengths": device.upload(np.hstack([runs.arranged(on_bonds), on_sites]) if runs else on_sites)
    }
    if runs and device.exchange.rows is not None:
        buffers["tensor_rows"] = device.upload(runs.arranged(device.exchange.rows.astype(np.uint32)))
    return SumReader(
        device, "thermal", rows, spec.model.sites, items_are="sites", runs=runs, on_site=on_site, **buffers
    )


def family_readers(device: DeviceState, spec: MeasurementSpec, leave_out: str = "") -> list[Reader]:
    """For the families that make sums of their own."""

    def reader(family: Family) -> Reader:
        runs, tables = None if family.items else bond_runs(device), family.tables(device.chains.sample)
        buffers: dict[str, Any] = {
            name: device.upload(runs.arranged(table) if runs else table) for name, table in tables.items()
        }
        rows = list(map(Row, family.rows))
        return SumReader(device, family.name, rows, family.items, runs=runs, variants=family.variants, **buffers)

    return [reader(family) for family in spec.families if family.rows and family.name != leave_out]
