"""Writes an archive and a mid-job checkpoint in the current format, which every later release must still take.

Run it once for a new format version, and commit the folder that it makes: python tests/stored/make.py
"""

import shutil
import sys
import tempfile
from pathlib import Path

import spinsweep
from spinsweep.archive.checkpoint import write_checkpoint
from spinsweep.archive.hdf import FORMAT_VERSION
from spinsweep.study.plan import make_plan
from spinsweep.sweeping import sweep_for

STUDY = {
    "name": "stored",
    "seed": 7,
    "lattice": {"kind": "square", "sizes": [3, 4]},  # one with a stored colouring, and one without
    "temperatures": [2.0, 3.0],
    "sampling": {"warmup": 20, "sweeps": 400, "measure_every": 4, "replicas": 2, "tempering_every": 3},
}
STOP_AFTER = 100  # sweeps; past the warm-up, so that the checkpoint holds measurements


def make(folder):
    folder.mkdir()
    study = spinsweep.Study(**STUDY)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(spinsweep.run(study, scratch, "numpy", direct=True).path, folder / "archive.h5")
    job = make_plan(study).jobs[0]
    checkpoint = None
    while not checkpoint or checkpoint.sweeps_done < STOP_AFTER:
        checkpoint = sweep_for(job, checkpoint, "numpy", seconds=0)
    assert not checkpoint.done
    write_checkpoint(folder / "checkpoint.h5", job, checkpoint)


if __name__ == "__main__":
    make(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name(f"format-{FORMAT_VERSION}"))
