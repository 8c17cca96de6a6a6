"""A device that miscompiles or skips a kernel is found out before anything of its work is stored."""

import numpy as np
import pytest
import tiny
from drivers import python_with
from running import jobs_of

from spinsweep import DeviceError, InputError, IsingModel, Sampler, gpu
from spinsweep.gpu import passed
from spinsweep.sampling.job import JobRun
from spinsweep.sampling.verification.trial import Trial
from spinsweep.study import cutting

RING = IsingModel.from_edges(64, [(k, (k + 1) % 64, 1.0) for k in range(64)])


@pytest.fixture(autouse=True)
def nothing_remembered(tmp_path, monkeypatch):
    monkeypatch.setenv("SPINSWEEP_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def dispatched(monkeypatch):
    """The paths of the kernels dispatched. Those for which `drops(path, params)` holds are skipped."""

    class Log(list):
        def drops(self, path, params):
            return False

    def dispatch(stream, bound, workgroups, params=()):
        log.append(bound.kernel.path)
        if not log.drops(bound.kernel.path, params):
            real(stream, bound, workgroups, params)

    log, real = Log(), gpu.Stream.dispatch
    monkeypatch.setattr(gpu.Stream, "dispatch", dispatch)
    return log


def job_of(model, lattice, size, sampling=None, **rest):
    sampling = {"replicas": 4, "tempering_every": 2, **(sampling or {})}
    lattice = {"kind": lattice, "sizes": [size]}
    return jobs_of(model=model, lattice=lattice, temperatures=[0.01, 1.0, 2.0], sampling=sampling, **rest)[0]


JOBS = {
    "glass": lambda: job_of({"field": 0.2}, "cubic", 4, disorder={"bonds": "bimodal", "vacancies": 0.1, "samples": 3}),
    "large torus": lambda: job_of({"coupling": -1}, "square", [132, 136]),
    "folded": lambda: job_of({}, "square", [1088, 40], {"replicas": 1}),
    "xy": lambda: job_of({"kind": "xy"}, "square", [144, 160], {"overrelaxation": 1}),
    "clusters": lambda: job_of({"kind": "potts", "q": 3, "field": 0.2}, "triangular", 36, {"update": "swendsen_wang"}),
}


@pytest.mark.parametrize("name", JOBS)
def test_dropping_any_kernel_is_an_error(context, name, dispatched, tmp_path, monkeypatch):
    monkeypatch.setattr(cutting, "FOLD_SITES", 40_000)
    job = JOBS[name]()
    assert job.folded == (name == "folded")
    with JobRun(job, context) as run:
        paths = {path for path in dispatched if not path.endswith(("start.wgsl", "random_spins.wgsl"))}
        while run.recorder.measured < 2:
            run.advance()
        run.record()
    assert len(set(dispatched) - paths) == 1, "all kernels but that of the random start are tried"
    monkeypatch.setenv("SPINSWEEP_CACHE_DIR", str(tmp_path / "another"))
    for dropped in paths:
        dispatched.drops = lambda path, params, dropped=dropped: path == dropped
        with pytest.raises(DeviceError, match=r"wrong results.*--device numpy"):
            JobRun(job, context)
            pytest.fail(f"{dropped} was not missed")


@pytest.mark.parametrize("kind", ["ising", "xy", "heisenberg"])
def test_neighbours_that_cancel_exactly_raise_no_alarm(context, kind):
    cell = {"vectors": [[1, 0], [0, 1]], "bonds": [[0, 0, [1, 0], 0.637], [0, 0, [0, 1], -0.637], [0, 0, [1, 1], 0.1]]}
    study = {"model": kind, "lattice": {"kind": "custom", "cell": cell, "size": 24}, "betas": 1e9}
    assert Sampler.from_study(study, device=context.adapter.index).spins.shape[2] == 576


@pytest.mark.parametrize(("kind", "rest"), [("ising", {"disorder": {"bonds": "gaussian"}}), ("heisenberg", {})])
def test_terms_too_small_for_float32_are_not_blamed_on_the_driver(context, kind, rest):
    with np.errstate(all="ignore"), pytest.raises(InputError, match="too small for float32"):
        JobRun(job_of({"kind": kind, "coupling": 1e-44}, "square", 6, **rest), context)


def test_dropping_one_colour_stores_nothing(context, dispatched, tmp_path, monkeypatch):
    monkeypatch.setattr(context, "is_hardware", False)
    monkeypatch.setattr("spinsweep.sampling.device.dispatcher.has_slow_dispatches", lambda context: False)
    dispatched.drops = lambda path, params: "by_colour" in path and params[3] > 0
    with pytest.raises(DeviceError, match=r"sweeps of heat_bath, [\d,]+ of [\d,]+ spins differ"):
        tiny.run(tiny.study({"start": "ordered"}, temperatures=[2.6]), tmp_path / "a.h5", device=context.adapter.index)
    assert not list(tmp_path.iterdir())


def test_what_has_passed_is_remembered_for_each_driver_and_shader(context, monkeypatch):
    trials, real = [], Trial.run
    monkeypatch.setattr(Trial, "run", lambda trial: trials.append(trial) or real(trial))

    def count(model=RING, **arguments):
        passed._passed.clear()  # as in a new process
        Sampler(model, **{"betas": 0.3} | arguments, device=context.adapter.index)
        return len(trials)

    assert [count(), count(betas=0.7, seed=5), count(update="metropolis")] == [1, 1, 2]
    monkeypatch.setattr(context, "driver", "a newer one")
    assert count() == 3


def test_a_cache_that_cannot_be_written_is_no_obstacle(context, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SPINSWEEP_CACHE_DIR", str(tmp_path / "file"))
    assert Sampler(RING, 0.3, device=context.adapter.index).spins.shape == (1, 1, 64)


def test_a_sampler_verifies_the_kernels_of_a_field_and_of_its_energies(context, dispatched):
    sampler, twin = (Sampler(RING, [0.3, 0.4], 5, device=device) for device in (context.adapter.index, "numpy"))
    dispatched.drops = lambda path, params: "dispatch/" in path or "count_bonds" in path
    for _ in range(2):
        with pytest.raises(DeviceError, match="spins differ"):
            sampler.field = 0.5
        with pytest.raises(DeviceError, match="measurement of energy"):
            sampler.energies()
    assert sampler.field == 0
    dispatched.drops = lambda path, params: False
    for each in (sampler, twin):
        each.sweep(2)
        each.field = 0.5
        each.sweep(2)
    np.testing.assert_array_equal(sampler.spins, twin.spins)


POTTS = """
import spinsweep
from spinsweep.gpu import templates
read = templates.read_shader
if {faulty}:
    templates.read_shader = lambda path: read(path).replace("degree = degree_of(at.slot);\\n    for (var j = 0u; j < degree;", "degree = 0u; for (var j = 0u; j < degree_of(at.slot);")
lattice, sampling = dict(kind="square", size=8, boundary="open"), dict(warmup=200, sweeps=1000)
study = dict(model=dict(kind="potts", q=3), lattice=lattice, temperatures=0.9, sampling=sampling)
(row,) = spinsweep.run(study, "a.h5", direct=True).rows
print(row["energy"], row["energy_error"])
"""  # noqa: E501


def test_the_loop_that_opengl_miscompiles(tmp_path):
    faulty = python_with("OpenGL", POTTS.format(faulty=True), tmp_path)
    assert "DeviceError" in faulty.stderr and "spins differ" in faulty.stderr
    assert not (tmp_path / "a.h5").exists()
    energy, error = map(float, python_with("OpenGL", POTTS.format(faulty=False), tmp_path).stdout.split())
    assert abs(energy + 1.339375) < 4 * error < 0.03  # by the transfer matrix
