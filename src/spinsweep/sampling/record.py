"""A record is the whole state of a job, on either engine: its checkpoint, and at the end its result."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from spinsweep.arrays import Array
from spinsweep.model import Lattice

if TYPE_CHECKING:
    from spinsweep.study import Job

Record = dict[str, Array]
Stored = Mapping[str, Array]  # a record whose arrays may be read on demand

# Integer readings are in the units of measurement/spec.py; a limb is a quarter of a 128-bit integer, the lowest first.
AXES: dict[str, tuple[str, ...]] = {
    "sweeps_done": (),  # the warm-up included
    "stopped": (),  # target_error was reached before the cap
    "target_met": (),
    "state": ("chain", "state_item"),  # Ising: 8 sites a byte, low bit first, 1 for down; vectors: by component
    "widths": ("temperature",),  # of Metropolis steps
    "bin_length": (),
    "marks": ("mark", "group", "temperature", "moment", "limb"),  # sums from the start to the end of each bin
    "chain_totals": ("moment", "chain", "limb"),
    "series": ("ring", "series_chain", "series_reading"),
    "trace": ("trace_slot", "chain", "trace_reading"),  # readings that are not in the histograms yet
    "trace_times": ("trace_slot",),
    "histogram_first": ("temperature",),  # cell k holds the readings r with r >> shift == first + k
    "histogram_shift": ("temperature",),
    "histogram_sums": ("block", "temperature", "cell", "sum"),
    "overlap_histogram": ("temperature", "overlap_cell"),
    "lowest": ("chain",),
    "lowest_chains": ("holder",),  # the chain with the lowest energy of each sample, then of each temperature
    "lowest_energies": ("holder",),
    "lowest_states": ("kept", "state_item"),  # of those chains, each once, in order
    "changed": ("temperature",),
    "swaps": ("temperature",),
    "trips": (),
    "heading": ("chain",),
    "spectra": ("temperature", "sublattice_a", "sublattice_b", "mode"),  # real parts where a <= b, else imaginary
    "spectra_taken": (),
}


def is_done(job: "Job", record: Stored) -> bool:
    return bool(record["stopped"]) or int(record["sweeps_done"]) >= job.total_sweeps


def record_bytes(job: "Job") -> int:
    """An estimate for a finished job."""
    point, temperatures = job.point, len(job.point.betas)
    ladders, moments = job.samples * job.replicas, 12 if point.disorder else 8
    groups = min(16, job.samples if point.disorder else job.replicas)
    size = job.state_bytes * (1 + min(job.chains, job.samples + temperatures) / job.chains)
    size += 8 * job.chains + temperatures * (1024 * moments * groups + 8192 * min(8, ladders))
    size += 16 * moments * job.chains if point.disorder else 0
    size += 49152 * temperatures if not point.disorder or point.disorder.samples == 1 else 0
    lattice = point.model.geometry
    if point.structure_factor_every and isinstance(lattice, Lattice):
        padding = math.prod(1 if wraps else 2 for wraps in lattice.periodic)
        size += 2 * temperatures * lattice.basis_size * lattice.sites * padding
    return round(size)
