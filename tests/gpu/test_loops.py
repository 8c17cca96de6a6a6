"""llvmpipe's OpenGL and SwiftShader miscompile a loop whose test loads from storage, so no shader may have one."""

import re
from pathlib import Path

import pytest

import spinsweep.shaders

SHADERS = sorted(Path(spinsweep.shaders.__file__).parent.rglob("*.wgsl"))
PURE = {"min", "max", "any", "all", "vec4i", "vec4u"}


def loading_tests(source):
    """Those that index an array, or call a function of ours, which might."""
    source = re.sub(r"//.*|\{\{.*?\}\}|^#.*", "", source, flags=re.MULTILINE)
    tests = re.findall(r"\bfor \([^;]*;([^;]*);", source) + re.findall(r"\b(?:while|break if) ([^{;]*)", source)
    return [test.strip() for test in tests if "[" in test or set(re.findall(r"(\w+)\(", test)) - PURE]


def test_no_shader_has_such_a_loop():
    assert len(SHADERS) > 60
    assert {path.name: found for path in SHADERS if (found := loading_tests(path.read_text("utf-8")))} == {}


@pytest.mark.parametrize("loop", ["for (var k = 0u; k < degree_of(slot); k++) {", "while k < starts[slot + 1u] {"])
def test_one_would_be_found(loop):
    assert loading_tests(loop)
