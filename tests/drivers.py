"""The drivers that a machine without a GPU can have, as the environment that selects each."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SWIFTSHADER = str(
    Path(shutil.which("chromium") or "/usr/bin/chromium").parents[1] / "lib/chromium/vk_swiftshader_icd.json"
)
LLVMPIPE = str(next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), "missing.json"))
OPENGL = {"WGPU_BACKEND_TYPE": "OpenGL", "LIBGL_ALWAYS_SOFTWARE": "1"}


def vulkan(icd, **more):
    return {"WGPU_BACKEND_TYPE": "Vulkan", "VK_ICD_FILENAMES": icd, "VK_DRIVER_FILES": icd, **more}


# Each with a part of what `spinsweep selftest` calls it.
DRIVERS = {
    "OpenGL": (OPENGL, "(OpenGL, software)"),
    "SwiftShader": (vulkan(SWIFTSHADER), "SwiftShader"),
    "llvmpipe-128": (vulkan(LLVMPIPE, LP_NATIVE_VECTOR_WIDTH="128"), "128 bits"),
    "llvmpipe-512": (vulkan(LLVMPIPE, LP_NATIVE_VECTOR_WIDTH="512"), "512 bits"),
}


def python_with(driver, code, folder, **variables):
    """Runs code in a new process that has only this driver. Without the driver a test skips, or fails in CI."""
    environment = os.environ | DRIVERS[driver][0] | {"SPINSWEEP_CACHE_DIR": str(folder), **variables}
    check = "import spinsweep.gpu\nif not spinsweep.gpu.is_available(): raise SystemExit(77)\n"
    result = subprocess.run(
        [sys.executable, "-c", check + code], env=environment, cwd=folder, capture_output=True, text=True
    )
    if result.returncode == 77:
        (pytest.fail if os.environ.get("SPINSWEEP_REQUIRE_GPU") else pytest.skip)(
            f"{driver} is not installed: see .ci/run"
        )
    return result
