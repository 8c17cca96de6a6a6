"""S(k) by component in an archive: a group inside each job's, since a record of format 1 has a fixed set of arrays."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import h5py
import numpy as np

from spinsweep.archive.checksums import check_group
from spinsweep.archive.draft import Draft
from spinsweep.archive.variables import get_array, get_arrays, put_variables
from spinsweep.arrays import Array
from spinsweep.errors import InputError
from spinsweep.sampling.measurement.grid import COMPONENT_SPECTRA, MAX_COMPONENT_VALUES
from spinsweep.sampling.record import AXES

if TYPE_CHECKING:
    from spinsweep.study import Job

GROUP = "components"


def put_components(job: Draft, record: Mapping[str, Array]) -> dict[str, Array]:
    """Returns the rest of the record."""
    rest = dict(record)
    if (spectra := rest.pop(COMPONENT_SPECTRA, None)) is not None:
        put_variables(job.create_group(GROUP), {COMPONENT_SPECTRA: (AXES[COMPONENT_SPECTRA], spectra)})
    return rest


def get_components(job: h5py.Group) -> dict[str, Array]:
    return get_arrays(job[GROUP]) if GROUP in job else {}


def pooled_components(groups: h5py.Group, jobs: Sequence["Job"]) -> Array:
    """(temperature, pair, a, b, mode), in the engines' real form, over a point's jobs."""
    total, weights = np.zeros(()), 0
    for job in jobs:
        check_group(group := groups[str(job.index)])
        if GROUP not in group:
            raise InputError(
                "components: this archive has only the trace of S(k). Either an earlier release measured it, and a new "
                f"run (--overwrite) keeps the components; or they would pass {MAX_COMPONENT_VALUES:,} values, and "
                "setting measure.path makes that the limit for each temperature"
            )
        weight = job.chains * int(get_array(group["spectra_taken"]))
        total, weights = total + weight * get_components(group)[COMPONENT_SPECTRA].astype(float), weights + weight
    return np.asarray(total / weights)
