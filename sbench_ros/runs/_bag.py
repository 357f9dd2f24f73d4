"""Standard rosbag2 folders, written and read without ROS."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

import yaml
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from mcap.writer import CompressionType, Writer

_STORAGE = "bag_0.mcap"
_METADATA = "metadata.yaml"


@dataclass(frozen=True)
class Topic:
    """All that a reader needs to decode a topic without having its package."""

    name: str
    type_name: str
    """As in `std_msgs/msg/Header`."""
    definition: str
    """The ros2msg text of the type, followed by that of every type it uses."""
    type_hash: str
    """RIHS01."""
    latched: bool = False


class BagWriter:
    """Writes one bag. Not thread-safe.

    Each message reaches the operating system before `write` returns, so `read_bag` recovers all of
    them if the process is killed. Other tools need the index and metadata that `close` adds.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._file = (folder / _STORAGE).open("xb")
        self._mcap = Writer(self._file, compression=CompressionType.NONE, use_chunking=False)
        self._mcap.start(profile="ros2")
        self._file.flush()
        self._schemas: dict[str, int] = {}
        self._channels: dict[Topic, int] = {}
        self._counts: Counter[Topic] = Counter()
        self._span: tuple[int, int] | None = None

    def write(self, topic: Topic, time_ns: int, data: bytes) -> None:
        """Append one CDR-encoded message. Times may repeat, and need not be in order.

        Take `data` from a raw subscription. rclpy's `serialize_message` can leave stray bytes after
        a message that has an empty `float64[]`, such as a JointState, and strict readers refuse it.
        """
        # Checked here because a record that fails half-way would corrupt the ones after it.
        if not 0 <= time_ns < 2**63:
            raise ValueError(f"{topic.name}: {time_ns} ns is not a time that a bag can hold")
        channel = self._channels.get(topic) or self._register(topic)
        self._mcap.add_message(channel, log_time=time_ns, publish_time=time_ns, data=data)
        self._file.flush()
        self._counts[topic] += 1
        first, last = self._span or (time_ns, time_ns)
        self._span = min(first, time_ns), max(last, time_ns)

    def close(self) -> None:
        """Finish the bag. Closing it again does nothing."""
        if self._file.closed:
            return
        with self._file:
            self._mcap.finish()  # type: ignore[no-untyped-call]
        text = _yaml({"rosbag2_bagfile_information": self._metadata()})
        (self._folder / _METADATA).write_text(text, encoding="utf-8")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _register(self, topic: Topic) -> int:
        if topic.type_name not in self._schemas:
            self._schemas[topic.type_name] = self._mcap.register_schema(
                topic.type_name, "ros2msg", topic.definition.encode()
            )
        details = {
            "offered_qos_profiles": _yaml([_qos(topic)]),
            "topic_type_hash": topic.type_hash,
        }
        schema = self._schemas[topic.type_name]
        self._channels[topic] = self._mcap.register_channel(topic.name, "cdr", schema, details)
        return self._channels[topic]

    def _metadata(self) -> dict[str, Any]:
        """Version 9 of the format, as in Jazzy."""
        first, last = self._span or (0, 0)

        def extent() -> dict[str, Any]:
            return {
                "duration": {"nanoseconds": last - first},
                "starting_time": {"nanoseconds_since_epoch": first},
                "message_count": self._counts.total(),
            }

        return {
            "version": 9,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": [
                {"topic_metadata": _topic_metadata(topic), "message_count": count}
                for topic, count in self._counts.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [_STORAGE],
            "files": [{"path": _STORAGE, **extent()}],
            "custom_data": None,
            "ros_distro": os.environ.get("ROS_DISTRO", "kilted"),  # The wheels set no variable.
        }


def _yaml(value: object) -> str:
    """The C emitter where there is one: every unit writes this, and Python's is slow."""
    return yaml.dump(value, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False)


def _topic_metadata(topic: Topic) -> dict[str, Any]:
    return {
        "name": topic.name,
        "type": topic.type_name,
        "serialization_format": "cdr",
        "offered_qos_profiles": [_qos(topic)],
        "type_description_hash": topic.type_hash,
    }


def _qos(topic: Topic) -> dict[str, Any]:
    def forever() -> dict[str, int]:
        # A new dict each time, or the YAML would hold aliases.
        return {"sec": 9223372036, "nsec": 854775807}

    return {
        "history": "keep_last",
        "depth": 10,
        "reliability": "reliable",
        "durability": "transient_local" if topic.latched else "volatile",
        "deadline": forever(),
        "lifespan": forever(),
        "liveliness": "automatic",
        "liveliness_lease_duration": forever(),
        "avoid_ros_namespace_conventions": False,
    }


def read_bag(folder: Path) -> Iterator[tuple[str, str, int, bytes]]:
    """Yield (topic name, type name, time in ns, CDR bytes), in the order written.

    A bag that was never closed yields its whole messages. One that was closed and has been cut
    short since raises EOFError, so that it cannot pass for a shorter recording.
    """
    types: dict[int, str] = {}
    topics: dict[int, tuple[str, str]] = {}
    with (folder / _STORAGE).open("rb") as file:
        try:
            for record in StreamReader(_ExactReads(file)).records:  # type: ignore[arg-type]
                if isinstance(record, Schema):
                    types[record.id] = record.name
                elif isinstance(record, Channel):
                    topics[record.id] = record.topic, types[record.schema_id]
                elif isinstance(record, Message):
                    yield *topics[record.channel_id], record.log_time, record.data
        except EOFError:
            if (folder / _METADATA).exists():
                raise


class _ExactReads:
    """Refuses short reads, which the mcap library would hand on as a whole message."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        if len(data) < size:
            raise EOFError(f"{self._file.name} is cut short")
        return data
