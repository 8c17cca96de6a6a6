import os
import tempfile

import pytest
from processes import Host

# Some of these tests import Prefect, which must not read or make the user's own home.
_home = tempfile.TemporaryDirectory(prefix="spinsweep-prefect-")
os.environ["PREFECT_HOME"] = _home.name


@pytest.fixture
def host(tmp_path):
    with Host(tmp_path) as host:
        yield host
