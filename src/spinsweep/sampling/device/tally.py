"""Readers for two-state spins that count all 32 lanes of a word at once. They give the general readers' sums."""

from collections.abc import Sequence

import numpy as np

from spinsweep.arrays import Integers, ceil_div
from spinsweep.gpu import Buffer
from spinsweep.gpu.buffers import round_up
from spinsweep.gpu.streams import Work
from spinsweep.observables.sums import WEIGHT_BITS, Wave
from spinsweep.sampling.device.bond_counts import BondCounts, listed_counts, shell_counts
from spinsweep.sampling.device.packed_disorder import draw_lanes
from spinsweep.sampling.device.packed_neighbours import packed_neighbours
from spinsweep.sampling.device.readers import Reader, Row, energy_reader, family_readers
from spinsweep.sampling.device.segments import NO_SEGMENTS, Segments, cut_sites
from spinsweep.sampling.device.state import DeviceState, groups_for
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics import RandomStream

# Members of a segment, and segments that an invocation of weigh.wgsl sums. A count must fit a byte and a sum 32 bits.
# Short loops suit a job that leaves the device mostly idle.
LONG, MIDDLE, SHORT = (124, 64), (32, 32), (32, 16)
LONG_FROM_BYTES, MIDDLE_FROM_BYTES = 12 << 20, 4 << 20  # of spins
COUNTS_BYTES = 32 << 20


def packed_readers(device: DeviceState, spec: MeasurementSpec) -> list[Reader]:
    chains, disorder, vacant = device.chains, device.chains.disorder, None
    if disorder and disorder.vacancies:
        vacant = draw_lanes(device, RandomStream.VACANCIES, disorder.vacancies, device.layout.site_of_slot)
    members, counts, sizes = _lengths(device)[0], None, []
    if neighbours := packed_neighbours(device):
        counts, sizes = shell_counts(neighbours, members, True), [s.coupling for s in neighbours.field_classes.shells]
    elif few := chains.few_weights:
        counts, sizes = listed_counts(device, members, few.size_of_bond, few.is_reversed), list(few.sizes)
    bonds = [Row(None, 1, -int(spec.quantised(size))) for size in sizes]
    has_one_field = neighbours or (counts and spec.model.field_weights is None and not chains.sample.fields.any())
    readers: list[Reader] = [] if has_one_field else [energy_reader(device, spec, with_bonds=not counts)]
    waves = spec.waves if has_one_field else spec.waves[1:]
    readers += [Tally(device, spec, waves, bonds, counts, vacant)] if waves or bonds else []
    links = _link_counts(device, members) if spec.overlap_waves else None
    if spec.overlap_waves:
        readers.append(OverlapTally(device, spec, links, vacant))
    return readers + family_readers(device, spec, leave_out="overlap" if links else "")


def _link_counts(device: DeviceState, members: int) -> BondCounts | None:
    """Of the link overlap, to which all bonds are alike."""
    if not (bonds := device.layout.geometry.bond_count):
        return None
    if neighbours := packed_neighbours(device):
        return shell_counts(neighbours, members, False)
    return listed_counts(device, members, np.zeros(bonds, np.int64), False)


def _lengths(device: DeviceState) -> tuple[int, int]:
    if device.state_bytes >= LONG_FROM_BYTES or not device.context.is_hardware:
        return LONG
    return MIDDLE if device.state_bytes >= MIDDLE_FROM_BYTES else SHORT


class Tally:
    """Its rows are the waves, then twice the sum of sign × s × s' over each group of bonds, or over all of them."""

    of_overlaps = False

    def __init__(
        self,
        device: DeviceState,
        spec: MeasurementSpec,
        waves: list[Wave],
        bonds: list[Row],
        bond_counts: BondCounts | None,
        vacant: Buffer | None,
    ) -> None:
        self.device, chains = device, device.chains
        field = -2 * int(spec.quantised(spec.model.field))
        self.rows: Sequence[Row] = [
            Row(w.sum, 0, field) if w.sum == "magnetization" else Row(w.sum) for w in waves
        ] + bonds
        self.needs_sites_for_energy = any(row.energy_factor for row in self.rows[: len(waves)])
        members, self.chunk = _lengths(device)
        sites = cut_sites(spec, waves, members) if waves else NO_SEGMENTS
        segments, weights = self._tables(sites, len(waves), bond_counts)
        self.total = len(segments)
        self.words_at_once = min(chains.words, max(1, COUNTS_BYTES // (32 * self.total)))
        counts = device.buffer(32 * (self.words_at_once * self.total + 8))
        shared = {"spins": device.scratch if self.of_overlaps else device.spins, "counts": counts, "vacant": vacant}

        self.count_sites = self.count_bonds = None
        if waves:
            table = None if sites.members is None else device.upload(sites.members)
            self.count_sites = device.bind("measure/count_sites", {"slabs": sites.slabs}, members=table, **shared)
            self.site_params = (len(sites.rows), 0, self.total, sites.length)
        if bond_counts:
            self.count_bonds = device.bind(bond_counts.shader, bond_counts.values, **shared, **bond_counts.buffers)
            self.bond_params = (bond_counts.invocations, len(sites.rows), self.total, bond_counts.length)

        self.lanes = 32 * chains.count if chains.folded else chains.count
        self.lane_chunks = ceil_div(self.total, self.chunk)
        self.chunks = self.lane_chunks * self.lanes // chains.count  # a folded chain's strips are further chunks
        self.partials = device.buffer(4 * len(self.rows) * self.lanes * self.lane_chunks)
        self.weigh = device.bind(
            "measure/weigh",
            {"readings": len(self.rows)},
            counts=counts,
            segments=device.upload(np.pad(segments, ((0, 8), (0, 0))).astype(np.uint32)),
            weights=device.upload(weights.astype(np.int32)),
            partials=self.partials,
        )

    def _tables(self, sites: Segments, waves: int, bonds: BondCounts | None) -> tuple[Integers, Integers]:
        """`segments` and `weights` of weigh.wgsl."""
        site_rows, strips, _ = sites.weights.shape
        weights = np.zeros(
            (site_rows + (len(bonds.sizes) if bonds else 0), strips, round_up(len(self.rows), 4)), np.int64
        )
        shifts = np.array([WEIGHT_BITS - row.bits for row in self.rows[:waves]], np.int64)
        weights[:site_rows, :, :waves] = sites.weights >> shifts
        segments = [np.stack([sites.rows, sites.sizes << 2 | (1 if self.device.chains.has_vacancies else 2)], axis=1)]
        if bonds:
            for k, (sizes, step) in enumerate(zip(bonds.sizes, bonds.steps, strict=True)):
                weights[site_rows + k, :, waves + k % (len(self.rows) - waves)] = bonds.weight
                segments.append(np.stack([np.full_like(sizes, site_rows + k), sizes << 2 | step], axis=1))
        return np.concatenate(segments), weights

    def work(self, energy_only: bool) -> list[Work]:
        work: list[Work] = []
        all_words = self.device.chains.words
        for first in range(0, all_words, self.words_at_once):
            words = min(self.words_at_once, all_words - first)
            if self.count_sites and (self.needs_sites_for_energy or not energy_only):
                work.append(
                    (self.count_sites, groups_for(words * self.site_params[0]), (first, words, *self.site_params))
                )
            if self.count_bonds:
                work.append(
                    (self.count_bonds, groups_for(words * self.bond_params[0]), (first, words, *self.bond_params))
                )
            params = (first, words, self.total, self.lane_chunks, self.lanes, self.chunk)
            work.append((self.weigh, groups_for(8 * words * self.lane_chunks), params))
        return work


class OverlapTally(Tally):
    """The same counts on the product of two replicas; that of its bonds is the link overlap."""

    of_overlaps = True

    def __init__(
        self, device: DeviceState, spec: MeasurementSpec, bonds: BondCounts | None, vacant: Buffer | None
    ) -> None:
        super().__init__(device, spec, spec.overlap_waves, [Row("link", 1)] if bonds else [], bonds, vacant)
        chains = device.chains
        last = np.arange(32 * chains.words) // chains.temperatures % chains.replicas == chains.replicas - 1
        masks = device.upload(np.packbits(last, bitorder="little"))
        self.multiply = device.bind("measure/overlap", last_replica=masks, overlaps=device.scratch)

    def work(self, energy_only: bool) -> list[Work]:
        return [(self.multiply, groups_for(self.device.state_bytes // 16), ()), *super().work(energy_only)]
