import pytest

import spinsweep
from spinsweep import InputError, Study
from spinsweep.flows.series import Series
from spinsweep.running.options import Options
from spinsweep.running.pipeline import run_steps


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
