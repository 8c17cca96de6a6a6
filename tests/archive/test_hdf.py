import errno
import io
import os
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from spinsweep.archive.hdf import DamagedError, creating, get_json, opening, put_json
from spinsweep.archive.streams import ShieldedWriter
from spinsweep.archive.variables import get_variables, put_variables
from spinsweep.errors import ArchiveError, SpinsweepError

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=6)
KINDS = st.sampled_from(["?", "i1", "u1", "i4", "u4", "i8", "f4", "f8", "c16"])


@st.composite
def variable_sets(draw):
    lengths = {name: draw(st.integers(0, 3)) for name in "xyz"}
    variables = {"x": (("x",), np.array(draw(st.lists(TEXT, min_size=lengths["x"], max_size=lengths["x"])), str))}
    for name in draw(st.sets(st.sampled_from(["a", "b", "model.field"]))):
        dimensions = tuple(draw(st.lists(st.sampled_from("xyz"), unique=True)))
        variables[name] = dimensions, draw(arrays.arrays(draw(KINDS), [lengths[axis] for axis in dimensions]))
    return variables


def write(path, values=None):
    with creating(path, "archive") as file:
        put_json(file, "study", {"seed": 1})
        variables = {"t": (("t",), [1.0, 2.0]), "name": (("t",), ["a", "é"]), "scalar": ((), 3)}
        variables["table"] = (("t", "u"), np.ones((2, 2)) if values is None else values)
        put_variables(group := file.create_group("group"), variables)
        group.variables["table"].attrs["unit"] = 1.5
    return path


def verify(path):
    with opening(path, "archive", verify=True) as file:
        return get_variables(file["group"])


@settings(max_examples=25)
@given(variable_sets(), st.dictionaries(st.text(), st.text() | st.integers() | st.floats(-1, 1), max_size=3))
def test_any_variables_come_back_here_and_in_xarray(tmp_path_factory, variables, attribute):
    path = tmp_path_factory.mktemp("round") / "a.h5"
    with creating(path, "archive") as file:
        put_variables(file.create_group("group"), variables)
        put_json(file, "attribute", attribute)
    with opening(path, "archive", verify=True) as file:
        assert get_json(file, "attribute") == attribute
        read = get_variables(file["group"])
    assert read.keys() == variables.keys()
    with xarray.open_datatree(path, engine="h5netcdf") as tree:
        for name, (dimensions, values) in variables.items():
            assert read[name][0] == tree["group"][name].dims == dimensions
            assert read[name][1].dtype.kind == values.dtype.kind
            np.testing.assert_array_equal(read[name][1], values)
            np.testing.assert_array_equal(tree["group"][name].values, values)


def rename_dimension(file):
    file["group/table"].dims[1].detach_scale(file["group/u"])
    file["group/table"].dims[1].attach_scale(file["group/t"])


def retype(file):
    del file["group/scalar"]
    file["group/scalar"] = np.uint64(3)


CHANGES = {
    "value": lambda file: file["group/table"].__setitem__((1, 1), np.nextafter(1, 2)),
    "scalar": lambda file: file["group/scalar"].__setitem__((), 4),
    "text": lambda file: file["group/name"].__setitem__(0, "b"),
    "coordinate": lambda file: file["group/t"].__setitem__(0, 0.5),
    "bare dimension": lambda file: file["group/u"].__setitem__(0, 0.5),
    "type": retype,
    "dimension": rename_dimension,
    "root attribute": lambda file: file.attrs.__setitem__("study", '{"seed": 2}'),
    "inner attribute": lambda file: file["group/table"].attrs.__setitem__("unit", 2.5),
    "new attribute": lambda file: file["group"].attrs.__setitem__("digest", ""),
    "lost attribute": lambda file: file["group/table"].attrs.__delitem__("unit"),
    "new group": lambda file: file.create_group("other"),
    "lost dataset": lambda file: file.__delitem__("group/scalar"),
    "renamed dataset": lambda file: file.move("group/scalar", "group/scalars"),
    "link": lambda file: file.__setitem__("loop", h5py.SoftLink("/")),
    "digest": lambda file: file.attrs.__setitem__("digest", "0" * 64),
    "lost digest": lambda file: file.attrs.__delitem__("digest"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_digest_catches_any_change(tmp_path, change):
    path = write(tmp_path / "a.h5")
    verify(path)
    with h5py.File(path, "r+") as file:
        CHANGES[change](file)
    with pytest.raises(DamagedError, match="damaged"):
        verify(path)


def test_a_file_cut_anywhere_says_so(tmp_path):
    whole = write(tmp_path / "a.h5").read_bytes()
    for length in [*range(1, 100, 7), *range(100, len(whole), 211), len(whole) - 1]:
        (tmp_path / "cut.h5").write_bytes(whole[:length])
        with pytest.raises(DamagedError, match="cut short"):
            verify(tmp_path / "cut.h5")


def test_a_changed_byte_is_caught_or_is_padding(tmp_path):
    """Every size in the heap of text is tried, since damage there can hang HDF5."""
    whole = write(tmp_path / "a.h5").read_bytes()
    heap, expected = whole.index(b"GCOL"), repr(verify(tmp_path / "a.h5"))
    for place in [*range(heap + 8, heap + 600, 8), *range(8, len(whole), 151)]:
        (tmp_path / "b.h5").write_bytes(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
        with suppress(ArchiveError):
            assert repr(verify(tmp_path / "b.h5")) == expected


def test_files_that_are_not_archives_are_named_as_such(tmp_path):
    (tmp_path / "text").write_text("lattice: {kind: square}")
    h5py.File(tmp_path / "foreign", "w").close()
    with creating(tmp_path / "checkpoint", "checkpoint"):
        pass
    with h5py.File(write(tmp_path / "newer"), "r+") as file:
        file.attrs["format_version"] = 2
    expected = {
        "text": "not an HDF5 file",
        "foreign": "some other program",
        "checkpoint": "it is a spinsweep checkpoint",
        "newer": "format version 2.*Upgrade",
        "absent": "No such file",
        ".": "not a file",
    }
    for name, message in expected.items():
        with pytest.raises(ArchiveError, match=message):
            verify(tmp_path / name)


@pytest.mark.parametrize("room", [0, 100, 3000, 20_000, 100_000])
@pytest.mark.parametrize("distinct", [4, 2**32], ids=["deflated", "plain"])
def test_a_full_disk_is_a_clean_error_that_keeps_the_old_file(tmp_path, monkeypatch, room, distinct):
    class Filling(io.FileIO):
        def write(self, data):
            if self.tell() + len(data) > room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return super().write(data)

    path = write(tmp_path / "a.h5")
    before = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", lambda self, mode: io.BufferedRandom(Filling(self, "w+")))
        with pytest.raises(SpinsweepError, match=r"no room to write .*a\.h5: No space left"):
            write(path, np.random.default_rng(0).integers(distinct, size=(2, 600_000), dtype=np.uint32))
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before


@pytest.mark.parametrize(("failure", "expected"), [(None, b"ab\0\0"), (OSError(), b"\0\0\0\0")])
def test_hdf5_reads_zeros_where_nothing_was_written(failure, expected):
    shield, buffer = ShieldedWriter(io.BytesIO(b"ab")), bytearray(b"junk")
    shield.failure = failure
    shield.readinto(buffer)
    assert buffer == expected


def test_readers_and_a_writer_do_not_disturb_each_other(tmp_path):
    path = write(tmp_path / "a.h5")
    with h5py.File(path) as held, opening(path, "archive") as ours:
        write(path, np.zeros((2, 2)))
        assert held["group/table"][0, 0] == ours["group/table"][0, 0] == 1
        assert verify(path)["table"][1][0, 0] == 0
