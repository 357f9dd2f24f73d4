"""The scorer: listens to the oracle, and gives a verdict when the unit ends."""

import time
from functools import partial
from typing import Any

from rclpy.serialization import deserialize_message

from sbench_ros import msg
from sbench_ros.episodes.unit import Unit
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg
from sbench_ros.nodes.common.node import GraphNode
from sbench_ros.nodes.harness.audit import Audit
from sbench_ros.scoring.trace import Trace
from sbench_ros.scoring.trace_builder import HEARD, add_message, judge

_AUDIT_S = 0.1  # A node takes longer than this to join the graph, read a message and leave.


class Scorer(GraphNode):
    _unit: Unit

    def __init__(self) -> None:
        super().__init__("scorer")
        self._trace = Trace()
        self._is_query = True  # Until the brief says otherwise.
        self._audit, self._audit_at = Audit(self), 0.0
        self.advertise(names.AUDIT)
        self.advertise(names.VERDICT)
        self.subscribe(names.BRIEF, self._on_brief)
        for topic in names.RECORDED:
            if topic is names.OBSERVATION:
                self.subscribe(topic, self._on_observation, raw=True)
            elif topic.name in HEARD:
                self.subscribe(topic, partial(self._on_message, topic))
        self.advertise_service(names.begin_of("scorer"), self._begin_unit)
        self.advertise_end(self._judge)

    async def _begin_unit(self, request: Any, response: Any) -> None:
        self._trace, self._audit, self._audit_at = Trace(), Audit(self), 0.0
        self._is_query = True
        await self.begin(request.epoch)

    def _on_brief(self, brief: Any) -> None:
        self._unit = Unit.model_validate_json(brief.unit_json)
        self._is_query = self._unit.query is not None

    def _on_message(self, topic: names.Topic, message: Any) -> None:
        if topic is names.MODEL_CALL:
            message.frames, message.request_json = [], ""  # They are large, and not scored.
        add_message(self._trace, from_msg(message, HEARD[topic.name]))

    def _on_observation(self, data: bytes) -> None:
        if (
            self._is_query
            and (seen := deserialize_message(data, msg.Observation)).epoch == self.epoch
        ):
            seen.frames = seen.inventory = []
            self._on_message(names.OBSERVATION, seen)
        if time.monotonic() > self._audit_at:
            self._audit.look()
            self._audit_at = time.monotonic() + _AUDIT_S

    def _judge(self) -> None:
        unit, trace = self._unit, self._trace
        self._audit.look()
        trace.breaches = self._audit.breaches(privileged=unit.privileged)
        self.publish(names.AUDIT, msg.Audit(epoch=self.epoch, breaches=trace.breaches))
        if verdict := judge(unit, trace):
            row_json = verdict.model_dump_json()
            self.publish(names.VERDICT, msg.Verdict(epoch=self.epoch, row_json=row_json))
