"""Writes the files of the current format, which every later release must still take.

Run it once for a release with a new format or kernel version, and commit what it makes:

    PYTHONPATH=tests python -m stored.make tests/stored/NEW-FOLDER
"""

import json
import pickle
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

from stored import pins
from stored.cases import CASES, limits, study_of

import spinsweep
from spinsweep.archive.checkpoint import write_checkpoint
from spinsweep.running.executor import sweep_for
from spinsweep.study.plan import make_plan


def write_case(name):
    """An archive, and its last job's checkpoint: in the warm-up if that anneals, and else among the measurements."""
    study = study_of(name, Path())
    spinsweep.run(study, f"{name}.h5", "numpy", direct=True)
    job, checkpoint = make_plan(study).jobs[-1], None
    sampling = job.point.sampling
    while not checkpoint or checkpoint.sweeps_done < (17 if sampling.anneal_from else sampling.warmup + 15):
        checkpoint = sweep_for(job, checkpoint, "numpy", seconds=0)
    assert not checkpoint.done
    write_checkpoint(Path(f"{name}.checkpoint.h5"), job, checkpoint)


def make(folder):
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in CASES:
            with limits(name):
                write_case(name)
        ring = spinsweep.IsingModel.from_edges(3, [(0, 1, 1.0), (1, 2, -2.0)], [0.5, 0, 0])
        studies = [spinsweep.Study(**pins.PLANNED["custom"]), spinsweep.open_archive("graph.h5").study]
        Path("objects.pickle").write_bytes(pickle.dumps([ring, *studies]))
        with tarfile.open(folder / "cases.tar.xz", "x:xz") as bundle:  # the files are mostly zeros
            for path in sorted([*Path().glob("*.h5"), Path("objects.pickle")]):
                bundle.add(path)
        values = {"draws": pins.draws(), "identities": pins.all_identities(Path())}
    (folder / "pins.json").write_text(json.dumps(values, indent=1) + "\n")


if __name__ == "__main__":
    make(Path(sys.argv[1]).absolute())
