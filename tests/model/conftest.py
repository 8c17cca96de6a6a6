import pytest

from spinsweep.model.formats import read_graph


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("graphs") / "problem"

    def read(content, **keys):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path, **keys)

    return read
