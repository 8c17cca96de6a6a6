"""A block of chains on a device: their spins, the stream that works on them, and the tables that kernels share."""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from spinsweep.arrays import Array, Floats, Integers, ceil_div
from spinsweep.gpu import Bound, Buffer, Context, Stream
from spinsweep.gpu.buffers import round_up
from spinsweep.model import TERMS, terms_of
from spinsweep.observables.sums import WEIGHT_BITS
from spinsweep.sampling.chains import Chains
from spinsweep.study.cutting import JOB_BYTES

GROUP = 128  # as in job.wgsl
NONE = 0xFFFFFFFF
BUNDLE = 4  # chains of unit vectors that lie side by side


def groups_for(invocations: int) -> int:
    return ceil_div(invocations, GROUP)


def _bundle_of(chains: Chains) -> int:
    """Chains that only fill up the last bundle must cost little, and never make a job too large for a device."""
    padded = round_up(chains.words, BUNDLE)
    fits = 4 * padded * chains.kind.planes * chains.layout.slots <= JOB_BYTES
    return BUNDLE if chains.kind.bits == 32 and (padded == chains.words or (fits and chains.words > BUNDLE)) else 1


class DeviceState:
    """Every buffer made through it is freed by `close`."""

    def __init__(self, chains: Chains, context: Context, stream: Stream | None = None) -> None:
        self.kind, self.context, self.chains = chains.kind, context, chains
        kind, layout, model = chains.kind, chains.layout, chains.model
        self.layout = layout
        self.stream = stream or context.stream()
        self._buffers: list[Buffer] = []
        self._transfers: dict[str, Bound] = {}
        self.shared: dict[str, Any] = {}  # tables that a sweeper and a measurer both need
        terms = terms_of(model)
        self.exchange = terms[0]
        self.bundle = 1 if chains.by_formula else _bundle_of(chains)
        self.bundles = ceil_div(chains.words, self.bundle)
        self.state_bytes = 4 * self.bundles * self.bundle * kind.planes * layout.slots
        self.spins = self.buffer(self.state_bytes)
        # Temperatures repeat over the lanes after this many words.
        self.patterns = min(chains.words, chains.temperatures // math.gcd(chains.temperatures, chains.lanes))
        sizes = [model.sites, layout.slots, layout.quads, model.geometry.bond_count & NONE, chains.words, chains.count]
        sizes += [chains.temperatures, chains.replicas, len(chains.samples), chains.samples.start, layout.colours]
        self.job = self.upload(np.array([*sizes, self.patterns, NONE // self.patterns], np.uint32))
        tables = {term.name: term.table.ravel() for term in terms if term.table is not None}
        for term in terms:
            if term.rows is not None:  # for each bond, or each slot
                tables[f"{term.name}_rows"] = term.rows if term.on_bonds else self.by_slot(term.rows)
        self.term_tables = self.upload(np.concatenate([*tables.values(), [0]]).astype(np.float32))
        self.values = {
            "kind": model.kind,
            "direction": kind.direction,
            "update": chains.update,
            "lanes": chains.lanes,
            "planes": kind.planes,
            "bundle": self.bundle,
            "spin_bits": kind.bits,
            "components": kind.components,
            "folded": chains.folded,
            "torus": layout.torus,
            "slots": layout.slots if layout.torus else None,
            "disordered": chains.disorder is not None,
            "vacancies": chains.has_vacancies,
            "weight_bits": WEIGHT_BITS,
            "all_terms": tuple((term.name, term.is_linear) for term in TERMS),
            "on_site": tuple(term.name for term in terms if not term.is_linear),
            "table_starts": dict(
                zip(tables, accumulate((table.size for table in tables.values()), initial=0), strict=False)
            ),
            "strides": layout.quad_strides,
            "states": len(kind.values),
            "first_value": int(kind.values[0]) if kind.bits == 8 else None,
            "whole_products": kind.has_whole_products,
        }

    def have_one_sample(self, count: int) -> bool:
        """Whether so many chains, from any multiple of that number on, have the same disorder."""
        return len(self.chains.samples) == 1 or self.chains.replicas * self.chains.temperatures % count == 0

    def buffer(self, nbytes: int) -> Buffer:
        self._buffers.append(self.context.buffer(nbytes))
        return self._buffers[-1]

    def upload(self, array: Array) -> Buffer:
        self._buffers.append(self.context.upload(array))
        return self._buffers[-1]

    @property
    def buffer_sizes(self) -> list[int]:
        return [buffer.nbytes for buffer in self._buffers]

    def write(self, buffer: Buffer, array: Array) -> None:
        """In order with the work recorded so far."""
        self.stream.submit()
        buffer.write(array)

    def write_fields(self, buffer: Buffer, own: Floats, field: float, by_slot: bool = True) -> None:
        """The (sample, site) fields `own`, which never change, with an applied one."""
        fields = own + self.chains.model.on_sites(field)
        self.write(buffer, self.by_slot(fields) if by_slot else fields.astype(np.float32))

    def read(self, buffer: Buffer, dtype: type, shape: tuple[int, ...]) -> Array:
        self.stream.submit()
        return buffer.read(dtype, math.prod(shape)).reshape(shape)

    def bind(self, path: str, values: Mapping[str, object] | None = None, /, **buffers: Buffer | None) -> Bound:
        """A kernel of shaders/sampling, with the shared tables that it declares, unless `buffers` has its own."""
        kernel = self.context.kernel(f"sampling/{path}.wgsl", **{**self.values, **(values or {})})
        shared = {"job", "spins", "places", "occupancy", "term_tables"}.intersection(kernel.names) - set(buffers)
        return kernel.bind(**{name: getattr(self, name) for name in shared}, **buffers)

    @cached_property
    def pattern_temperatures(self) -> Integers:
        """(pattern, bit or lane)"""
        chains = self.chains
        t = np.arange(self.patterns * chains.lanes).reshape(self.patterns, -1) % chains.temperatures
        return np.repeat(t, 32, axis=1) if chains.folded else t

    @cached_property
    def scratch(self) -> Buffer:
        """Room for a copy of the spins, in either form, that nothing keeps for long."""
        return self.buffer(max(self.state_bytes, 4 * self.chains.count * self._row_words))

    @cached_property
    def places(self) -> Buffer:
        return self.upload(np.concatenate([self.layout.slot_of_site, self.layout.site_of_slot]).astype(np.uint32))

    @cached_property
    def occupancy(self) -> Buffer:
        return self.upload(self.by_slot(self.chains.sample.occupied))

    def by_slot(self, values: Array) -> Array:
        """From (..., site) to (..., slot) in float32, with zeros in the padding."""
        result = np.zeros((*values.shape[:-1], self.layout.slots), np.float32)
        result[..., self.layout.slot_of_site] = values
        return result

    @property
    def _row_words(self) -> int:
        return ceil_div(self.chains.model.sites * self.kind.bits, 32) * self.kind.planes

    @cached_property
    def _chain_table(self) -> Buffer:
        """The chain of each row for `export`, and the row of each chain for `load`."""
        return self.buffer(4 * self.chains.words * self.chains.lanes)

    def _transfer(self, name: str, spins: Buffer) -> Bound:
        """Binding takes as long as a small transfer, so the kernels for the chains' own spins are kept."""
        if spins is self.spins and name in self._transfers:
            return self._transfers[name]
        table = self._chain_table
        kernel = self.bind(f"state/{name}", spins=spins, chosen=table, row_of=table, rows=self.scratch)
        if spins is self.spins:
            self._transfers[name] = kernel
        return kernel

    def export(self, spins: Buffer, chains: Integers) -> Array:
        """Some chains' states, in the stored form."""
        words, sites, form = self._row_words, self.chains.model.sites, self.kind
        self.write(self._chain_table, chains.astype(np.uint32))
        self.stream.dispatch(self._transfer("export", spins), groups_for(len(chains) * words), (len(chains), words))
        rows = self.read(self.scratch, np.uint32, (len(chains), words))
        if form.bits == 32:
            return rows.view(np.float32)
        return np.ascontiguousarray(
            rows.view(np.uint8 if form.bits == 1 else np.int8)[:, : ceil_div(sites * form.bits, 8)]
        )

    def load(self, spins: Buffer, state: Array, chains: Integers | None = None) -> None:
        """The reverse of `export`: for `chains`, and the others become zero; or for all, taking the rows in turn."""
        rows = state.view(np.uint8)
        self.write(self.scratch, np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4))) if rows.shape[1] % 4 else rows)
        table = np.full(self.chains.words * self.chains.lanes, NONE, np.uint32)
        chains = np.arange(self.chains.count) if chains is None else chains
        table[chains] = np.arange(len(chains)) % len(state)
        self.write(self._chain_table, table)
        self.stream.dispatch(self._transfer("import", spins), groups_for(self.state_bytes // 4), (self._row_words,))
        self.stream.submit()

    def close(self) -> None:
        while self._buffers:
            self._buffers.pop().free()
