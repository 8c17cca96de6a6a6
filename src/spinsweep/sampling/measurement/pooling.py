"""From the records of a point's jobs to what the analysis and the archive take."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from spinsweep.analysis.data import Histograms, PointData
from spinsweep.arrays import Array, Floats, Integers, ceil_div
from spinsweep.observables.order import longest_axes
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.measurement.accumulators import BINS, SERIES, AccumulatorLayout, probes
from spinsweep.sampling.measurement.charge import common_records
from spinsweep.sampling.measurement.grid import Grid
from spinsweep.sampling.measurement.histograms import EnergyHistograms
from spinsweep.sampling.measurement.lowest import best_holders, lowest_by_temperature
from spinsweep.sampling.measurement.multicanonical import pool_walkers
from spinsweep.sampling.measurement.population import pool_populations
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics import int128
from spinsweep.sampling.record import Stored
from spinsweep.study import Job
from spinsweep.study.points import Sampling

MOST_GROUPS = 64


def pool(jobs: Sequence[Job], records: Sequence[Stored]) -> PointData:
    chains, records = common_records(jobs, records)
    point, first = jobs[0].point, records[0]
    spec = MeasurementSpec(chains, point.order)
    if point.sampling.ensemble == "multicanonical":
        return pool_walkers(jobs[0], first, spec, partial(_per_site, spec), _described(jobs, spec))
    if point.sampling.ensemble == "population":
        histograms = partial(_histograms, spec, records)
        return pool_populations(jobs, records, spec, partial(_per_site, spec), histograms, _described(jobs, spec))
    accumulators = [
        AccumulatorLayout(spec, replace(chains, replicas=j.replicas, samples=range(j.samples))) for j in jobs
    ]
    done = [int(record["sweeps_done"]) for record in records]
    measured = [point.sampling.measurements(sweeps) for sweeps in done]
    ladders = np.array([job.samples * job.replicas for job in jobs])
    bins, bin_length, group_chains = _bins(spec, accumulators, records, measured)

    def total(name: str) -> Array:
        return np.asarray(sum(np.asarray(record[name]) for record in records))

    swap_rate = round_trips = None
    if point.sampling.tempering_every:
        offers = ladders @ [
            [_offers(point.sampling, sweeps, t % 2) for t in range(len(point.betas))] for sweeps in done
        ]
        offers[-1] = 0
        swap_rate = np.where(offers > 0, total("swaps") / np.maximum(offers, 1), np.nan)
        round_trips = float(total("trips") / (ladders.sum() * len(point.betas)))
    probed = sum(r.probed_spins * probes(count) for r, count in zip(accumulators, measured, strict=True))
    sample_lows = np.concatenate(list(map(lowest_energies, jobs, records)))
    samples = sum(job.samples for job in jobs) if point.disorder else 1
    return PointData(
        **_described(jobs, spec),
        bins=bins,
        bin_length=bin_length,
        group_chains=group_chains,
        series=_series(spec, first["series"], measured[0]),
        chain_means=_chain_means(spec, jobs, records, measured[0]) if point.disorder else None,
        histograms=_histograms(spec, records) if samples == 1 else None,
        overlap_histogram=total("overlap_histogram") if "overlap_histogram" in first else None,
        acceptance=np.minimum(total("changed") / probed, 1.0),
        swap_rate=swap_rate,
        round_trips=round_trips,
        min_energy=np.min(list(map(lowest_by_temperature, jobs, records)), axis=0),
        sample_min_energy=sample_lows if point.disorder else sample_lows.min(keepdims=True),
    )


def _described(jobs: Sequence[Job], spec: MeasurementSpec) -> dict[str, Any]:
    """The fields of `PointData` that no record is needed for."""
    point = jobs[0].point
    lattice, axes = spec.lattice, longest_axes(spec.lattice) if spec.lattice else []
    units, moments = point.model.units, point.model.moments
    return {
        "sites": point.model.sites,
        "betas": np.array(point.betas),
        "measure_every": point.sampling.measure_every,
        "samples": sum(job.samples for job in jobs) if point.disorder else 1,
        "replicas": jobs[0].replicas if point.disorder else sum(job.replicas for job in jobs),
        "moments": tuple(moment.name for moment in spec.moments),
        "axis_cells": lattice.shape[axes[0]] if lattice and axes else None,
        "axis_reciprocal": float(np.linalg.norm(lattice.reciprocal[axes[0]])) if lattice and axes else None,
        "volume": lattice.volume if lattice else None,
        "link_variance": _link_variance(spec),
        "free_entropy": spec.chains.kind.free_entropy,
        "units": {name: getattr(units, name) for name in ("energy", "temperature", "field")} if units else {},
        "energy_scale": point.model.energy_scale,
        "site_moments": () if moments is None else tuple(map(float, moments)),
        "sublattices": point.model.sublattices,
    }


def pool_spectra(jobs: Sequence[Job], records: Sequence[Stored]) -> Array | None:
    """⟨F_a conj(F_b)⟩ as (temperature, a, b, k...), on the grid of `grid.Grid`."""
    if "spectra" not in records[0]:
        return None
    weights = np.array([job.chains * int(r["spectra_taken"]) for job, r in zip(jobs, records, strict=True)], float)
    mean = sum(np.float32(w) * record["spectra"] for w, record in zip(weights / weights.sum(), records, strict=True))
    return Grid(Chains.of(jobs[0])).to_complex(np.asarray(mean))


def final_spins(job: Job, record: Stored) -> Array:
    """(sample, replica, temperature, site), and a last axis for vectors."""
    spins = Chains.of(job).spins(record["state"])
    return spins.reshape(job.samples, job.replicas, -1, *spins.shape[1:])


def lowest_spins(job: Job, record: Stored) -> Array:
    """(sample, site), and a last axis for vectors."""
    places = np.unique(record["lowest_chains"], return_inverse=True)[1]
    return Chains.of(job).spins(record["lowest_states"][places[best_holders(job, record)]])


def lowest_energies(job: Job, record: Stored) -> Floats:
    return np.asarray(record["lowest_energies"][best_holders(job, record)])


def target_missed(job: Job, record: Stored) -> bool:
    return bool(job.point.sampling.target_error) and not record["target_met"]


def _offers(sampling: Sampling, sweeps_done: int, parity: int) -> int:
    """The swaps offered to a pair of this parity, since the warm-up."""
    before, after = (sweeps // (sampling.tempering_every or 1) for sweeps in (sampling.warmup, sweeps_done))
    return (max(before, after) + parity) // 2 - (before + parity) // 2


def _per_site(spec: MeasurementSpec, means: Floats) -> Floats:
    """From mean readings, with the moments last. The energy's two come first."""
    values = means * spec.moment_units
    _add_offset(values[..., 0], values[..., 1], spec.model.offset / spec.model.sites, 1.0)
    return values


def _add_offset(sums: Floats, squares: Floats, offset: float, counts: Floats | float) -> None:
    squares += offset * (2 * sums + offset * counts)
    sums += offset * counts


def _bins(
    spec: MeasurementSpec, accumulators: list[AccumulatorLayout], records: Sequence[Stored], measured: list[int]
) -> tuple[Floats, Integers, Integers]:
    """Groups that ran equally long are merged, until there are about MOST_GROUPS."""
    merge = ceil_div(sum(r.groups for r in accumulators), MOST_GROUPS)
    seen: Counter[int] = Counter()
    sums: dict[tuple[int, int], Floats] = {}
    chains: Counter[tuple[int, int]] = Counter()
    lengths: dict[int, Integers] = {}
    for job, record, count in zip(accumulators, records, measured, strict=True):
        marks, length = record["marks"], int(record["bin_length"])
        lengths[count] = np.diff(np.minimum(length * np.arange(BINS + 1), count))
        filled, by_bin = np.count_nonzero(lengths[count]), np.zeros(marks.shape[:-1])
        by_bin[0] = int128.to_float(marks[0])
        by_bin[1:filled] = int128.to_float(int128.subtract(marks[1:filled], marks[:filled][:-1]))
        for group in range(job.groups):
            key = (count, seen[count] // merge)
            seen[count] += 1
            sums[key] = sums.get(key, 0.0) + by_bin[:, group]
            chains[key] += min(job.group_ladders, job.chains.ladders - group * job.group_ladders)
    bin_length, group_chains = np.array([lengths[count] for count, _ in sums]), np.array([chains[key] for key in sums])
    counts = (bin_length * group_chains[:, None])[..., None, None]
    means = _per_site(spec, np.array(list(sums.values())) / np.maximum(counts, 1))
    return np.where(counts > 0, means, 0.0), bin_length, group_chains


def _series(spec: MeasurementSpec, ring: Array, measured: int) -> Floats:
    readings = ring[np.arange(max(0, measured - SERIES), measured) % SERIES]
    values = readings * [spec.sums["energy"].unit, spec.sums["order"].unit]
    values[..., 0] += spec.model.offset / spec.model.sites
    return np.asarray(values.reshape(len(values), -1, spec.chains.temperatures, 2).swapaxes(0, 1))


def _chain_means(spec: MeasurementSpec, jobs: Sequence[Job], records: Sequence[Stored], measured: int) -> Floats:
    means = np.concatenate(
        [_per_site(spec, int128.to_float(record["chain_totals"]).T / measured) for record in records]
    )
    return means.reshape(-1, jobs[0].replicas, spec.chains.temperatures, means.shape[-1])


def _histograms(spec: MeasurementSpec, records: Sequence[Stored], factors: Floats | None = None) -> Histograms:
    """`factors` weigh each (job, temperature)."""
    merged = EnergyHistograms.empty(len(records[0]["histogram_first"]))
    for job, record in enumerate(records):
        first, shift, sums = (record[f"histogram_{name}"] for name in ("first", "shift", "sums"))
        merged.merge(EnergyHistograms(first, shift, sums if factors is None else sums * factors[job, :, None, None]))
    energy, order = spec.sums["energy"].unit, spec.sums["order"].unit
    sums, offset = (
        merged.sums * [1, energy, energy**2, order, order**2, order**4],
        spec.model.offset / spec.model.sites,
    )
    _add_offset(sums[..., 1], sums[..., 2], offset, sums[..., 0])
    width: Floats = np.ldexp(energy, merged.shift)
    return Histograms(merged.first * width + offset, width, sums)


def _link_variance(spec: MeasurementSpec) -> float | None:
    """Integrating by parts over Gaussian bonds of mean 0 and one width ties e to the link overlap."""
    model, disorder = spec.model, spec.chains.disorder
    if model.kind != "ising" or "link" not in spec.sums or not disorder or disorder.bonds != "gaussian":
        return None
    widths = np.unique(np.abs(model.couplings))
    if disorder.mean or disorder.random_field or disorder.vacancies or model.fields.any() or model.offset:
        return None
    return float(widths[0] ** 2 * model.geometry.bond_count / model.sites) if len(widths) == 1 else None
