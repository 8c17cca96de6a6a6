"""Refusing chains that a device cannot hold, before any memory is taken."""

import math
import os
import sys

from spinsweep.errors import InputError
from spinsweep.gpu import Context
from spinsweep.model import Model
from spinsweep.sampling.chains import Chains
from spinsweep.study import Job

# The NumPy engine's working arrays, for each site and bond of a chain, and each state or component.
HOST_BYTES_FOR_A_TERM = 16


def check_fits(job: Job, context: Context | None) -> None:
    if lack := _lack(job.point.model, job.chains, job.largest_buffer_bytes, context):
        raise InputError(
            f"size {job.point.label}: a job of {lack}; use a smaller size, fewer temperatures or a larger device"
        )


def check_chains_fit(chains: Chains, context: Context | None) -> None:
    """For a `Sampler`, whose chains are not cut into jobs."""
    slots = chains.model.sites // (32 if chains.folded else 1)
    state_bytes = 4 * chains.words * chains.model.spin.planes * slots
    if lack := _lack(chains.model, chains.count, state_bytes, context):
        raise InputError(f"a sampler of {lack}; use fewer replicas or temperatures, a smaller size or a larger device")


def _lack(model: Model, chains: int, largest_buffer_bytes: int, context: Context | None) -> str | None:
    room: float
    if context:
        name, needed, room = context.name, largest_buffer_bytes, context.max_binding_bytes
    else:
        needed = HOST_BYTES_FOR_A_TERM * chains * (model.sites + model.geometry.bond_count)
        needed *= model.q or model.spin.components
        name, room = "the NumPy engine", _host_memory()
    if needed <= room:
        return None
    return (
        f"{chains:,} chains of {model.sites:,} sites needs {needed / 2**20:,.0f} MiB at once, "
        f"and {name} has room for {room / 2**20:,.0f} MiB"
    )


def _host_memory() -> float:
    if sys.platform == "win32":
        return math.inf
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (ValueError, OSError):
        return math.inf
