import json
from pathlib import Path

import pytest
import tiny
from processes import Host

SCRIPT = """
import gc, json, multiprocessing, sys
import numpy as np, spinsweep, tiny
from spinsweep import gpu
from spinsweep.gpu import lock

MODEL = spinsweep.IsingModel.from_edges(3, [(0, 1, 1.0), (1, 2, 1.0)])
kept = {}
USES = {
    "run": lambda: spinsweep.run(tiny.study(), "child.h5", direct=True, overwrite=True),
    "flow": lambda: spinsweep.run(tiny.study(), "flow.h5"),
    "Sampler": lambda: spinsweep.Sampler(MODEL, [1.0]).sweep(),
    "reduce": lambda: gpu.reduce(np.ones(4, np.int32), "sum"),
    "the parent's context": lambda: gpu.fftn(np.ones(4, np.float32), device=kept["context"]),
    "the parent's sampler": lambda: kept["sampler"].sweep(),
    "the lock": lambda: lock.own_adapter([kept["context"].adapter]).__enter__(),
    "numpy": lambda: spinsweep.run(tiny.study(), "numpy.h5", "numpy", direct=True),
    "numpy's Sampler": lambda: spinsweep.Sampler(MODEL, [1.0], device="numpy").sweep(),
    "letting go": lambda: (kept.clear(), gc.collect()),
}

def attempt(name):
    try:
        USES[name]()
    except spinsweep.DeviceError as error:
        return str(error)
    return "works"

def in_child(method, *names):
    with multiprocessing.get_context(method).Pool(1) as pool:
        return dict(zip(names, pool.map_async(attempt, names).get(100)))

if __name__ == "__main__":
    before = in_child("fork", "Sampler")
    kept["sampler"] = spinsweep.Sampler(MODEL, [1.0])
    kept["sampler"].sweep()
    kept["context"] = gpu.get_context() if gpu.is_available() else None
    after = in_child("fork", *(sys.argv[1:] or USES))
    kept["sampler"].sweep()
    print(json.dumps([before, after, in_child("spawn", "reduce") if kept["context"] else None]))
"""


@pytest.fixture
def outcomes(tmp_path):
    with Host(tmp_path) as host:
        host.env["PYTHONPATH"] = str(Path(tiny.__file__).parent)
        host.env.pop("SPINSWEEP_DEVICE", None)
        script = host.write("script.py", SCRIPT)
        yield lambda *names, **env: json.loads(host.start_python(script, *names, **env).finish().out)


def test_a_child_forked_after_the_gpu_was_used_is_told_to_spawn_and_may_use_numpy(outcomes, tmp_path, context):
    before, after, spawned = outcomes()
    assert (before, spawned) == ({"Sampler": "works"}, {"reduce": "works"})
    for name, outcome in after.items():
        assert ("works" if name.startswith(("numpy", "letting")) else '"spawn"') in outcome, name
    assert not (tmp_path / "locks").exists()


def test_without_an_adapter_a_forked_child_runs_on_numpy_as_its_parent_did(outcomes):
    missing = ("VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES")
    assert outcomes("run", **dict.fromkeys(missing, "missing.json"))[1] == {"run": "works"}
