"""Buffers that lie side by side are read in one go, and never give what has since been overwritten."""

import numpy as np
import pytest

from spinsweep.gpu import native

WORDS = 64


@pytest.fixture
def side_by_side(context):
    whole, parts = context.buffer(3 * 4 * WORDS), [context.buffer(4 * WORDS) for _ in range(3)]
    for index, part in enumerate(parts):
        part.move_to(whole, 4 * WORDS * index)
    whole.write(np.arange(3 * WORDS, dtype=np.uint32))
    return whole, parts


def test_one_read_serves_all_parts(side_by_side, monkeypatch):
    reads, real = [], native.read_into
    monkeypatch.setattr(native, "read_into", lambda *arguments: reads.append(real(*arguments)))
    assert [part.read(np.uint32, 2, offset=4).tolist() for part in side_by_side[1]] == [[1, 2], [65, 66], [129, 130]]
    assert len(reads) == 1


@pytest.mark.parametrize("way", ["write", "copy", "clear", "dispatch"])
@pytest.mark.parametrize("changed", ["part", "whole"])
def test_a_change_after_a_neighbours_read_is_seen(context, side_by_side, way, changed):
    whole, parts = side_by_side
    assert parts[0].read(np.uint32)[1] == 1
    target, stream = parts[1] if changed == "part" else whole, context.stream()
    zeros = context.buffer(target.nbytes)
    if way == "write":
        target.write(np.zeros(target.nbytes, np.uint8))
    elif way == "copy":
        stream.copy(zeros, target)
    elif way == "clear":
        stream.clear(target)
    else:
        kernel = context.kernel("gpu/copy_words.wgsl", group_size=WORDS)
        stream.dispatch(kernel.bind(source=zeros, destination=target), 3, (0, target.nbytes // 4))
    stream.submit()
    assert not parts[1].read(np.uint32).any()
    assert parts[2].read(np.uint32)[0] == (2 * WORDS if changed == "part" else 0)
