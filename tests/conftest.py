import os
import signal
import tempfile

import pytest
from hypothesis import HealthCheck, settings

# Each pytest-xdist worker has its own locks, or they would wait for each other.
os.environ["SPINSWEEP_LOCK_DIR"] = tempfile.mkdtemp(prefix="spinsweep-locks-")
# With nothing remembered, every new shader in the tests is also verified, which would show any false alarm.
os.environ["SPINSWEEP_CACHE_DIR"] = tempfile.mkdtemp(prefix="spinsweep-cache-")
os.environ.setdefault("DO_NOT_TRACK", "1")

# A shell's background job ignores SIGINT, and so would every process that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def context():
    """The default adapter's context. Without one a test skips, or fails under SPINSWEEP_REQUIRE_GPU."""
    from spinsweep import gpu

    if not gpu.is_available():
        if os.environ.get("SPINSWEEP_REQUIRE_GPU"):
            pytest.fail("no adapter, and SPINSWEEP_REQUIRE_GPU forbids skipping shader tests")
        pytest.skip("NO ADAPTER, SO SHADERS ARE NOT TESTED: install a Vulkan driver (Debian: mesa-vulkan-drivers)")
    return gpu.get_context()


@pytest.fixture(params=["device", "numpy"])
def engine(request):
    """A context, or None for the NumPy engine."""
    return request.getfixturevalue("context") if request.param == "device" else None


@pytest.fixture
def device(engine):
    """The same, as a user names it."""
    return engine.adapter.index if engine else "numpy"
