"""`selftest` on other drivers than the default one. `make driver-check` runs the first test, and CI with it."""

import pytest
from drivers import DRIVERS, python_with

from spinsweep.gpu import vulkan

pytestmark = pytest.mark.slow

SELFTEST = "from spinsweep.cli import main; main(['selftest'])"
# Workgroup memory, thresholds in storage buffers, and short counting loops.
AS_A_CARD = "spinsweep.gpu.get_context().is_hardware = True\n"


def assert_passed(result, name):
    assert result.returncode == 0 and result.stdout.count("ok: ") == 9, result.stdout + result.stderr
    assert name in result.stderr


@pytest.mark.parametrize("driver", DRIVERS)
def test_selftest_passes(driver, tmp_path):
    assert_passed(python_with(driver, SELFTEST, tmp_path), DRIVERS[driver][1])


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_paths_that_only_cards_take(driver, tmp_path):
    assert_passed(python_with(driver, AS_A_CARD + SELFTEST, tmp_path), "hardware")


@pytest.mark.parametrize("paths", ["", AS_A_CARD], ids=["software", "card"])
def test_the_validation_layers_find_nothing(paths, tmp_path):
    if vulkan.VALIDATION_LAYER not in vulkan.layer_names():
        pytest.skip("no validation layers (Debian: vulkan-validationlayers)")
    result = python_with("llvmpipe-128", paths + SELFTEST, tmp_path, SPINSWEEP_DEBUG="1")
    assert_passed(result, "llvmpipe")
    assert "VUID" not in result.stdout + result.stderr and "SPINSWEEP_DEBUG" not in result.stderr
