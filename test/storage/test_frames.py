"""Frames are stored once, and messages and memories come back as they were."""

import random
import tempfile
from array import array
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CompressedImage

from sbench_ros.core.dialogue import MemoryFile
from sbench_ros.msg import ModelCall
from sbench_ros.storage.frames import FrameStore, MissingFrameError, digest_of
from sbench_ros.storage.memory_files import CHANGES, keep_only_changes
from sbench_ros.storage.unit_folder import UnitFolder

JPEGS = st.binary(max_size=200).map(lambda body: b"\xff\xd8\xff" + body + b"\xff\xd9")
MEMORIES = st.dictionaries(st.sampled_from(["a.txt", "b.jpg", "메모", ".x"]), st.binary() | JPEGS)


def call_with(pictures, words=""):
    frames = [CompressedImage(data=array("B", picture)) for picture in pictures]
    return serialize_message(ModelCall(frames=frames, reply_json=words, problem=words, seconds=2.5))


@settings(max_examples=200)
@given(
    st.lists(JPEGS | st.binary().map(lambda data: b"x" + data), max_size=4), st.text("ÿØ sha256:0a")
)
def test_a_stripped_message_decodes_and_is_restored_byte_for_byte(pictures, words):
    message = call_with(pictures, words)
    with tempfile.TemporaryDirectory() as folder:
        stripped = FrameStore(Path(folder)).strip(message)
        decoded = deserialize_message(stripped, ModelCall)
        assert (decoded.problem, decoded.seconds) == (words, 2.5)
        assert not any(bytes(frame.data).startswith(b"\xff\xd8\xff") for frame in decoded.frames)
        assert FrameStore(Path(folder, "unit/bag")).restore(stripped) == message


def test_a_damaged_frame_is_named_and_the_next_unit_that_has_it_mends_it(tmp_path):
    jpeg, run = b"\xff\xd8\xff frame \xff\xd9", FrameStore(tmp_path)
    stripped = run.strip(call_with([jpeg]))
    run.path_of(digest_of(jpeg)).write_bytes(jpeg[:-1])
    with pytest.raises(MissingFrameError, match=digest_of(jpeg)):
        FrameStore(tmp_path).restore(stripped)
    (unit := tmp_path / "unit").mkdir()
    FrameStore(unit).write(jpeg)
    assert run.take_from(unit) == [digest_of(jpeg)]
    assert jpeg in FrameStore(unit).restore(stripped)


def stored(run, before, after):
    context, query = UnitFolder(run / "context"), UnitFolder(run / "queries/q")
    for unit, files, base in ((context, before, None), (query, after, context.path)):
        unit.path.mkdir(parents=True)
        unit.write_memory([MemoryFile(*file) for file in files.items()], base)
        FrameStore(run).take_from(unit.path)
    keep_only_changes(query.path, context.path)
    return query


@settings(max_examples=100)
@given(MEMORIES, MEMORIES)
def test_a_querys_memory_comes_back_from_its_changes(before, after):
    with tempfile.TemporaryDirectory() as folder:
        query = stored(Path(folder), before, after)
        assert {file.name: file.data for file in query.read_memory()} == after
        assert [path.name for path in query.path.iterdir()] == [CHANGES]


def test_a_small_change_of_a_large_memory_is_small_and_needs_its_context(tmp_path):
    large = random.Random(0).randbytes(6_000_000)
    changed = large[:1000] + b"new" + large[1000:] + b"more"
    query = stored(tmp_path, {"index": large}, {"index": changed})
    assert (query.path / CHANGES).stat().st_size < 10_000
    (tmp_path / "context/memory/index").write_bytes(large[::-1])
    with pytest.raises(OSError, match="its context has changed"):
        query.read_memory()
