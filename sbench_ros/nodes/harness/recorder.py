"""The recorder: logs what the bridge does not, and makes a unit's bag, calls and verdict."""

import time
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.serialization import deserialize_message

from sbench_ros.core.dialogue import ModelCall
from sbench_ros.msg import Count
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg
from sbench_ros.nodes.common.node import GraphNode
from sbench_ros.nodes.harness.message_schemas import describe_recorded
from sbench_ros.storage.message_log import MessageLog, logs_to_bag
from sbench_ros.storage.unit_folder import UnitFolder

_MOST_EVENTS = 1000
_LONGEST_DELAY_NS = 1_000_000_000  # Beyond it, the sender is taken to have another clock.


class Recorder(GraphNode):
    _folder: UnitFolder

    def __init__(self) -> None:
        super().__init__("recorder")
        self._log: MessageLog | None = None
        self._described = describe_recorded()
        self._prompt = b""
        self._events: deque[tuple[int, bytes]] = deque(maxlen=_MOST_EVENTS)
        for topic in (topic for topic in names.RECORDED if "recorder" in topic.readers):
            self.subscribe(topic, partial(self._record, topic), raw=True)
        self.advertise_service(names.begin_of("recorder"), self._begin_unit)
        self.advertise_service(names.CATCH_UP_DIALOGUE, self._catch_up)
        self.advertise_end(self._close)

    async def _begin_unit(self, request: Any, response: Any) -> None:
        self._folder = UnitFolder(Path(request.folder))
        self._log = MessageLog(self._folder.path, self.get_name())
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

    def _record(self, topic: names.Topic, data: bytes) -> None:
        if self._log is None:
            return
        now_ns = time.time_ns()
        if topic is names.MODEL_CALL:
            call = from_msg(deserialize_message(data, topic.type), ModelCall)
            self._folder.append_call(call, self._log.frames)
        elif topic is names.VERDICT:
            self._folder.write_verdict(deserialize_message(data, topic.type).row_json)
        elif topic is names.PROMPT:
            self._prompt = data
        elif topic is names.EVENT:
            self._events.append((now_ns, data))
        is_plausible = 0 <= now_ns - self.sent_ns < _LONGEST_DELAY_NS
        self._log.write(topic.name, data, self.sent_ns if is_plausible else now_ns)

    def _close(self) -> None:
        if self._log:
            self._log.close()
            logs_to_bag(self._folder, self._described)
        self._log = None
