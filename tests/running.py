"""Runs studies through the sampler alone, with no archive."""

import numpy as np

from spinsweep.analysis.summary import summarise
from spinsweep.sampling.job import run_job
from spinsweep.sampling.measurement.pooling import pool
from spinsweep.study import Study
from spinsweep.study.plan import make_plan


def jobs_of(**study):
    return make_plan(Study(**study)).jobs


def measure(context, **study):
    """The PointData of a study of one point."""
    jobs = jobs_of(**study)
    return pool(jobs, [run_job(job, context) for job in jobs])


def observe(context, **study):
    return summarise(measure(context, **study)).values


def assert_near(values, name, expected, most_error):
    """Within 4 standard errors, which must themselves be small."""
    found, error = values[name], values[f"{name}_error"]
    assert np.all(error < most_error), f"{name}: errors {error} are not under {most_error}"
    assert np.all(np.abs(found - expected) <= 4 * error + 1e-6), f"{name}: {found} ± {error}, expected {expected}"


def assert_same_records(a, b):
    """Bit for bit, but for the spectra, which come from different transforms."""
    assert a.keys() == b.keys()
    for name in a:
        if name == "spectra":
            np.testing.assert_allclose(a[name], b[name], atol=1e-5 * np.abs(a[name]).max())
        else:
            np.testing.assert_array_equal(a[name], b[name], err_msg=name)
