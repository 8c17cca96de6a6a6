import os
import time

import pytest
import tiny

import spinsweep
from spinsweep.archive.superseded import KEPT_DAYS
from spinsweep.archive.workspace import Workspace, archive_name, hold_workspace

FIRST, EDITED = tiny.study(), tiny.study({"warmup": 30})


def stop(study, output):
    listener = tiny.Listener()
    with pytest.raises(spinsweep.TimeLimitReached):
        tiny.run(study, output, listener, time_limit=1e-9)
    return listener


def said(study, output):
    listener = tiny.Listener()
    tiny.run(study, output, listener)
    return "\n".join(listener.notes + listener.warnings)


def let_days_pass(folder, days):
    for path in folder.rglob("*"):
        os.utime(path, (time.time(), path.stat().st_mtime - days * 86400))


def checkpoints(folder):
    return list(folder.rglob("checkpoint-*"))


@pytest.fixture(params=["a.h5", ""], ids=["a given path", "the default path"])
def output(request, tmp_path):
    return tmp_path / request.param


def test_an_edit_is_named_once_and_undoing_it_resumes(output, tmp_path):
    assert stop(FIRST, output).warnings == []
    (old,) = checkpoints(tmp_path)
    (warning,) = stop(EDITED, output).warnings
    assert str(old.parent) in warning
    assert "sampling.warmup was 20, so this run starts from the beginning" in warning
    assert stop(EDITED, output).warnings == []
    text = said(FIRST, output)
    assert "Resuming" in text
    assert "sampling.warmup was 30, so this run does not use them" in text


def test_they_go_a_month_after_the_warning_and_no_sooner(output, tmp_path):
    stop(FIRST, output)
    let_days_pass(tmp_path, 365)
    assert f"kept for {KEPT_DAYS} days" in said(EDITED, output)
    let_days_pass(tmp_path, KEPT_DAYS - 1)
    assert "Removed" not in said(tiny.study(name="other"), tmp_path / "b.h5")
    assert checkpoints(tmp_path)
    let_days_pass(tmp_path, 2)
    assert "Removed the checkpoints" in said(tiny.study(name="other"), tmp_path / "c.h5")
    assert [path.suffix for path in tmp_path.iterdir()] == [".h5"] * 3


def test_what_was_resumed_or_never_superseded_stays(tmp_path):
    for study in (FIRST, EDITED, FIRST, tiny.study(name="other")):
        stop(study, tmp_path)
    let_days_pass(tmp_path, 365)
    said(tiny.study(name="third"), tmp_path)
    kept = {path.parent.name for path in checkpoints(tmp_path)}
    assert kept == {FIRST.identity[:16], tiny.study(name="other").identity[:16]}
    assert len(checkpoints(tmp_path)) == 2


def test_a_version_that_is_running_is_left_alone(tmp_path):
    stop(FIRST, tmp_path)
    with hold_workspace(tmp_path / archive_name(FIRST), FIRST.identity):
        assert "version" not in said(EDITED, tmp_path)
    assert not list(tmp_path.rglob("superseded"))


def test_a_version_killed_before_its_first_checkpoint_leaves_nothing(tmp_path):
    Workspace(tmp_path / archive_name(FIRST), FIRST.identity).folder.mkdir(parents=True)
    assert "version" not in said(EDITED, tmp_path)
    assert list(tmp_path.iterdir()) == [tmp_path / archive_name(EDITED)]


def test_an_edited_graph_file_is_named(tmp_path):
    for weight in "25":
        (tmp_path / "graph").write_text(tiny.TRIANGLE_AND_TAIL.replace("3 4 2", f"3 4 {weight}"))
        listener = stop(tiny.study(graph={"file": str(tmp_path / "graph"), "format": "rudy"}), tmp_path)
    assert "the graph's content was" in listener.warnings[0]
