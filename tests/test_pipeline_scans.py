"""A scan's small jobs run as a batch, which stops, resumes and extends as they would alone."""

import signal
from dataclasses import replace

import pytest
import tiny

from spinsweep import TimeLimitReached, open_archive
from spinsweep.archive import scratch
from spinsweep.archive.checkpoint import StoredJobs, read_checkpoint
from spinsweep.archive.workspace import Workspace
from spinsweep.gpu import templates
from spinsweep.running.options import Observer, Options
from spinsweep.running.pipeline import Steps, run_steps
from spinsweep.running.rounds import run_rounds
from spinsweep.running.searching import replay
from spinsweep.sampling import together
from spinsweep.study import Study, make_plan


def scan(sweeps=100, fields=(0.1, 0.2, 0.3, 0.4), sizes=(8,)):
    sampling, measure = {"tempering_every": 3, "sweeps": sweeps}, {"structure_factor_every": 20}
    return tiny.study(
        sampling, lattice={"kind": "square", "sizes": sizes}, scan={"model.field": fields}, measure=measure
    )


@pytest.fixture(scope="module")
def on_numpy(tmp_path_factory):
    """Where jobs run one after another."""
    return tiny.run(scan(), tmp_path_factory.mktemp("scan") / "a.h5")


def checkpoints(output):
    workspace = Workspace(output, scan().identity)
    return {workspace.checkpoint(job): job for job in make_plan(scan()).jobs}


def sweeps_done(output):
    return [read_checkpoint(path, job).sweeps_done for path, job in checkpoints(output).items()]


def test_a_batch_gives_what_numpy_does_and_shares_out_its_time(tmp_path, context, on_numpy):
    archive = tiny.run(scan(), tmp_path / "a.h5", device=None)
    archive.verify()
    tiny.assert_same_results(archive, on_numpy)
    assert archive.provenance["sweep_seconds"] > 0


def test_a_stopped_batch_keeps_every_job_and_resumes_though_they_are_unequally_far(tmp_path, context, on_numpy):
    output = tmp_path / "a.h5"
    for attempt in range(3):
        with pytest.raises(TimeLimitReached):
            tiny.run(scan(), output, device=None, time_limit=1e-9)
        assert sweeps_done(output) == [attempt + 1] * 4
    list(checkpoints(output))[2].unlink()
    tiny.assert_same_results(tiny.run(scan(), output, device=None), on_numpy)


def test_ctrl_c_waits_for_all_checkpoints_of_a_batch(tmp_path, context, on_numpy):
    listener = tiny.Listener(lambda count: count == 4 and signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        tiny.run(scan(), tmp_path / "a.h5", listener, device=None)
    (done,) = set(sweeps_done(tmp_path / "a.h5"))
    assert 0 < done < 120
    tiny.assert_same_results(tiny.run(scan(), tmp_path / "a.h5", device=None), on_numpy)


def test_a_batch_extends(tmp_path, context, on_numpy):
    old = tiny.run(scan(sweeps=30), tmp_path / "old.h5", device=None)
    tiny.assert_same_results(tiny.run(scan(), tmp_path / "a.h5", device=None, extend=old.path), on_numpy)


def test_jobs_that_do_not_fit_together_take_turns(tmp_path, context, on_numpy, monkeypatch):
    monkeypatch.setattr(together, "MOST_MEMBERS", 3)
    tiny.assert_same_results(tiny.run(scan(), tmp_path / "a.h5", device=None), on_numpy)


@pytest.mark.parametrize("stop", ["time limit", "ctrl-c"])
def test_sizes_that_overlap_stop_and_resume(tmp_path, context, monkeypatch, stop):
    monkeypatch.setattr(together, "can_overlap", lambda context: True)
    study, output = scan(fields=(0.1, 0.2), sizes=(4, 6, 8)), tmp_path / "a.h5"
    listener = tiny.Listener(lambda count: count == 3 and stop == "ctrl-c" and signal.raise_signal(signal.SIGINT))
    with pytest.raises((TimeLimitReached, KeyboardInterrupt)):
        tiny.run(study, output, listener, device=None, time_limit=1e-9 if stop == "time limit" else None)
    workspace, jobs = Workspace(output, study.identity), make_plan(study).jobs
    assert all(0 < read_checkpoint(workspace.checkpoint(job), job).sweeps_done < 120 for job in jobs)
    workspace.checkpoint(jobs[3]).unlink()
    tiny.assert_same_results(tiny.run(study, output, device=None), tiny.run(study, tmp_path / "b.h5"))


def test_the_sizes_of_a_searchs_round_are_one_step_and_give_what_they_do_in_turn(tmp_path, context, monkeypatch):
    def sweep(jobs, run):
        sizes.append({job.point.label for job in jobs})
        Steps().sweep(jobs, run)

    sizes, study = [], Study(lattice={"kind": "square"}, find={"budget": 1})
    with monkeypatch.context() as patch:
        patch.setattr(together, "can_overlap", lambda context: True)
        found = open_archive(run_rounds(study, Options(tmp_path / "a.h5", None), replace(Steps(), sweep=sweep)))
    assert len(sizes[0]) > 1
    again = replay(found, Options(tmp_path / "b.h5", None), Observer())
    assert open_archive(again).state_digest == found.state_digest


@pytest.mark.parametrize("every", [0, 60])
def test_finished_jobs_reach_the_disk_when_a_checkpoint_is_due_or_the_run_fails(tmp_path, on_numpy, every):
    def fail(*_):
        written.extend(path.exists() for path in checkpoints(output))
        raise MemoryError

    written, output = [], tmp_path / "a.h5"
    with pytest.raises(MemoryError):
        run_steps(scan(), Options(output, "numpy", checkpoint_every=every), replace(Steps(), archive=fail))
    assert written == [every == 0] * 4
    assert sweeps_done(output) == [120] * 4
    tiny.assert_same_results(tiny.run(scan(), output), on_numpy)


def test_results_that_do_not_fit_in_memory_go_through_the_disk(tmp_path, on_numpy, monkeypatch):
    def look(plan, workspace):
        held.extend(workspace.scratch.is_in_memory(path) for path in checkpoints(output))
        written.extend(path.exists() for path in checkpoints(output))
        return Steps().archive(plan, workspace)

    held, written, output = [], [], tmp_path / "a.h5"
    record = StoredJobs(on_numpy.path).get(make_plan(scan()).jobs[0]).record
    monkeypatch.setattr(scratch, "MEMORY_BYTES", 2.5 * sum(array.nbytes for array in record.values()))
    archive = open_archive(run_steps(scan(), Options(output, "numpy"), replace(Steps(), archive=look)))
    assert held == [True, True, False, False] and written == [False, False, True, True]
    tiny.assert_same_results(archive, on_numpy)


def test_more_scanned_values_render_no_more_shaders(tmp_path, context):
    tiny.run(scan(10), tmp_path / "a.h5", device=None)
    before = templates._render.cache_info().misses
    tiny.run(scan(10, fields=(0.15, 0.7, 2.5)), tmp_path / "b.h5", device=None)
    assert templates._render.cache_info().misses == before


def test_each_step_takes_all_the_small_points_of_a_size(tmp_path):
    def noted(name):
        return lambda work, *rest: calls.append((name, len(work))) or getattr(Steps(), name)(work, *rest)

    calls, steps = [], replace(Steps(), **{name: noted(name) for name in ("sweep", "reduce", "fourier")})
    archive = open_archive(run_steps(scan(10, sizes=(4, 6)), Options(tmp_path / "a.h5", "numpy"), steps))
    assert calls == [("sweep", 4)] * 2 + [("reduce", 4), ("fourier", 4)] * 2
    assert len(archive.points) == 8
