"""Every way to run a rule over the colours gives the same spins, and a race between them changes none."""

import numpy as np
import pytest
from running import assert_same_records, jobs_of, run_job

from spinsweep import Sampler
from spinsweep.errors import DeviceError
from spinsweep.sampling.device import dispatcher, race
from spinsweep.sampling.device.dispatchers import ByColour, ByWord, Resident
from spinsweep.sampling.job import JobRun
from spinsweep.updates import heat_bath


def job_of(model, lattice, size, sweeps=6, **rest):
    (job,) = jobs_of(
        model=model,
        lattice={"kind": lattice, "sizes": [size]},
        temperatures=[0.8, 2.0, 4.0, 30.0],
        sampling={"warmup": 0, "sweeps": sweeps, "measure_every": sweeps // 2, "replicas": 10},
        measure={"structure_factor": False},
        **rest,
    )
    return job


EXACT = {
    "ising": lambda: job_of({}, "square", 16, sweeps=260),
    "ising from a table": lambda: job_of({}, "triangular", 12, disorder={"bonds": "bimodal", "samples": 2}),
    "potts": lambda: job_of({"kind": "potts", "q": 6}, "square", 8),
}
REAL = {
    "xy": lambda: job_of({"kind": "xy"}, "square", 8, sweeps=2),
    "heisenberg": lambda: job_of({"kind": "heisenberg"}, "kagome", 4, 2, disorder={"bonds": "gaussian", "samples": 2}),
}


@pytest.fixture
def racing(monkeypatch):
    """Even a small job races, at once."""
    monkeypatch.setattr(dispatcher, "has_idle_units", lambda context: True)
    monkeypatch.setattr(dispatcher, "use_shared_memory", lambda context: False)
    monkeypatch.setattr(dispatcher, "has_slow_dispatches", lambda context: False)
    for name in ("RACED_BYTES", "RACED_BUNDLES", "RACE_AFTER_SECONDS"):
        monkeypatch.setattr(dispatcher, name, 0)
    monkeypatch.setattr(dispatcher, "RIVAL_WIDTHS", (32,))
    monkeypatch.setattr(race, "MOST_LAP_SWEEPS", 3)


@pytest.mark.parametrize("name", EXACT | REAL)
def test_a_workgroup_for_each_word(context, racing, monkeypatch, name):
    winners = []
    monkeypatch.setattr(dispatcher, "quickest", lambda device, own, rivals, *_: winners.extend(rivals) or winners[-1])
    job = (EXACT | REAL)[name]()
    device, host = run_job(job, context), run_job(job, None)
    assert [type(winner) for winner in winners] == [ByWord]
    np.testing.assert_allclose(device["state"], host["state"], rtol=0, atol=2e-3 * (name in REAL))


@pytest.mark.parametrize("name", EXACT | REAL)
def test_a_processor_sweeps_a_small_job_by_word_and_a_large_one_by_colour(context, monkeypatch, name):
    monkeypatch.setattr(context, "is_hardware", False)
    job = (EXACT | REAL)[name]()
    for most, kind in ((dispatcher.FEW_INVOCATIONS, ByWord), (0, ByColour)):
        monkeypatch.setattr(dispatcher, "FEW_INVOCATIONS", most)
        with JobRun(job, context) as run:
            assert type(run.sweeper.dispatcher._free) is kind
        device, host = run_job(job, context), run_job(job, None)
        np.testing.assert_allclose(device["state"], host["state"], rtol=0, atol=2e-3 * (name in REAL))


def test_a_race_leaves_the_spins_as_they_were(context, racing):
    job = EXACT["ising"]()
    assert_same_records(run_job(job, context), run_job(job, None))


def test_a_rival_that_the_driver_refuses_stays_out(context, racing, monkeypatch):
    def refuse(rule, width):
        raise DeviceError("compiling failed")

    monkeypatch.setattr(dispatcher, "ByWord", refuse)
    job = EXACT["potts"]()
    np.testing.assert_array_equal(run_job(job, context)["state"], run_job(job, None)["state"])


@pytest.mark.parametrize(
    "study", [{"model": {"kind": "clock", "q": 5}}, {"model": {}, "disorder": {"bonds": "gaussian"}}]
)
def test_spins_that_could_hide_a_rounding_never_race(context, racing, monkeypatch, study):
    monkeypatch.setattr(dispatcher, "quickest", lambda *_: pytest.fail("they raced"))
    assert run_job(job_of(lattice="square", size=8, **study), context)["sweeps_done"] == 6


def test_the_quickest_wins_unless_its_spins_differ(context, racing, monkeypatch):
    class Timed:
        """The real dispatcher, from another step, and by the clock as quick as it is told."""

        def __init__(self, seconds, step=0):
            self.seconds, self.step = seconds, step

        def sweep(self, key, first, count):
            real.sweep(key, first + self.step, count)
            clock[:] = [self.seconds]

    with JobRun(EXACT["ising"](), context) as run:
        run.advance()
        real, clock, before = run.sweeper.dispatcher._free, [], run.engine.get_state()
        monkeypatch.setattr(run.engine.stream, "seconds_to_finish", lambda: run.engine.wait() or clock[0])
        own, slower, quicker, wrong = Timed(0.004), Timed(0.0045), Timed(0.003), Timed(0.001, step=1)
        assert race.quickest(run.engine, own, [slower, wrong, quicker], run.sweeper.dispatcher.key, 2) is quicker
        assert race.quickest(run.engine, own, [slower, wrong], run.sweeper.dispatcher.key, 2) is own
        np.testing.assert_array_equal(run.engine.get_state(), before)


def with_field_heights(job, monkeypatch):
    """NumPy's record, and for each chain the least |z| that the direction of a local field has had."""
    heights, around = [], heat_bath.around
    monkeypatch.setattr(heat_bath, "around", lambda axes, *rest: heights.append(axes[..., 2]) or around(axes, *rest))
    return run_job(job, None), np.abs(np.concatenate(heights)).min(axis=0)


MANY = {"kind": "heisenberg", "coupling": [1, 0.5, -0.3, 0.2, 0.1], "field": 0.3}


@pytest.mark.parametrize("resides", [False, True])
@pytest.mark.parametrize("model", [MANY, MANY | {"dmi": 0.4}], ids=["numbers", "tensors"])
def test_invocations_that_share_a_slots_links(context, monkeypatch, resides, model):
    monkeypatch.setattr(dispatcher, "has_idle_units", lambda context: True)
    monkeypatch.setattr(dispatcher, "use_shared_memory", lambda context: resides)
    job = job_of(model, "cubic", [5, 5, 6], sweeps=2)
    with JobRun(job, context) as run:
        assert run.sweeper.dispatcher._sharers == 8
        assert isinstance(run.sweeper.dispatcher._free, Resident if resides else ByColour)
    device, (host, heights) = run_job(job, context), with_field_heights(job, monkeypatch)
    # The heat bath's frame jumps where a local field's z changes sign, so there rounding chooses the new spin.
    compared = heights > 1e-5
    assert compared.sum() >= len(compared) - 2
    np.testing.assert_allclose(device["state"][compared], host["state"][compared], atol=2e-3)


def test_clamped_spins_stay_in_every_chain_of_a_bundle(context):
    study = {"model": "heisenberg", "lattice": {"kind": "triangular", "size": 6}, "temperatures": [0.5, 1, 2]}
    ours, twin = (
        Sampler.from_study(study | {"sampling": {"replicas": 3}}, device=each)
        for each in (context.adapter.index, "numpy")
    )
    for sampler in (ours, twin):
        sampler.clamp({0: [0, 0, 1], 7: [1, 0, 0]})
        sampler.sweep(2)
    np.testing.assert_allclose(ours.spins, twin.spins, atol=2e-3)
    assert (ours.spins[:, :, 7] == [1, 0, 0]).all()
