"""A memory arrives whole, and a large one does not cross DDS."""

import random

import pytest

from sbench_ros.core.dialogue import MemoryFile
from sbench_ros.nodes.common.memory_transfer import memory_from_msgs, memory_to_msgs


@pytest.mark.parametrize("count", [0, 1, 8, 9, 20])
def test_a_memory_arrives_whole_and_leaves_no_file(tmp_path, count):
    files = [MemoryFile(f"{n}.bin", random.Random(n).randbytes(1 << 20)) for n in range(count)]
    messages = memory_to_msgs(iter(files), tmp_path)
    assert sum(len(message.data) for message in messages) <= 8 << 20
    assert list(memory_from_msgs(messages)) == files
    assert not any(tmp_path.iterdir())
