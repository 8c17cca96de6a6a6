"""Whatever is damaged, a reader gives the numbers that were written, or an error."""

import pickle
import shutil
from contextlib import suppress
from pathlib import Path

import h5py
import pytest
import tiny

import spinsweep
from spinsweep.archive import hdf
from spinsweep.archive.hdf import DamagedError
from spinsweep.cli import main

RELEASED = Path(__file__).parents[1] / "stored/format-1/archive.h5"
READERS = {
    "summary/energy": lambda archive: archive.rows,
    "summary/temperature": lambda archive: archive.summary,
    "points/0/fourier/structure_factor": lambda archive: archive.structure_factor(),
    "points/0/lattice/vectors": lambda archive: archive.correlation(),
    "points/0/jobs/0/state": lambda archive: archive.states(),
    "points/0/jobs/0/lowest_states": lambda archive: archive.states(which="lowest"),
    "points/0/samples/energy": lambda archive: archive.sample_values(),
    "points/0/measurements/overlap_histogram": lambda archive: archive.overlap_distribution(),
    "points/0/measurements/bins": lambda archive: archive.point_data(),
    "points/0/measurements@sites": lambda archive: archive.point_data(),
    "points/0/jobs/0@first_sample": lambda archive: archive.states(),
    "/@sampler_version": lambda archive: archive.sampler_version,
}


@pytest.fixture(scope="module")
def glass(tmp_path_factory):
    return tiny.run(tiny.study(disorder={"bonds": "bimodal", "samples": 2}), tmp_path_factory.mktemp("glass") / "a.h5")


def damaged(source, folder, place):
    name, _, attribute = place.partition("@")
    with h5py.File(path := shutil.copy(source, folder / "damaged.h5"), "r+") as file:
        if attribute:
            file[name].attrs[attribute] += 1
        else:
            file[name][...] += 1
    return path


@pytest.mark.parametrize("place", READERS)
def test_each_reader_refuses_what_it_reads_if_it_has_changed(glass, tmp_path, place):
    with pytest.raises(DamagedError, match="fails its checksum"):
        READERS[place](spinsweep.open_archive(damaged(glass.path, tmp_path, place)))


def test_a_changed_graph_is_refused(tmp_path):
    (tmp_path / "graph").write_text(tiny.TRIANGLE_AND_TAIL)
    archive = tiny.run(tiny.study(graph={"file": str(tmp_path / "graph"), "format": "rudy"}), tmp_path / "a.h5")
    with pytest.raises(DamagedError, match="/graph/weight fails"):
        spinsweep.open_archive(damaged(archive.path, tmp_path, "graph/weight")).couplings()


@pytest.mark.parametrize("text", [b"sweep_seconds", b'"temperatures": [2', b'"warmup": 2', b"spinsweep archiv"])
def test_a_changed_byte_of_text_is_refused(glass, tmp_path, text):
    whole = bytearray(glass.path.read_bytes())
    whole[whole.index(text) + len(text) - 1] ^= 1
    (tmp_path / "a.h5").write_bytes(whole)
    with pytest.raises(spinsweep.ArchiveError):
        spinsweep.open_archive(tmp_path / "a.h5")


def test_a_dataset_that_cannot_be_opened_does_not_pass_for_one_that_was_not_measured(glass, tmp_path):
    whole = bytearray(glass.path.read_bytes())
    with h5py.File(glass.path) as file:
        whole[h5py.h5o.get_info(file["points/0/measurements/overlap_histogram"].id).addr + 20] ^= 1
    (tmp_path / "a.h5").write_bytes(whole)
    with pytest.raises(DamagedError):
        spinsweep.open_archive(tmp_path / "a.h5").point_data()


@pytest.mark.slow
def test_no_changed_byte_changes_a_result(glass, tmp_path):
    def everything(path):
        archive = spinsweep.open_archive(path)
        parts = [archive.provenance, archive.resolved, archive.points, *(read(archive) for read in READERS.values())]
        return [pickle.dumps(part.to_dict() if hasattr(part, "to_dict") else part) for part in parts]

    whole, expected = glass.path.read_bytes(), everything(glass.path)
    for place in range(0, len(whole), 397):
        (tmp_path / "a.h5").write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with suppress(spinsweep.ArchiveError):
            assert everything(tmp_path / "a.h5") == expected, place


def test_opening_reads_no_more_than_the_summary(glass, tmp_path):
    assert spinsweep.open_archive(damaged(glass.path, tmp_path, "points/0/jobs/0/state")).rows == glass.rows


@pytest.mark.parametrize(
    ("command", "place"),
    [
        *((command, "summary/energy") for command in ("show", "show --json", "show --csv", "report", "reproduce")),
        ("report", "points/0/fourier/structure_factor"),
    ],
)
@pytest.mark.parametrize("is_released", [False, True])
def test_no_command_prints_damaged_numbers(glass, tmp_path, capsys, command, place, is_released):
    path = damaged(RELEASED if is_released else glass.path, tmp_path, place)
    with pytest.raises(SystemExit) as end:
        main([*command.split(), str(path)])
    out, err = capsys.readouterr()
    assert end.value.code != 0 and out == "" and "is damaged" in err
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_without_checksums_is_verified_once_and_again_when_it_changes(tmp_path, monkeypatch):
    digests, digest = [], hdf.content_digest
    monkeypatch.setattr(hdf, "content_digest", lambda file: digests.append(file) or digest(file))
    archive = spinsweep.open_archive(shutil.copy(RELEASED, tmp_path / "damaged.h5"))
    archive.states(3)
    assert len(digests) == 1
    damaged(RELEASED, tmp_path, "points/0/jobs/0/state")
    with pytest.raises(DamagedError, match="digest"):
        archive.states(3)
