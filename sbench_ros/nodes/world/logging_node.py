"""The base of the bridge: a node that logs its own messages, and sends only those that are read."""

from collections.abc import Iterator
from pathlib import Path
from struct import Struct
from typing import Any

from rclpy.serialization import serialize_message

from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.node import GraphNode, UnitError
from sbench_ros.storage.frames import FrameStore
from sbench_ros.storage.message_log import STOP, LoggedMessage, MessageLog, read_log
from sbench_ros.storage.unit_folder import UnitFolder

_TOPICS = {topic.name: topic for topic in names.RECORDED}
_UINT32 = Struct("<I")
_FIRST_FIELD = 4  # In CDR.
_FRAME_ID = _FIRST_FIELD + 8  # After a header's stamp.


class LoggingNode(GraphNode):
    """Logs a unit's messages. In a context they may come from a recording."""

    folder: UnitFolder

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.is_query = False
        self._log: MessageLog | None = None
        self._recording: Iterator[LoggedMessage] = iter(())
        self._played = 0  # Observations.
        self.advertise_service(names.begin_of(name), self._open_log)
        self.advertise_service(names.PLAY_RECORDING, self._play_recording)

    async def _open_log(self, request: Any, response: Any) -> None:
        self.close_log()
        self.folder = UnitFolder(Path(request.folder))
        self._log = MessageLog(self.folder.path, self.get_name())

    def close_log(self) -> None:
        if self._log:
            self._log.close()
        self._log = None

    def publish(self, topic: names.Topic, message: Any) -> None:
        data = _serialized(message)
        if self._log and topic.name in _TOPICS:
            self._log.write(topic.name, data)
        if self._is_read(topic):
            super().publish(topic, data)

    def publish_unlogged(self, topic: names.Topic, message: Any) -> None:
        """Publish what exists only because an outside node has asked for it."""
        super().publish(topic, message)

    def mark_stop(self) -> None:
        """Note that all about the observation at a stop has been published."""
        if self._log:
            self._log.write(STOP, b"")

    async def begin_recording(self, epoch: int) -> None:
        self._recording, self._played = read_log(self.folder.recording), 0
        self._frames = FrameStore(self.folder.path)
        await self.begin(epoch)

    async def _play_recording(self, request: Any, response: Any) -> None:
        self.require_epoch(request.epoch)
        assert self._log
        for _, name, recorded in self._recording:
            if name == STOP:
                response.observation = self._played
                return
            topic = _TOPICS[name]
            self._played += topic is names.OBSERVATION
            self._log.write(name, data := _in_epoch(topic, recorded, self.epoch))
            if self._is_read(topic):
                super().publish(topic, self._frames.restore(data))
        raise UnitError("the recording has ended before its context")

    def _is_read(self, topic: names.Topic) -> bool:
        """Whether a message is to be sent. The scorer needs no truth of a context."""
        is_needed = self.is_query or topic not in (names.STATE, names.SKILL)
        is_due = topic.latched or (is_needed and bool(topic.readers))
        return is_due or self.has_outside_subscribers(topic)


def _serialized(message: Any) -> bytes:
    data: bytes = serialize_message(message)
    if isinstance(message, names.JOINT_STATES.type):
        # rclpy leaves stray bytes after its two empty arrays, and strict readers refuse them.
        positions = message.position.tobytes()
        return data[: data.index(positions) + len(positions) + 2 * _UINT32.size]
    return data


def _in_epoch(topic: names.Topic, data: bytes, epoch: int) -> bytes:
    """Set the epoch of a message in CDR. It is the first field, or follows the header."""
    if not hasattr(topic.type, "epoch"):
        return data
    at = _FIRST_FIELD
    if hasattr(topic.type, "header"):
        at = _FRAME_ID + _UINT32.size + (_UINT32.unpack_from(data, _FRAME_ID)[0] + 3) // 4 * 4
    return data[:at] + _UINT32.pack(epoch) + data[at + _UINT32.size :]
