"""The shaders of every kind of spin against the NumPy engine: bit for bit where promised, else up to rounding."""

from dataclasses import replace

import numpy as np
import pytest
from running import assert_same_records, jobs_of, run_job

from spinsweep import gpu
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device import dispatcher, few_states
from spinsweep.sampling.device import potts as sorted_states
from spinsweep.sampling.job import JobRun
from spinsweep.sampling.kernels import is_bit_identical
from spinsweep.sampling.measurement.pooling import pool


def job_of(model, lattice, size, sampling=None, boundary="periodic", **rest):
    (job,) = jobs_of(
        model=model,
        lattice={"kind": lattice, "sizes": [size], "boundary": boundary},
        sampling={"warmup": 4, "sweeps": 6, "measure_every": 3, "replicas": 3, **(sampling or {})},
        **{"temperatures": [1e-9, 0.3, 0.9, 1.0, 5.0], **rest},
    )
    return job


def potts(q, **rest):
    return {"kind": "potts", "q": q, **rest}


CAPEL = {"kind": "blume_capel", "anisotropy": 0.7, "field": -0.2}
METROPOLIS, TEMPERING = {"update": "metropolis"}, {"tempering_every": 1, "anneal_from": 3.0}
GLASS = {"bonds": "bimodal", "vacancies": 0.1, "samples": 3}
ROUGH = {"bonds": "gaussian", "random_field": 0.5, "vacancies": 0.1, "samples": 3}
NO_SPECTRA = {"measure": {"structure_factor": False}}
INTEGER = {
    "potts on a torus": lambda: job_of(potts(3, field=0.3), "cubic", [2, 4, 8], TEMPERING),
    "two states": lambda: job_of(potts(2, coupling=-1), "triangular", 5, **NO_SPECTRA),
    "two states by metropolis": lambda: job_of(potts(2, coupling=-1), "triangular", 5, METROPOLIS, **NO_SPECTRA),
    "potts glass": lambda: job_of(potts(4, coupling=[1, -0.6]), "kagome", 3, TEMPERING, disorder=GLASS),
    "many states": lambda: job_of(potts(128, field=-0.4), "square", 5, boundary="open", **NO_SPECTRA),
    "many states that repel": lambda: job_of(potts(128, coupling=-1, field=1), "square", 5, **NO_SPECTRA),
    "many states and neighbours": lambda: job_of(potts(20, coupling=[1, -0.4]), "square", 5, **NO_SPECTRA),
    "nine states": lambda: job_of(potts(9, field=0.2), "cubic", [2, 2, 8], **NO_SPECTRA),
    "four states on a torus": lambda: job_of(potts(4, field=-0.3), "square", [6, 16], TEMPERING),
    "four states that repel": lambda: job_of(potts(4, coupling=-1), "kagome", 4, **NO_SPECTRA),
    "ten states on a torus": lambda: job_of(potts(10, field=0.1), "square", [72, 64], **NO_SPECTRA),
    "fewer states than neighbours": lambda: job_of(potts(5, coupling=-1, field=-2), "triangular", 12, **NO_SPECTRA),
    "eight neighbours": lambda: job_of(potts(7), "bcc", 4, {"start": "ordered"}, **NO_SPECTRA),
    "many states and vacancies": lambda: job_of(
        potts(13), "square", 6, {"replicas": 1}, disorder={"vacancies": 0.3, "samples": 3}, **NO_SPECTRA
    ),
    "many states by metropolis": lambda: job_of(potts(128), "square", 5, METROPOLIS, **NO_SPECTRA),
    "blume-capel on a torus": lambda: job_of(CAPEL, "square", [6, 16], TEMPERING | {"start": "ordered"}),
    "blume-capel glass": lambda: job_of(CAPEL, "square", 5, TEMPERING, disorder=GLASS),
    "blume-capel by metropolis": lambda: job_of(CAPEL, "square", 5, METROPOLIS, disorder=GLASS),
}
XY, HEISENBERG = {"kind": "xy", "field": 0.2}, {"kind": "heisenberg", "field": 0.2, "anisotropy": -0.5}
WARM = {"temperatures": [0.3, 0.9, 1.0, 5.0]}
SHORT = {"warmup": 0, "sweeps": 2, "measure_every": 1, "tempering_every": 1}
REAL = {
    "clock": lambda: job_of({"kind": "clock", "q": 7, "field": 0.2}, "square", 5, SHORT, disorder=ROUGH, **WARM),
    "clock on a torus": lambda: job_of({"kind": "clock", "q": 6, "field": 0.2}, "square", 8, SHORT, **WARM),
    "clock of many states": lambda: job_of({"kind": "clock", "q": 40, "field": 0.2}, "triangular", 4, SHORT, **WARM),
    "heisenberg on a torus": lambda: job_of(HEISENBERG, "cubic", [2, 4, 8], SHORT | {"overrelaxation": 1}, **WARM),
    "a last bundle that is not full": lambda: job_of(XY, "kagome", 3, SHORT, temperatures=[0.3, 0.9, 5.0]),
    "samples that share a bundle": lambda: job_of(
        HEISENBERG, "square", 8, SHORT | {"replicas": 2}, disorder=ROUGH, temperatures=[0.3, 0.9, 5.0]
    ),
    "too few chains for a bundle": lambda: job_of(
        HEISENBERG, "kagome", 3, SHORT | {"replicas": 1}, temperatures=[0.9, 1]
    ),
    "xy": lambda: job_of(XY, "honeycomb", 3, SHORT | {"overrelaxation": 1}, disorder=ROUGH, **WARM),
    "xy on a torus": lambda: job_of(XY, "cubic", [2, 4, 8], SHORT, **WARM),
    "heisenberg": lambda: job_of(HEISENBERG, "square", 5, SHORT | {"overrelaxation": 1}, disorder=ROUGH, **WARM),
    "heisenberg by metropolis": lambda: job_of(HEISENBERG, "square", 5, SHORT | METROPOLIS, disorder=ROUGH, **WARM),
}


def assert_close_measurements(job, device, host, tolerance):
    a, b = pool([job], [device]), pool([job], [host])
    assert a.moments == b.moments
    np.testing.assert_allclose(a.bins, b.bins, atol=tolerance, rtol=tolerance)
    np.testing.assert_allclose(a.min_energy, b.min_energy, atol=tolerance * a.sites)
    if "spectra" in host:
        np.testing.assert_allclose(device["spectra"], host["spectra"], atol=tolerance * host["spectra"].max())


@pytest.mark.parametrize("name", INTEGER)
def test_integer_models_give_the_same_spins(context, name):
    job = INTEGER[name]()
    device, host = run_job(job, context), run_job(job, None)
    assert is_bit_identical(Chains.of(job))
    for array in ("state", "lowest", "lowest_states", "lowest_energies", "changed", "swaps", "heading"):
        np.testing.assert_array_equal(device[array], host[array], err_msg=array)
    assert_close_measurements(job, device, host, 1e-4)


@pytest.mark.parametrize("name", REAL)
def test_real_models_differ_by_rounding(context, name):
    job = REAL[name]()
    device, host = run_job(job, context), run_job(job, None)
    assert not is_bit_identical(Chains.of(job))
    np.testing.assert_allclose(device["state"], host["state"], atol=2e-3)
    np.testing.assert_array_equal(device["swaps"], host["swaps"])
    assert_close_measurements(job, device, host, 2e-4)


@pytest.mark.parametrize("name", ["potts on a torus", "blume-capel on a torus", "four states on a torus"])
def test_the_other_driver_and_the_general_heat_bath_change_nothing(context, name, monkeypatch):
    job = INTEGER[name]()
    expected = run_job(job, context)
    monkeypatch.setattr(dispatcher, "use_shared_memory", lambda context: not context.is_hardware)
    assert_same_records(run_job(job, context), expected)
    for faster in (few_states, sorted_states):
        monkeypatch.setattr(faster, "all_sites_alike", lambda chains, most: False)
        assert_same_records(run_job(job, context), expected)


@pytest.mark.parametrize("name", ["xy on a torus", "heisenberg"])
def test_the_other_driver_changes_vectors_by_rounding(context, name, monkeypatch):
    monkeypatch.setattr(dispatcher, "use_shared_memory", lambda context: not context.is_hardware)
    job = REAL[name]()
    np.testing.assert_allclose(run_job(job, context)["state"], run_job(job, None)["state"], atol=2e-3)


@pytest.mark.parametrize("model", [XY, HEISENBERG], ids=["xy", "heisenberg"])
def test_a_torus_reads_the_energy_that_a_table_of_its_bonds_gives(context, model, monkeypatch):
    job = job_of(model, "cubic", [4, 6, 16], SHORT, **WARM)
    with JobRun(job, context) as run:
        spec, energies = run.recorder.spec, []
        for by_quads in (True, False):
            monkeypatch.setattr(Chains, "vectors_in_quads", by_quads)
            measurer = run.engine.measurer(spec)
            assert ("facing" in measurer.readers[0][0].kernel.kernel.text) == by_quads
            measurer.read_energies()
            energies.append(measurer.energies() * spec.sums["energy"].unit)
    np.testing.assert_allclose(*energies, rtol=0, atol=1e-7)
    assert np.abs(energies[0]).max() > 0.02


def test_the_kernel_with_most_buffers_runs_at_the_baseline(context, monkeypatch):
    monkeypatch.setattr(dispatcher, "use_shared_memory", lambda context: True)
    job = INTEGER["blume-capel glass"]()
    baseline = gpu.get_context(context.adapter, baseline=True)
    np.testing.assert_array_equal(run_job(job, baseline)["state"], run_job(job, None)["state"])


@pytest.mark.parametrize(
    "make", [INTEGER["potts glass"], REAL["xy"], REAL["heisenberg"]], ids=["potts", "xy", "sphere"]
)
def test_a_record_carries_on_to_the_same_spins(engine, make):
    job = make()

    def lasting(sweeps):
        return replace(job, point=replace(job.point, sampling=replace(job.point.sampling, warmup=8, sweeps=sweeps)))

    whole, resumed = run_job(lasting(12), engine), run_job(lasting(12), engine, run_job(lasting(6), engine))
    for array in ("state", "widths", "chain_totals", "lowest_states", "changed", "swaps"):
        np.testing.assert_array_equal(resumed[array], whole[array], err_msg=array)
