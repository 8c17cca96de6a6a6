import numpy as np
import pytest

from spinsweep import gpu
from spinsweep.gpu.templates import render


@pytest.fixture(scope="session", params=["features", "baseline"])
def either(request, context):
    """The context with its optional features on, then off."""
    return gpu.get_context(context, baseline=request.param == "baseline")


@pytest.fixture
def evaluate(either):
    """Run WGSL statements that set `result` from `a` and `b` (all vec4u) for each row of the inputs."""

    def run(include, statements, a, b):
        source = f"""{render(include, {"features": either.features})}
            var<storage, read> first: array<vec4u>;
            var<storage, read> second: array<vec4u>;
            var<storage, read_write> results: array<vec4u>;
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
                let a = first[id.x]; let b = second[id.x]; var result: vec4u;
                {statements}
                results[id.x] = result;
            }}"""
        first, second = (either.upload(np.asarray(words, np.uint32)) for words in (a, b))
        results, stream = either.buffer(16 * len(a)), either.stream()
        stream.dispatch(gpu.Kernel(either, include, source).bind(first=first, second=second, results=results), len(a))
        stream.submit()
        return results.read(np.uint32).reshape(-1, 4)

    return run
