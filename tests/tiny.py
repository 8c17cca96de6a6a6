"""Studies that run in a moment, and ways to run and to stop them."""

import h5py

import spinsweep
from spinsweep.archive.checksums import CHECKSUM, array_checksum, group_checksum
from spinsweep.archive.digest import content_digest
from spinsweep.running.options import Observer, Options
from spinsweep.running.pipeline import run_steps

TRIANGLE_AND_TAIL = "4 4\n1 2 1\n2 3 1\n1 3 1\n3 4 2\n"  # in rudy's format; its largest cut is 4


def values(sampling=None, **changes):
    geometry = {} if "graph" in changes else {"lattice": {"kind": "square", "sizes": [4]}}
    temperatures = {} if "betas" in changes else {"temperatures": [2.0, 2.5, 3.0]}
    sampling = {"warmup": 20, "sweeps": 100, "measure_every": 2, "replicas": 4, **(sampling or {})}
    return {**geometry, **temperatures, "sampling": sampling, **changes}


def study(sampling=None, **changes):
    return spinsweep.Study(**values(sampling, **changes))


def run(study, output, observer=None, device="numpy", **options):
    return spinsweep.open_archive(run_steps(study, Options(output, device, **options), observer=observer))


def reseal(file):
    """Makes an edited archive pass for one that was written so."""

    def renew(_, item):
        if isinstance(item, h5py.Dataset) and CHECKSUM in item.attrs and item.dtype.kind in "fc":
            item.attrs[CHECKSUM] = array_checksum(item[...])
        elif isinstance(item, h5py.Group):
            item.attrs[CHECKSUM] = group_checksum(item)

    file.visititems(renew)
    renew("/", file)
    file.attrs["digest"] = content_digest(file)


class Listener(Observer):
    """Keeps what it hears, and calls `act` with the number of each progress report."""

    def __init__(self, act=None):
        self.notes, self.warnings, self.shares, self.act = [], [], [], act

    def note(self, text):
        self.notes.append(text)

    def warn(self, text):
        self.warnings.append(text)

    def progress(self, done, total, text):
        self.shares.append(done / total)
        if self.act:
            self.act(len(self.shares))


def assert_same_results(archive, expected):
    assert archive.state_digest == expected.state_digest
    assert archive.rows == expected.rows
    assert archive.critical == expected.critical
