"""The recorder: writes every message of a unit to a bag, and prompts and verdicts to files."""

import time
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.serialization import deserialize_message

from sbench_ros.core.dialogue import ModelCall
from sbench_ros.msg import Count
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg, stamp_of
from sbench_ros.nodes.common.node import GraphNode
from sbench_ros.nodes.harness.message_schemas import describe
from sbench_ros.storage.bag import BagTopic, BagWriter
from sbench_ros.storage.unit_folder import UnitFolder, show_progress

# In real time these go on, however stuck the agent is.
_IDLE = {t.name for t in (names.CLOCK, names.HEARTBEAT, names.GLIMPSE, names.TICK, names.EVENT)}
_IDLE |= {t.name for t in (names.TF, names.JOINT_STATES, names.ODOM)}
_PROGRESS_S = 0.5
_MOST_EVENTS = 1000


class Recorder(GraphNode):
    _folder: UnitFolder

    def __init__(self) -> None:
        super().__init__("recorder")
        self._bag: BagWriter | None = None
        self._time_ns = 0
        self._progress_at = 0.0
        self._prompt = b""
        self._events: deque[tuple[int, bytes]] = deque(maxlen=_MOST_EVENTS)
        for topic in names.RECORDED:
            described = describe(topic.name, topic.type, latched=topic.latched)
            self.subscribe(topic, partial(self._record, topic, described), raw=True)
        self.advertise_service(names.begin_of("recorder"), self._begin_unit)
        self.advertise_service(names.CATCH_UP_DIALOGUE, self._catch_up)
        self.advertise_end(self._close)

    def destroy_node(self) -> None:
        self._close()
        super().destroy_node()

    async def _begin_unit(self, request: Any, response: Any) -> None:
        self._folder = UnitFolder(Path(request.folder))
        self._bag = BagWriter(self._folder.bag)
        self._time_ns = _nanoseconds(stamp_of(0))
        self._events.clear()
        await self.begin(request.epoch)

    async def _catch_up(self, request: Any, response: Any) -> None:
        """Tell a restarted reasoner only what it was sent, or has itself published."""
        self.require_epoch(request.epoch)
        received = self._received
        if received[names.PROMPT.name] > received[names.ANSWER.name]:
            response.unanswered = [deserialize_message(self._prompt, names.PROMPT.type)]
        missed = (data for at, data in self._events if at >= request.since_ns)
        response.events = [deserialize_message(data, names.EVENT.type) for data in missed]
        response.published = [Count(topic=t.name, count=received[t.name]) for t in names.TOLD]

    def _record(self, topic: names.Topic, described: BagTopic, data: bytes) -> None:
        if self._bag is None:
            return
        # One nanosecond a message keeps the order of arrival while the world stands still.
        self._time_ns += 1
        if topic is names.CLOCK:
            now = _nanoseconds(deserialize_message(data, topic.type).clock)
            self._time_ns = max(self._time_ns, now)
        elif topic is names.MODEL_CALL:
            self._folder.append_call(from_msg(deserialize_message(data, topic.type), ModelCall))
        elif topic is names.VERDICT:
            self._folder.write_verdict(deserialize_message(data, topic.type).row_json)
        elif topic is names.PROMPT:
            self._prompt = data
        elif topic is names.EVENT:
            self._events.append((time.time_ns(), data))
        self._bag.write(described, self._time_ns, data)
        if topic.name not in _IDLE and time.monotonic() > self._progress_at + _PROGRESS_S:
            self._progress_at = time.monotonic()
            show_progress(self._folder.path)

    def _close(self) -> None:
        if self._bag:
            self._bag.close()
        self._bag = None


def _nanoseconds(stamp: Any) -> int:
    return int(stamp.sec * 1_000_000_000 + stamp.nanosec)
