"""Standard rosbag2 folders, written and read without ROS."""

import os
import struct
import zlib
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from textwrap import indent
from typing import Any, Self

import yaml
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Schema
from mcap.writer import MCAP0_MAGIC, CompressionType, Writer
from zstandard import ZstdDecompressor, ZstdError

from sbench_ros.core import topics
from sbench_ros.core.files import replacing
from sbench_ros.storage.frames import FrameStore, MissingFrameError

STORAGE = "bag_0.mcap"
_METADATA = "metadata.yaml"
_TOPICS = "topics_with_message_count"
_RECORD = struct.Struct("<BQ")  # Opcode and size.
_MESSAGE = struct.Struct("<HIQQ")  # Channel, sequence, log time and publish time.
_DATA = {Opcode.HEADER, Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE, Opcode.METADATA}
_DATA |= {Opcode.MESSAGE_INDEX}
_CHUNK_BYTES = 4 << 20
_EMPTY_STRING = struct.pack("<I4x", 1)  # In CDR, with the padding up to the next field.


@dataclass(frozen=True)
class BagTopic:
    """All that a reader needs to decode a topic without having its package."""

    name: str
    type_name: str
    """Such as `std_msgs/msg/Header`."""
    definition: str
    """The ros2msg text of the type, followed by that of every type it uses."""
    type_hash: str
    """The type's RIHS01 hash."""
    latched: bool = False


class BagWriter:
    """Writes one bag, in indexed chunks that zstd compresses. Not thread-safe."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._file = (folder / STORAGE).open("xb")
        self._mcap = Writer(self._file, _CHUNK_BYTES, CompressionType.ZSTD, enable_data_crcs=True)
        self._mcap.start(profile="ros2")
        self._schemas: dict[str, int] = {}
        self._channels: dict[BagTopic, int] = {}
        self._counts: Counter[BagTopic] = Counter()
        self._span: tuple[int, int] | None = None

    def write(self, topic: BagTopic, time_ns: int, data: bytes) -> None:
        """Append one CDR-encoded message. Times may repeat, and need not be in order."""
        # Checked here because a record that fails half-way would corrupt the ones after it.
        if not 0 <= time_ns < 2**63:
            raise ValueError(f"{topic.name}: {time_ns} ns is not a time that a bag can hold")
        channel = self._channels.get(topic) or self._register(topic)
        self._mcap.add_message(channel, log_time=time_ns, publish_time=time_ns, data=data)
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
        entries = (f"{_entry(topic)}    message_count: {n}\n" for topic, n in self._counts.items())
        if self._counts:
            text = text.replace(f"{_TOPICS}: []\n", f"{_TOPICS}:\n{''.join(entries)}")
        # It marks the bag as closed, so a kill must not leave half of it.
        with replacing(self._folder / _METADATA) as file:
            file.write(text.encode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _register(self, topic: BagTopic) -> int:
        if topic.type_name not in self._schemas:
            self._schemas[topic.type_name] = self._mcap.register_schema(
                topic.type_name, "ros2msg", topic.definition.encode()
            )
        details = {"offered_qos_profiles": _offered_qos(topic), "topic_type_hash": topic.type_hash}
        schema = self._schemas[topic.type_name]
        self._channels[topic] = self._mcap.register_channel(topic.name, "cdr", schema, details)
        return self._channels[topic]

    def _metadata(self) -> dict[str, Any]:
        """Build metadata.yaml in version 9, as in Jazzy. `close` fills in the topics."""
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
            _TOPICS: [],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [STORAGE],
            "files": [{"path": STORAGE, **extent()}],
            "custom_data": None,
            "ros_distro": os.environ.get("ROS_DISTRO", "kilted"),  # The wheels set no variable.
        }


def _yaml(value: object) -> str:
    """Dump YAML, with the C emitter if any: every unit does this, and Python's is slow."""
    return yaml.dump(value, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False)


@cache
def _entry(topic: BagTopic) -> str:
    """A topic's text in metadata.yaml. Cached, as all bags have the same, and it is the bulk."""
    metadata = {
        "name": topic.name,
        "type": topic.type_name,
        "serialization_format": "cdr",
        "offered_qos_profiles": [_qos(topic)],
        "type_description_hash": topic.type_hash,
    }
    return indent(_yaml([{"topic_metadata": metadata}]), "  ")


@cache
def _offered_qos(topic: BagTopic) -> str:
    return _yaml([_qos(topic)])


def _qos(topic: BagTopic) -> dict[str, Any]:
    forever = {"sec": 9223372036, "nsec": 854775807}  # Copied, or the YAML would hold aliases.
    return {
        "history": "keep_last",
        "depth": 10,
        "reliability": "reliable",
        "durability": "transient_local" if topic.latched else "volatile",
        "deadline": forever.copy(),
        "lifespan": forever.copy(),
        "liveliness": "automatic",
        "liveliness_lease_duration": forever.copy(),
        "avoid_ros_namespace_conventions": False,
    }


@dataclass(frozen=True)
class Bag:
    """The whole messages of a bag, as (topic name, time in ns, CDR bytes), in the order written."""

    topics: dict[str, BagTopic]
    messages: list[tuple[str, int, bytes]]
    damage: str
    """Why there may have been more, or other, messages. Empty if the file is whole."""


def in_todays_types(bag: Bag) -> list[tuple[str, int, bytes]]:
    """A bag's messages, migrated to be published. A prompt of format 1 has no speaker or time."""
    prompt = bag.topics.get(topics.PROMPT)
    if prompt is None or "string speaker" in prompt.definition:
        return bag.messages
    return [
        (name, time_ns, data + 2 * _EMPTY_STRING if name == topics.PROMPT else data)
        for name, time_ns, data in bag.messages
    ]


def load_bag(folder: Path, only: Container[str] | None = None, *, frames: bool = True) -> Bag:
    """Read a bag as far as it goes, with or without index and metadata. Raises `OSError`.

    Without `frames`, messages keep their references to the run's frames.
    """
    content = (folder / STORAGE).read_bytes()
    restore = FrameStore(folder).restore if frames else bytes
    schemas: dict[int, Schema] = {}
    channels: dict[int, BagTopic] = {}
    messages = []
    damage = ""
    try:
        for opcode, body in _records(memoryview(content)):
            if opcode == Opcode.MESSAGE:
                number, _, time_ns, _ = _MESSAGE.unpack_from(body)
                name = channels[number].name
                if only is None or name in only:
                    messages.append((name, time_ns, restore(bytes(body[_MESSAGE.size :]))))
            elif opcode == Opcode.SCHEMA:
                schema = Schema.read(ReadDataStream(BytesIO(body)))
                schemas[schema.id] = schema
            elif opcode == Opcode.CHANNEL:
                channel = Channel.read(ReadDataStream(BytesIO(body)))
                channels[channel.id] = _topic_of(channel, schemas[channel.schema_id])
    except EOFError:
        damage = "is cut short"
    except MissingFrameError as error:
        damage = f"refers to its run's frames, and {error.strerror}"
    except (KeyError, ValueError, struct.error, McapError, ZstdError, MemoryError, OverflowError):
        damage = "is corrupt"
    return Bag({topic.name: topic for topic in channels.values()}, messages, damage)


def _records(content: memoryview) -> Iterator[tuple[int, memoryview]]:
    """Yield each MCAP record's opcode and body.

    The library's reader takes half a message for a whole one, and parses those not wanted.
    """
    if not MCAP0_MAGIC.startswith(content[: len(MCAP0_MAGIC)]):
        raise ValueError("not MCAP")
    at = len(MCAP0_MAGIC)
    while at + _RECORD.size <= len(content):
        opcode, size = _RECORD.unpack_from(content, at)
        body = content[at + _RECORD.size : at + _RECORD.size + size]
        if len(body) < size:
            break
        if opcode == Opcode.DATA_END:
            if int.from_bytes(body[:4], "little") not in (0, zlib.crc32(content[:at])):
                raise ValueError("wrong checksum")
            if content[-len(MCAP0_MAGIC) :] == MCAP0_MAGIC:
                return
            break
        if opcode == Opcode.CHUNK:
            yield from _records_in(Chunk.read(ReadDataStream(BytesIO(body))))
        elif opcode in _DATA:
            yield opcode, body
        else:
            raise ValueError("not a record that we write")
        at += _RECORD.size + size
    raise EOFError


def _records_in(chunk: Chunk) -> Iterator[tuple[int, memoryview]]:
    content, at = memoryview(ZstdDecompressor().decompressobj().decompress(chunk.data)), 0
    if zlib.crc32(content) != chunk.uncompressed_crc:
        raise ValueError("wrong checksum")
    while at < len(content):
        opcode, size = _RECORD.unpack_from(content, at)
        at += _RECORD.size + size
        yield opcode, content[at - size : at]


def _topic_of(channel: Channel, schema: Schema) -> BagTopic:
    type_hash = channel.metadata.get("topic_type_hash", "")
    latched = "transient_local" in channel.metadata.get("offered_qos_profiles", "")
    return BagTopic(channel.topic, schema.name, schema.data.decode(), type_hash, latched)


def is_closed(folder: Path) -> bool:
    """Whether a bag's writer finished it."""
    return (folder / _METADATA).exists()


def read_bag(folder: Path) -> Iterator[tuple[str, str, int, bytes]]:
    """Yield (topic name, type name, time in ns, CDR bytes), in the order written.

    A bag that was never closed yields its whole messages. One that was closed and has been damaged
    since then raises EOFError, so that it cannot pass for a shorter recording.
    """
    bag = load_bag(folder)
    for name, time_ns, data in bag.messages:
        yield name, bag.topics[name].type_name, time_ns, data
    if bag.damage and is_closed(folder):
        raise EOFError(f"{folder / STORAGE} {bag.damage}")


def copy_bag(folder: Path, out: Path) -> None:
    """Write a whole copy of a bag, with its frames. Raises `OSError`, or `EOFError` if damaged."""
    bag, store = load_bag(folder, frames=False), FrameStore(folder)
    if bag.damage:
        raise EOFError(f"{folder} {bag.damage}")
    with BagWriter(out) as writer:
        for name, time_ns, data in bag.messages:
            writer.write(bag.topics[name], time_ns, store.restore(data))
