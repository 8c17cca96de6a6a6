"""Readers for two-state spins that count all 32 lanes of a word at once. They give the general readers' sums."""

from collections.abc import Sequence

import numpy as np

from spinsweep.arrays import Integers, ceil_div
from spinsweep.gpu import Buffer
from spinsweep.gpu.buffers import round_up
from spinsweep.observables.sums import WEIGHT_BITS, Wave
from spinsweep.sampling.device.packed_disorder import draw_lanes
from spinsweep.sampling.device.packed_neighbours import packed_neighbours
from spinsweep.sampling.device.readers import Reader, Row, energy_reader, family_readers
from spinsweep.sampling.device.segments import Segments, cut_sites
from spinsweep.sampling.device.state import DeviceState, groups_for
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics import RandomStream

# Members of a segment, and segments that an invocation of weigh.wgsl sums. A count must fit a byte and a sum 32 bits.
# Short loops suit a job that leaves the device mostly idle.
LONG, SHORT = (124, 32), (32, 16)
LONG_FROM_WORDS = 1 << 20
COUNTS_BYTES = 32 << 20


def packed_readers(device: DeviceState, spec: MeasurementSpec) -> list[Reader]:
    disorder, vacant = device.chains.disorder, None
    if disorder and disorder.vacancies:
        vacant = draw_lanes(device, RandomStream.VACANCIES, disorder.vacancies, device.layout.site_of_slot)
    readers: list[Reader] = []
    neighbours = packed_neighbours(device)
    if neighbours:
        bonds = [Row(None, 1, -int(spec.quantised(shell.coupling))) for shell in neighbours.field_classes.shells]
        readers.append(Tally(device, spec, spec.waves, bonds, vacant))
    else:
        readers.append(energy_reader(device, spec))
        readers += [Tally(device, spec, spec.waves[1:], [], vacant)] if spec.waves[1:] else []
    if spec.overlap_waves:
        readers.append(OverlapTally(device, spec, [Row("link", 1)] if neighbours else [], vacant))
    return readers + family_readers(device, spec, leave_out="overlap" if neighbours else "")


class Tally:
    """Its rows are the waves, then twice the sum of sign × s × s' over each shell's bonds, or over all bonds."""

    of_overlaps = False

    def __init__(
        self, device: DeviceState, spec: MeasurementSpec, waves: list[Wave], bonds: list[Row], vacant: Buffer | None
    ) -> None:
        self.device, chains = device, device.chains
        self.neighbours = neighbours = packed_neighbours(device)
        field = -2 * int(spec.quantised(spec.model.field))
        self.rows: Sequence[Row] = [
            Row(w.sum, 0, field) if w.sum == "magnetization" else Row(w.sum) for w in waves
        ] + bonds
        self.needs_sites_for_energy = bool(field)
        is_busy = device.state_bytes >= 4 * LONG_FROM_WORDS or not device.context.is_hardware
        self.members, self.chunk = LONG if is_busy else SHORT
        sites = cut_sites(spec, waves, self.members)
        segments, weights = self._tables(sites, len(waves), len(bonds))
        self.total = len(segments)
        self.words_at_once = min(chains.words, max(1, COUNTS_BYTES // (32 * self.total)))
        counts = device.buffer(32 * (self.words_at_once * self.total + 8))
        spins = device.scratch if self.of_overlaps else device.spins

        members = None if sites.members is None else device.upload(sites.members)
        self.count_sites = device.bind(
            "measure/count_sites", {"slabs": sites.slabs}, spins=spins, counts=counts, members=members, vacant=vacant
        )
        self.site_params = (len(sites.rows), 0, self.total, sites.length)
        self.count_bonds = None
        if bonds and neighbours:
            values = neighbours.values | {"by_quads": True, "access": "read"}
            values |= {"signed": False, "bimodal": False} if self.of_overlaps else {}
            buffers = neighbours.buffers
            self.count_bonds = device.bind("measure/count_bonds", values, spins=spins, counts=counts, **buffers)
            self.bond_params = (self.bond_segments, len(sites.rows), self.total, self.bond_quads)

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

    def _tables(self, sites: Segments, waves: int, bond_rows: int) -> tuple[Integers, Integers]:
        """`segments` and `weights` of weigh.wgsl."""
        device, torus = self.device, self.device.layout.torus
        shells = self.neighbours.shells if bond_rows and self.neighbours else []
        site_rows, strips, _ = sites.weights.shape
        weights = np.zeros((site_rows + len(shells), strips, round_up(len(self.rows), 4)), np.int64)
        weights[:site_rows, :, :waves] = sites.weights >> np.array(
            [WEIGHT_BITS - row.bits for row in self.rows[:waves]]
        )
        segments = [np.stack([sites.rows, sites.sizes << 2 | (1 if device.chains.has_vacancies else 2)], axis=1)]
        if shells:
            # On a torus one colour's links are all the bonds; elsewhere each bond is met from both ends.
            self.bond_quads = device.layout.quads // (2 if torus else 1)
            most = max(1, self.members // (4 * max(shell.degree for shell in shells)))
            most *= 2 if torus and not device.chains.has_vacancies else 1  # without gaps, a member counts at most 1
            self.bond_segments = ceil_div(self.bond_quads, most)
            quads = (self.bond_quads - np.arange(self.bond_segments) - 1) // self.bond_segments + 1
            for k, shell in enumerate(shells):
                weights[site_rows + k, :, waves + k % bond_rows] = 2 if torus else 1
                sizes = 4 * shell.degree * quads << 2 | (2 if torus and not shell.gaps else 1)
                segments.append(np.stack([np.full_like(sizes, site_rows + k), sizes], axis=1))
        return np.concatenate(segments), weights

    def encode(self, energy_only: bool) -> None:
        dispatch, all_words = self.device.stream.dispatch, self.device.chains.words
        for first in range(0, all_words, self.words_at_once):
            words = min(self.words_at_once, all_words - first)
            if self.needs_sites_for_energy or not energy_only:
                dispatch(self.count_sites, groups_for(words * self.site_params[0]), (first, words, *self.site_params))
            if self.count_bonds:
                dispatch(self.count_bonds, groups_for(words * self.bond_segments), (first, words, *self.bond_params))
            params = (first, words, self.total, self.lane_chunks, self.lanes, self.chunk)
            dispatch(self.weigh, groups_for(8 * words * self.lane_chunks), params)


class OverlapTally(Tally):
    """The same counts on the product of two replicas; that of its bonds is the link overlap."""

    of_overlaps = True

    def __init__(self, device: DeviceState, spec: MeasurementSpec, bonds: list[Row], vacant: Buffer | None) -> None:
        super().__init__(device, spec, spec.overlap_waves, bonds, vacant)
        chains = device.chains
        last = np.arange(32 * chains.words) // chains.temperatures % chains.replicas == chains.replicas - 1
        masks = device.upload(np.packbits(last, bitorder="little"))
        self.multiply = device.bind("measure/overlap", last_replica=masks, overlaps=device.scratch)

    def encode(self, energy_only: bool) -> None:
        self.device.stream.dispatch(self.multiply, groups_for(self.device.state_bytes // 16))
        super().encode(energy_only)
