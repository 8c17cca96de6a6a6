import gzip

import h5py
import numpy as np
import pytest
import tiny

from spinsweep.archive.compression import storage
from spinsweep.archive.grid import to_grid
from spinsweep.archive.hdf import creating
from spinsweep.archive.points import StoredPoint
from spinsweep.archive.size import archive_bytes
from spinsweep.archive.variables import put_variables
from spinsweep.study.plan import make_plan

ORDINARY = {"lattice": {"kind": "square", "sizes": [8]}, "temperatures": {"start": 1, "stop": 3, "count": 8}}
STUDIES = {
    "ordinary": ORDINARY,
    "scanned": ORDINARY | {"temperatures": "auto", "scan": {"model.field": [0.1, 0.3]}},
    "disordered": ORDINARY | {"disorder": {"bonds": "bimodal", "samples": 8}},
    "vector": ORDINARY | {"model": {"kind": "xy"}},
}


@pytest.mark.parametrize("name", STUDIES)
def test_an_archive_is_within_twice_its_gzipped_size_and_near_its_estimate(tmp_path, name):
    study = tiny.study({"sweeps": 200}, **STUDIES[name])
    whole = tiny.run(study, tmp_path / "a.h5").path.read_bytes()
    assert len(whole) < 2 * len(gzip.compress(whole, 6))
    assert 0.5 < archive_bytes(make_plan(study)) / len(whole) < 2


def test_random_spins_are_stored_as_they_are_and_ordered_ones_deflated():
    spins = np.random.default_rng(0).integers(256, size=(64, 1 << 17), dtype=np.uint8)
    assert storage(spins) is None
    spins[np.arange(64) % 4 > 0] = 0
    assert storage(spins).chunks == (8, 1 << 17)


def test_the_summary_is_linear_in_a_scan_whose_points_have_their_own_temperatures(tmp_path):
    def stored_bytes(count):
        random = np.random.default_rng(0)
        ladders = np.sort(random.random((count, 16)) + 1).tolist()
        points = [
            StoredPoint(index, 8, [8, 8], 64, {"model.field": index}, ladder, ladder, 1, 1, False, [], [""] * 16)
            for index, ladder in enumerate(ladders)
        ]
        values = [{"energy": random.random(16), "converged": np.ones(16)} for _ in points]
        with creating(tmp_path / "a.h5", "archive") as file:
            put_variables(file.create_group("summary"), to_grid(points, values))
        with h5py.File(tmp_path / "a.h5") as file:
            return file["summary/energy"].id.get_storage_size()

    assert stored_bytes(200) < 1.25 * 8 * stored_bytes(25) < 200 * 16 * 24


@pytest.mark.parametrize("sparse", [False, True])
def test_a_large_array_that_threads_deflate_reads_back_with_plain_h5py(tmp_path, sparse):
    array = np.random.default_rng(0).integers(200, size=(3, 431, 701)) * 1.0  # its chunks do not fit its edges
    if sparse:
        array[:, 5:] = np.nan
    with creating(tmp_path / "large.h5", "archive") as file:
        put_variables(file, {"values": (("x", "y", "z"), array)})
    with h5py.File(tmp_path / "large.h5") as file:
        assert file["values"].id.get_storage_size() < array.nbytes / 3
        np.testing.assert_array_equal(file["values"], array)
