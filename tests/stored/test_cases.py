"""What the release of format 1 stored, drew and planned for every kind of study holds in every later one."""

import json
import pickle
import shutil
import tarfile
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pytest
import rustworkx
import tiny
from stored import pins
from stored.cases import CASES, limits, study_of

import spinsweep
from spinsweep.archive.variables import get_arrays
from spinsweep.archive.workspace import Workspace
from spinsweep.running.options import Observer
from spinsweep.running.reproduce import Outcome, run_again
from spinsweep.sampling import kernels
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.host.local import LocalSweeper
from spinsweep.sampling.kernels import is_bit_identical
from spinsweep.sampling.numerics import int128
from spinsweep.sampling.numerics.random_streams import RandomStream
from spinsweep.sampling.record import AXES
from spinsweep.study.plan import make_plan
from spinsweep.updates import heat_bath

FOLDER = Path(__file__).with_name("format-1")
PINS = json.loads((FOLDER / "pins.json").read_text())
# Kernels that round have version 4. In NumPy, those for unit vectors and for Ising spins give other spins.
OTHER_SPINS = {"xy", "heisenberg", "heisenberg-metropolis", "gaussian", "random-field"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(FOLDER / "cases.tar.xz") as bundle:
        for member in bundle:
            (folder / member.name).write_bytes(bundle.extractfile(member).read())
    return folder


@pytest.fixture(params=CASES)
def stored(request, files):
    with limits(request.param):
        yield spinsweep.open_archive(files / f"{request.param}.h5")


def records(archive):
    with h5py.File(archive.path) as file:
        return [get_arrays(job) for job in file["points/0/jobs"].values()]


def is_exact(archive):
    return is_bit_identical(Chains.of(make_plan(archive.study).jobs[0]))


def assert_same(new, old):
    """Bit for bit, except where float32 may round otherwise on another processor than the one that stored them."""
    exact = is_exact(old)
    for now, was in zip(records(new), records(old), strict=True):
        assert now.keys() == was.keys()
        for name in (
            "sweeps_done",
            "stopped",
            "target_met",
            "bin_length",
            "swaps",
            "trips",
            "heading",
            "lowest_chains",
        ):
            np.testing.assert_array_equal(now[name], was[name], err_msg=name)
        for name in now if exact else ("state", "widths"):
            if AXES[name][-1:] == ("limb",) and old.study.model.kind == "potts":
                # Their Fourier sums have irrational terms, and are floored after BLAS has added them in its own order.
                np.testing.assert_allclose(*(int128.to_float(each[name]) for each in (now, was)), 1e-6, err_msg=name)
                continue
            is_float = was[name].dtype.kind == "f"
            np.testing.assert_allclose(now[name], was[name], rtol=1e-5 * is_float, atol=1e-3 * is_float, err_msg=name)
    assert list(new.summary) == list(old.summary)
    for name in old.summary:
        np.testing.assert_allclose(new.summary[name], old.summary[name], 1e-9 if exact else 1e-3, 1e-6, err_msg=name)


def resumed(files, name, folder, listener=None):
    stored = spinsweep.open_archive(files / f"{name}.h5")
    workspace = Workspace(folder / "a.h5", stored.identity)
    workspace.folder.mkdir(parents=True)
    shutil.copy(files / f"{name}.checkpoint.h5", workspace.checkpoint(make_plan(stored.study).jobs[-1]))
    return tiny.run(stored.study, folder / "a.h5", listener)


def lengthened(archive):
    sampling = archive.resolved["sampling"] | {"sweeps": archive.resolved["sampling"]["sweeps"] + 10}
    return spinsweep.Study.from_resolved(archive.resolved | {"sampling": sampling}, archive.study.load_graph())


def test_the_archive_opens_whole(stored):
    stored.verify()
    assert stored.study.identity == stored.identity
    data, lowest = stored.point_data(), stored.states(which="lowest")
    assert stored.states().shape[:4] == (data.samples, data.replicas, 2, data.sites)
    if stored.resolved["model"]["kind"] == "ising":  # the couplings, drawn again, give the stored energy
        terms, spins = stored.couplings(sample=data.samples - 1), lowest.values[-1]
        bonds = terms.coupling.values @ (spins[terms["first"].values] * spins[terms["second"].values])
        assert terms.offset - bonds - terms.field.values @ spins == pytest.approx(data.sample_min_energy[-1], abs=1e-9)


def test_a_new_run_gives_the_same_records(stored, tmp_path):
    new = tiny.run(study_of(stored.name, tmp_path), tmp_path / "a.h5")
    assert new.identity == stored.identity
    assert new.sampler_version == 1 or not is_exact(stored)
    if stored.name in OTHER_SPINS:
        assert new.sampler_version == 4
        outcome, reason = run_again(stored, "numpy", Observer())
        assert outcome is Outcome.CONSISTENT and "release 0.1.0 gives the same bits" in reason
    else:
        assert_same(new, stored)


def test_the_checkpoint_resumes_to_the_same_records(stored, files, tmp_path):
    listener = tiny.Listener()
    new = resumed(files, stored.name, tmp_path, listener)
    assert any(note.startswith("Resuming") for note in listener.notes)
    assert not any("checkpoint" in warning for warning in listener.warnings)
    assert any("changed since release 0.1.0" in note for note in listener.notes) == (new.sampler_version > 1)
    if stored.name in OTHER_SPINS:
        assert [job["sweeps_done"] for job in records(new)] == [job["sweeps_done"] for job in records(stored)]
    else:
        assert_same(new, stored)


def test_the_archive_extends(stored, tmp_path):
    listener, jobs = tiny.Listener(), len(records(stored))
    extended = tiny.run(lengthened(stored), tmp_path / "a.h5", listener, extend=stored.path)
    assert any(f"{jobs} of {jobs} jobs start from its work" in note for note in listener.notes)
    for now, was in zip(records(extended), records(stored), strict=True):
        assert now["sweeps_done"] == was["sweeps_done"] + (0 if was["stopped"] else 10)


def test_the_cases_take_the_paths_that_they_are_named_for(files):
    def first(name):
        return records(spinsweep.open_archive(files / f"{name}.h5"))

    assert len(first("several-jobs")) == 2
    assert first("target-error")[0]["stopped"]
    assert "True" in PINS["identities"]["folded"]["jobs"][0]


def test_pickled_models_and_studies_load(files):
    model, custom, graph = pickle.loads((files / "objects.pickle").read_bytes())
    sampler = spinsweep.Sampler(model, 1.0, device="numpy")
    sampler.spins = [1, 1, 1]
    assert sampler.energies().item() == 0.5
    assert pins.identities(custom) == PINS["identities"]["planned: custom"]
    assert pins.identities(graph) == PINS["identities"]["graph"]


def test_identities_and_the_cut_into_jobs_stay(tmp_path):
    assert pins.all_identities(tmp_path) == PINS["identities"]


def changed_draws():
    found = pins.draws()
    return {name for name, value in PINS["draws"].items() if found[name] != value}


def test_every_stream_draws_as_it_did():
    assert not changed_draws()


@pytest.mark.parametrize("stream", RandomStream, ids=lambda stream: stream.name)
def test_changing_any_one_stream_would_be_noticed(stream, monkeypatch):
    monkeypatch.setitem(vars(stream), "_value_", f"{stream.value}!")
    assert changed_draws() == {name for name in PINS["draws"] if name.split(",")[0] == stream.name}


def test_a_changed_kernel_carries_old_work_on_and_says_so(files, tmp_path, monkeypatch):
    other = partial(LocalSweeper, rule=lambda near, spins, random: heat_bath.discrete(near, spins, ~random))
    monkeypatch.setattr(kernels, "KERNELS", (kernels.Kernel("heat_bath", 8, other, None, version=2), *kernels.KERNELS))
    old, listeners = spinsweep.open_archive(files / "blume-capel.h5"), [tiny.Listener(), tiny.Listener()]
    extended = tiny.run(lengthened(old), tmp_path / "b.h5", listeners[0], extend=old.path)
    assert resumed(files, "blume-capel", tmp_path, listeners[1]).sampler_version == extended.sampler_version == 2
    assert all(any("changed since release 0.1.0" in note for note in listener.notes) for listener in listeners)
    assert old.couplings(sample=1).equals(extended.couplings(sample=1))
    outcome, reason = run_again(spinsweep.open_archive(files / "potts.h5"), "numpy", Observer())
    assert outcome is Outcome.CONSISTENT and "release 0.1.0 gives the same bits" in reason
    assert run_again(spinsweep.open_archive(files / "bimodal.h5"), "numpy", Observer())[0] is Outcome.IDENTICAL


@pytest.mark.parametrize("name", ["two-shells", "graph"])
def test_stored_colours_are_kept_when_the_library_finds_others(name, files, tmp_path, monkeypatch):
    def study():
        values = study_of(name, tmp_path).resolved()
        return spinsweep.Study(**values | {"sampling": values["sampling"] | {"sweeps": 58}})

    expected = tiny.run(study(), tmp_path / "whole.h5").state_digest
    with pytest.raises(spinsweep.TimeLimitReached):
        tiny.run(study(), tmp_path / "stopped.h5", time_limit=1e-9)
    greedy = rustworkx.graph_greedy_color
    monkeypatch.setattr(rustworkx, "graph_greedy_color", lambda *a, **k: {n: 9 - c for n, c in greedy(*a, **k).items()})
    assert tiny.run(study(), tmp_path / "other.h5").state_digest != expected
    assert tiny.run(study(), tmp_path / "stopped.h5").state_digest == expected
    assert tiny.run(study(), tmp_path / "extended.h5", extend=files / f"{name}.h5").state_digest == expected
