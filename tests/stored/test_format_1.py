"""Files of format 1, written once by make.py, must work in every release."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import tiny
import xarray

import spinsweep
from spinsweep.archive.checkpoint import read_checkpoint
from spinsweep.archive.workspace import Workspace
from spinsweep.running.options import Observer
from spinsweep.running.reproduce import Outcome, run_again
from spinsweep.study.plan import make_plan

FOLDER = Path(__file__).with_name("format-1")


@pytest.fixture(scope="module")
def archive():
    return spinsweep.open_archive(FOLDER / "archive.h5")


def test_the_archive_opens_whole_and_verifies(archive):
    archive.verify()
    assert archive.format_version == 1
    assert archive.study.identity == archive.identity
    assert archive.summary.energy.shape == (2, 2)
    for size in (3, 4):
        assert archive.states(size).shape == (1, 2, 2, size**2)
        assert (abs(archive.states(size, which="lowest").sum()) == size**2).all()
        assert archive.point_data(size).sites == size**2
        assert archive.couplings(size).coupling.sum() == 2 * size**2
        np.testing.assert_allclose(archive.structure_factor(size).mean(["k1", "k2"]), 1, rtol=1e-5)
        np.testing.assert_allclose(archive.correlation(size)[:, 0, 0], 1, rtol=1e-5)
    with xarray.open_datatree(archive.path) as tree:
        xarray.testing.assert_equal(tree.load()["summary"].to_dataset(), archive.summary)


def test_the_archive_reproduces(archive):
    assert run_again(archive, "numpy", Observer())[0] is Outcome.IDENTICAL


def test_the_archive_extends(archive, tmp_path):
    study = spinsweep.Study(**archive.resolved | {"sampling": archive.resolved["sampling"] | {"sweeps": 500}})
    listener = tiny.Listener()
    extended = tiny.run(study, tmp_path / "extended.h5", listener, extend=archive.path)
    assert "2 of 2" in listener.notes[0]
    assert extended.state_digest == tiny.run(study, tmp_path / "scratch.h5").state_digest


def test_the_checkpoint_resumes(archive, tmp_path):
    job, workspace = make_plan(archive.study).jobs[0], Workspace(tmp_path / "a.h5", archive.identity)
    workspace.folder.mkdir(parents=True)
    shutil.copy(FOLDER / "checkpoint.h5", workspace.checkpoint(job))
    assert job.point.sampling.warmup < read_checkpoint(workspace.checkpoint(job), job).sweeps_done < job.total_sweeps
    listener = tiny.Listener()
    resumed = tiny.run(archive.study, tmp_path / "a.h5", listener)
    assert listener.notes[0].startswith("Resuming")
    assert resumed.state_digest == archive.state_digest
    for name in ("energy", "binder", "swap_rate"):
        np.testing.assert_allclose(resumed.summary[name], archive.summary[name], rtol=1e-9)
