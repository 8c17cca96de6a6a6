import os
import shutil
import tempfile
from pathlib import Path

import pytest

import spinsweep
from spinsweep import InputError, Study
from spinsweep.flows.series import Series
from spinsweep.running.options import Options
from spinsweep.running.pipeline import run_steps
from spinsweep.running.preflight import output_path


def study(each_run, sizes=(4,), sweeps=40, **more):
    return Study(
        seed=5,
        lattice={"kind": "square", "sizes": list(sizes)},
        temperatures=[2.0, 3.0],
        sampling={"warmup": 10, "sweeps": sweeps},
        schedule={"interval": 60, "each_run": each_run},
        **more,
    )


def plan_next(study, results, warn=pytest.fail):
    return Series(study, results).next_run(Options(results, "numpy"), warn)


def run_next(study, results, warn=pytest.fail):
    this, options = plan_next(study, results, warn)
    path = run_steps(this, options)
    Series(study, results).finish(this, path)
    return spinsweep.open_archive(path)


def test_no_seed_repeats_even_when_archives_are_moved_away(tmp_path):
    spinsweep.run(study("new_seed"), tmp_path, "numpy", direct=True)
    first = run_next(study("new_seed"), tmp_path)
    assert first.study.seed == 6
    for path in tmp_path.glob("*.h5"):
        path.unlink()
    assert run_next(study("new_seed"), tmp_path).study.seed == 7


@pytest.mark.parametrize("each_run", ["new_seed", "extend"])
def test_an_unfinished_run_is_the_next_one_too(tmp_path, each_run):
    done = run_next(study(each_run), tmp_path).study
    planned = [plan_next(study(each_run), tmp_path)[0].identity for _ in range(2)]
    assert planned[0] == planned[1] != done.identity


@pytest.mark.parametrize("each_run", ["new_seed", "extend"])
def test_a_run_is_done_once_any_run_has_finished_its_archive(tmp_path, each_run):
    series = Series(study(each_run), tmp_path)
    series.begin("stopped", output_path(*plan_next(study(each_run), tmp_path)))
    assert series.finished_for("stopped") is None
    path = run_next(study(each_run), tmp_path).path
    run_next(study(each_run), tmp_path)
    path.unlink()
    assert (series.finished_for("stopped"), series.finished_for("new")) == (path, None)


def test_a_run_that_died_just_after_writing_its_archive_takes_no_second_seed(tmp_path):
    series, planned = Series(study("new_seed"), tmp_path), plan_next(study("new_seed"), tmp_path)
    series.begin("died", output_path(*planned))
    assert run_steps(*planned) == series.finished_for("died")


def test_a_position_that_names_no_runs_is_read(tmp_path):
    Series(study("new_seed"), tmp_path).file.write_text('{"seeds_used": 2, "last_archive": "gone.h5"}')
    assert plan_next(study("new_seed"), tmp_path)[0].seed == 7


def test_one_run_at_a_time_has_the_series_and_a_lock_that_fails_is_named(tmp_path):
    series = Series(study("new_seed"), tmp_path)
    with series.held() as first, Series(study("new_seed"), tmp_path).held() as second:
        assert (first, second) == (True, False)
    (tmp_path / "other" / ".study.series.lock").mkdir(parents=True)
    with pytest.raises(InputError, match=r"series\.lock cannot"), Series(study("new_seed"), tmp_path / "other").held():
        pass


AS_USER = """
import os, sys
from pathlib import Path
from spinsweep import Study
from spinsweep.flows.series import Series
from spinsweep.running.options import Options

study = Study(lattice={"kind": "square", "sizes": [4]}, temperatures=[2], schedule={"interval": 60})
for user in (0, 60001, 60002):  # root goes first, in another folder, to import what the others may not read
    results = Path(sys.argv[1] if user else ".")
    os.seteuid(0), os.setgroups([60000]), os.setegid(user), os.seteuid(user), os.umask(0o022)
    series = Series(study, results)
    with series.held() as is_ours:
        this, _ = series.next_run(Options(results), print)
        series.begin(str(user), results / "a.h5")
        series.finish(this, results / "a.h5")
    print(is_ours, this.seed)
"""


@pytest.mark.skipif(os.name == "nt" or os.getuid() != 0, reason="only root can act as two users")
def test_a_second_account_of_the_group_carries_the_series_on(host):
    with tempfile.TemporaryDirectory() as results:
        shutil.chown(results, group=60000)
        Path(results).chmod(0o775)
        assert host.start_python("-c", AS_USER, results).finish().out.splitlines()[1:] == ["True 0", "True 1"]


def test_extend_adds_each_sizes_own_sweeps(tmp_path):
    own = {"size": 6, "sampling": {"sweeps": 20}}
    first = run_next(study("extend", [4, own]), tmp_path)
    before = first.path.read_bytes()
    run_next(study("extend", [4, own]), tmp_path)
    third = run_next(study("extend", [4, own, 8], sweeps=30), tmp_path)

    sizes = [{"size": size, "sampling": {"sweeps": sweeps}} for size, sweeps in [(4, 110), (6, 60), (8, 30)]]
    scratch = spinsweep.run(study("extend", sizes), tmp_path / "scratch.h5", "numpy", direct=True)
    assert third.state_digest == scratch.state_digest
    assert first.path.read_bytes() == before and len(list(tmp_path.glob("study-*.h5"))) == 3


def test_another_change_starts_again_and_says_why(tmp_path):
    run_next(study("extend"), tmp_path)
    warnings = []
    assert run_next(study("extend", model={"field": 0.1}), tmp_path, warnings.append).study.sampling.sweeps == 40
    assert "model.field" in warnings[0]


def test_a_damaged_position_is_refused_by_name(tmp_path):
    Series(study("new_seed"), tmp_path).file.write_text("{")
    with pytest.raises(InputError, match=r"series\.json cannot be read"):
        plan_next(study("new_seed"), tmp_path)
