"""Tells the run's own publishers, servers and clients from those of stray nodes on its domain.

Names cannot tell, since a second reasoner has the same. So each of the run's nodes has an idle
publisher on a topic that holds the run's id, and an endpoint is the run's own if it belongs to the
same DDS participant as one of those. DDS announces a participant's writers in the order in which
they were made, and delivers nothing from a writer that it has not announced.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rclpy.event_handler import PublisherEventCallbacks
from rclpy.node import Node
from std_msgs.msg import Empty

from sbench_ros.core.processes import RUN_ID_VARIABLE
from sbench_ros.nodes.common import interfaces as names

STRAY = "a stray node"  # Every finding begins so.

_PARTICIPANT_BYTES = 12  # The first of an endpoint's id.
UNKNOWN_NAME = "_NODE_NAME_UNKNOWN_"


@dataclass(frozen=True)
class GuardedTopic:
    """A DDS topic that only the run may write to. `use` says what its writer does, in ROS terms."""

    dds_topic: str
    use: str


def publishing(topic: names.Topic) -> GuardedTopic:
    return GuardedTopic(f"rt{topic.name}", f"publishes {topic.name}")


def serving(service: names.Service) -> GuardedTopic:
    return GuardedTopic(f"rr{service.name}Reply", f"serves {service.name}")


def serving_action(action: names.Service) -> GuardedTopic:
    return GuardedTopic(f"rr{action.name}/_action/send_goalReply", f"serves {action.name}")


GOALS, CANCELS = (
    GuardedTopic(
        f"rq{names.EXECUTE_RSKILL.name}/_action/{request}Request",
        f"calls {names.EXECUTE_RSKILL.name}",
    )
    for request in ("send_goal", "cancel_goal")
)
_RESETS, _SKILLS = serving(names.RESET_AGENT), serving_action(names.EXECUTE_RSKILL)
_WORLD_TOPICS = (
    *(names.OBSERVATION, names.HEARTBEAT, names.PROMPT, names.GLIMPSE),
    *(names.ACTION_CHUNK, names.POLICY_CALL, names.SKILL_END, *names.ORACLE_TOPICS),
)
_AGENT_SERVERS = (_RESETS, serving(names.SAVE_MEMORY), serving(names.end_of(names.AGENT)))
_WORLD_SERVERS = (*map(serving, (names.RUN_UNIT, names.ADVANCE)), _SKILLS)
SERVERS = (*_AGENT_SERVERS, *_WORLD_SERVERS)
AGENT_SIDE = (*_AGENT_SERVERS, GOALS, CANCELS, *map(publishing, names.TOLD))
WORLD_SIDE = (*_WORLD_SERVERS, *map(publishing, _WORLD_TOPICS))
TOPICS = {topic.name: publishing(topic) for topic in (*names.TOLD, *_WORLD_TOPICS)}


class SenderCheck:
    """Finds stray writers for one node. Build it before the node has any other endpoint.

    The agent's participant is whichever alone serves /agent/reset, and so may be an external one.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        # Nodes that are started by hand have no id, and belong together.
        self._marker = f"/_sbench/run_{os.environ.get(RUN_ID_VARIABLE, '')}"
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        node.create_publisher(Empty, self._marker, 1, event_callbacks=quiet)
        self._own: set[bytes] = set()
        self._agent = b""
        self._admits_external = True
        self.stray = ""  # The first that was found since `reset`, even if it has gone.

    def reset(self, *, admits_external: bool = True) -> None:
        """Forget the agent and the finding, as a unit begins."""
        self._agent, self.stray, self._admits_external = b"", "", admits_external

    def own_nodes(self) -> set[str]:
        """The names of the run's nodes that have been discovered."""
        markers = self._node.get_publishers_info_by_topic(self._marker)
        self._own |= {_participant(info.endpoint_gid) for info in markers}
        return {info.node_name for info in markers}

    def owns(self, endpoint: bytes) -> bool:
        """Whether an endpoint is in one of the run's own processes."""
        self.own_nodes()
        return _participant(endpoint) in self._own

    def check(self, channels: Iterable[GuardedTopic]) -> str:
        """Check who writes to these topics now, and return `stray`."""
        for channel in channels:
            for info in self._writers(channel):
                if not self.stray and not self._admits(_participant(info.endpoint_gid), channel):
                    name = f"{info.node_namespace.rstrip('/')}/{info.node_name}"
                    self._report(channel, "" if info.node_name == UNKNOWN_NAME else name)
        return self.stray

    def check_message(self, channel: GuardedTopic, info: Any) -> None:
        """Check a message's sender, or on Jazzy, whose rclpy names none, all publishers."""
        gid = info.get("publisher_gid")
        if not gid:
            self.check([channel])
        elif not self.stray and not self._admits(_participant(gid["data"]), channel):
            self.check([channel])  # For its name, unless it has gone.
            self._report(channel, "")

    def _admits(self, participant: bytes, channel: GuardedTopic) -> bool:
        if participant in self._own or (participant == self._agent and channel in AGENT_SIDE):
            return True
        self.own_nodes()
        if participant in self._own:
            return True
        if self._agent or not self._admits_external or channel not in AGENT_SIDE:
            return False
        # A node can hear an agent before it knows its services. The director never does.
        if not (servers := self._writers(_RESETS)):
            return True
        if len(servers) == 1:
            self._agent = _participant(servers[0].endpoint_gid)
        return participant == self._agent

    def _writers(self, channel: GuardedTopic) -> list[Any]:
        return list(self._node.get_publishers_info_by_topic(channel.dds_topic, no_mangle=True))

    def _report(self, channel: GuardedTopic, name: str) -> None:
        who, domain = f"{STRAY} {name}".strip(), self._node.context.get_domain_id()
        self.stray = self.stray or (
            f"{who} also {channel.use} on ROS_DOMAIN_ID={domain}, which only the run's own graph "
            "and its one agent may. End it, or choose another ROS_DOMAIN_ID."
        )


def _participant(gid: Iterable[int]) -> bytes:
    return bytes(gid)[:_PARTICIPANT_BYTES]
