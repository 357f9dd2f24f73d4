"""Bags, written from real rclpy messages and read back by rosbags from their own schemas."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import rclpy
from geometry_msgs.msg import TransformStamped
from mcap.reader import make_reader
from nav2_msgs.action import NavigateToPose
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import serialize_message
from rosbags.highlevel import AnyReader
from rosbags.interfaces import QosDurability, QosReliability
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState
from std_msgs.msg import Empty, String
from tf2_msgs.msg import TFMessage

import sbench_ros.msg
from sbench_ros.action import ExecuteRskill
from sbench_ros.nodes.harness.message_schemas import describe
from sbench_ros.storage.bag import BagWriter, read_bag
from sbench_ros.storage.message_log import logged_messages

OUR_MESSAGES = [value for value in vars(sbench_ros.msg).values() if isinstance(value, type)]
STANDARD_MESSAGES = [CameraInfo, Clock, CompressedImage, Empty, Image, TFMessage]
ACTION_MESSAGES = [
    part
    for action in (ExecuteRskill, NavigateToPose)
    for part in (action.Goal, action.Result, action.Impl.FeedbackMessage)
]
TEXT = describe("/text", String)
FIRST = "a" * 5_000_000  # It fills a chunk.


def text(words):
    return serialize_message(String(data=words))


def read_with_rosbags(folder):
    """Opening also checks each type hash against one that rosbags computes from the schema."""
    with AnyReader([folder]) as reader:
        return [
            (connection, time_ns, reader.deserialize(data, connection.msgtype))
            for connection, time_ns, data in reader.messages()
        ]


@pytest.mark.parametrize(
    "kind", OUR_MESSAGES + STANDARD_MESSAGES + ACTION_MESSAGES, ids=lambda kind: kind.__name__
)
def test_every_type_is_readable_from_the_bag_alone(tmp_path, kind):
    topic = describe("/topic", kind)
    with BagWriter(tmp_path) as bag:
        bag.write(topic, 1, serialize_message(kind()))

    [(connection, _, message)] = read_with_rosbags(tmp_path)
    assert connection.digest == topic.type_hash
    assert all(hasattr(message, field) for field in kind.get_fields_and_field_types())


def test_nested_values_survive(tmp_path):
    transform = TransformStamped(child_frame_id="거실")
    transform.transform.translation.y = 2.5
    feedback = NavigateToPose.Impl.FeedbackMessage()
    feedback.feedback.current_pose.pose.position.x = 1.5
    feedback.feedback.distance_remaining = 0.25
    state = sbench_ros.msg.WorldState(objects=[sbench_ros.msg.ObjectState()] * 3, room="hall")
    with BagWriter(tmp_path) as bag:
        for index, message in enumerate([TFMessage(transforms=[transform]), feedback, state]):
            bag.write(describe(f"/t{index}", type(message)), index, serialize_message(message))

    tf, progress, world = (message for _, _, message in read_with_rosbags(tmp_path))
    assert tf.transforms[0].child_frame_id == "거실"
    assert tf.transforms[0].transform.translation.y == 2.5
    assert progress.feedback.current_pose.pose.position.x == 1.5
    assert progress.feedback.distance_remaining == 0.25
    assert (world.room, len(world.objects)) == ("hall", 3)


def test_bytes_from_a_raw_subscription_are_recorded_as_they_are(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    topic = describe(f"/joints_{os.getpid()}", JointState)
    qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    context = rclpy.Context()
    rclpy.init(context=context)
    try:
        node = rclpy.create_node("recorder", context=context)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        received = rclpy.Future()
        node.create_subscription(JointState, topic.name, received.set_result, qos, raw=True)
        publisher = node.create_publisher(JointState, topic.name, qos)
        publisher.publish(JointState(name=["a"], position=[0.5]))
        executor.spin_until_future_complete(received, timeout_sec=30)
        node.destroy_node()
    finally:
        rclpy.shutdown(context=context)
    with BagWriter(tmp_path) as bag:
        bag.write(topic, 0, received.result())

    [(_, _, joints)] = read_with_rosbags(tmp_path)
    assert (joints.name, list(joints.position), list(joints.effort)) == (["a"], [0.5], [])


def test_the_stand_ins_have_the_upstream_hashes():
    kinds = TFMessage, NavigateToPose.Goal, NavigateToPose.Result, NavigateToPose.Feedback
    assert [describe("/topic", kind).type_hash for kind in kinds] == [
        "RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
        "RIHS01_22a9dffbd6733011220460bd52edbc7843c8fc86282d40bc7ad3ca176a9dec10",
        "RIHS01_ddbff7fc6d1e51d774d5defdb8398a57cb23fa8709355002d676408bb4860b85",
        "RIHS01_9ebc544c7d41bd8c6060b191bf9f5e4ddca6c2f61ee9e04fcb62ed5d67218a33",
    ]


def test_messages_keep_their_order_when_times_repeat(tmp_path):
    other = describe("/other", String)
    written = [(TEXT, 5, "a"), (other, 5, "b"), (TEXT, 5, "c"), (TEXT, 0, "d"), (other, 9, "e")]
    with BagWriter(tmp_path) as bag:
        for topic, time_ns, words in written:
            bag.write(topic, time_ns, text(words))

    assert list(read_bag(tmp_path)) == [
        (topic.name, "std_msgs/msg/String", time_ns, text(words))
        for topic, time_ns, words in written
    ]
    with AnyReader([tmp_path]) as reader:
        assert (reader.start_time, reader.end_time) == (0, 10)  # Its end is exclusive.
        assert {c.topic: c.msgcount for c in reader.connections} == {"/text": 3, "/other": 2}


def test_only_latched_topics_are_transient_local(tmp_path):
    with BagWriter(tmp_path) as bag:
        bag.write(TEXT, 0, text("a"))
        bag.write(describe("/latched", String, latched=True), 1, text("b"))

    offered = [c.ext.offered_qos_profiles[0] for c, _, _ in read_with_rosbags(tmp_path)]
    assert [(qos.reliability, qos.durability) for qos in offered] == [
        (QosReliability.RELIABLE, QosDurability.VOLATILE),
        (QosReliability.RELIABLE, QosDurability.TRANSIENT_LOCAL),
    ]


def test_a_bag_can_be_renamed(tmp_path):
    with BagWriter(tmp_path / "partial/bag") as bag:
        bag.write(TEXT, 0, text("a"))
    moved = (tmp_path / "partial/bag").rename(tmp_path / "done")

    assert [message.data for _, _, message in read_with_rosbags(moved)] == ["a"]


def test_an_empty_bag_is_valid_and_closes_twice(tmp_path):
    with BagWriter(tmp_path) as bag:
        bag.close()

    assert list(read_bag(tmp_path)) == read_with_rosbags(tmp_path) == []


def test_an_existing_bag_is_not_overwritten(tmp_path):
    BagWriter(tmp_path).close()
    with pytest.raises(FileExistsError):
        BagWriter(tmp_path)


def test_a_negative_time_is_refused_and_spoils_nothing(tmp_path):
    with BagWriter(tmp_path) as bag:
        with pytest.raises(ValueError, match="-1 ns"):
            bag.write(TEXT, -1, text("a"))
        bag.write(TEXT, 1, text("b"))

    assert [message.data for _, _, message in read_with_rosbags(tmp_path)] == ["b"]


def test_chunks_are_compressed_and_indexed(tmp_path):
    with BagWriter(tmp_path) as bag:
        for index in range(10):
            bag.write(TEXT, index, text("a" * 1_000_000))

    with (tmp_path / "bag_0.mcap").open("rb") as file:
        chunks = make_reader(file).get_summary().chunk_indexes
    assert [(c.compression, len(c.message_index_offsets)) for c in chunks] == [("zstd", 1)] * 2
    assert (tmp_path / "bag_0.mcap").stat().st_size < 10_000


def test_a_killed_logger_loses_no_message(tmp_path):
    program = """
import pathlib, signal, sys
from sbench_ros.storage.message_log import MessageLog
logs = [MessageLog(pathlib.Path(sys.argv[1]), node) for node in ("a", "b")]
for index in range(50):
    logs[index % 3 > 0].write("/t", bytes([index]), sent_ns=1 + index)
signal.raise_signal(signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == -signal.SIGKILL
    with (tmp_path / "messages/a").open("ab") as log:
        log.write(b"\x93\x01")  # Half a message.
    assert [data for *_, data in logged_messages(tmp_path)] == [bytes([n]) for n in range(50)]


def cut_inside_second_message(folder: Path):
    with BagWriter(folder) as bag:
        bag.write(TEXT, 0, text(FIRST))
        bag.write(TEXT, 1, text("second"))
    storage = folder / "bag_0.mcap"
    with storage.open("rb") as file:
        second = make_reader(file).get_summary().chunk_indexes[1]
    storage.write_bytes(storage.read_bytes()[: second.chunk_start_offset + second.chunk_length - 3])


def test_half_a_message_is_dropped_from_an_unfinished_bag(tmp_path):
    cut_inside_second_message(tmp_path)
    (tmp_path / "metadata.yaml").unlink()

    assert [data for *_, data in read_bag(tmp_path)] == [text(FIRST)]


def test_a_finished_bag_that_was_cut_short_is_an_error(tmp_path):
    cut_inside_second_message(tmp_path)

    with pytest.raises(EOFError, match="cut short"):
        list(read_bag(tmp_path))
