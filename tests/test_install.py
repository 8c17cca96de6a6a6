"""Installed copies, away from the checkout, with each kind of adapter."""

import json
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from processes import Host

import spinsweep

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PACKAGES = ("src/spinsweep", "data", "flows", "shaders", "tasks")
NO_VULKAN = {"VK_ICD_FILENAMES": "missing.json", "VK_DRIVER_FILES": "missing.json"}
DRIVERS = {
    "Vulkan": {},
    "OpenGL": NO_VULKAN,
    "numpy": NO_VULKAN | {"__EGL_VENDOR_LIBRARY_FILENAMES": "missing.json"},
}


def call(*command, folder=None):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def tracked(*folders):
    names = call("git", "ls-files", "-z", *folders, folder=ROOT).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def install(requirement, folder):
    """A new environment with spinsweep alone. It borrows this one's libraries, but not its editable install."""
    venv.create(folder, symlinks=True)
    paths = sysconfig.get_paths("venv", {"base": str(folder)})
    python = Path(paths["scripts"], "python")
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    found = call(python, "-c", "import spinsweep.shaders as shaders; print(shaders.__file__)", folder=folder)
    assert Path(found.strip()).is_relative_to(folder)
    return python.with_name("spinsweep")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """From a copy, since leftovers of earlier builds would hide a file that the configuration misses."""
    source = tmp_path_factory.mktemp("source")
    for name in tracked():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", ".", folder=source)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, tmp_path_factory):
    requirement = request.getfixturevalue("built") if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    return install(requirement, tmp_path_factory.mktemp("environment"))


@pytest.fixture(scope="module")
def state_digest(tmp_path_factory):
    return spinsweep.run("quickstart", tmp_path_factory.mktemp("checkout"), direct=True).state_digest


def test_the_wheel_holds_every_source_file_and_no_other(built):
    expected = {f"spinsweep{name.removeprefix('src/spinsweep')}" for name in tracked(PACKAGES[0])}
    expected |= {f"spinsweep/{name}" for name in tracked(*PACKAGES[1:])}
    with zipfile.ZipFile(built) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("backend", DRIVERS)
def test_quickstart_gives_the_same_spins_from_an_empty_folder(command, backend, state_digest, tmp_path, request):
    if backend != "numpy":
        request.getfixturevalue("context")
    with Host(tmp_path) as host:
        for name in ("PYTHONPATH", "SPINSWEEP_DEVICE", "WGPU_BACKEND_TYPE"):
            host.env.pop(name, None)
        host.start_command([command, "run", "quickstart", "--direct"], **DRIVERS[backend]).finish()
        (archive,) = host.results.glob("*.h5")
        shown = json.loads(host.start_command([command, "show", archive, "--json"]).finish().out)
    assert shown["provenance"]["backend"] == backend
    assert shown["state_digest"] == state_digest
