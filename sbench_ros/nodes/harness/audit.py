"""Watches the live graph for agent-side nodes that read /oracle/, or drive past the budget.

It stops accidents. A hostile agent could take the name of a world-side node, or read the files.
"""

from contextlib import suppress
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation

from sbench_ros.nodes.common.interfaces import (
    AGENT,
    CATCH_UP_LOG,
    LOG,
    NAVIGATE_TO_POSE,
    ORACLE,
    ORACLE_TOPICS,
    WORLD_SIDE,
)
from sbench_ros.nodes.common.node import GraphNode, agent_nodes
from sbench_ros.nodes.common.sender_check import UNKNOWN_NAME

_DRIVING = f"{NAVIGATE_TO_POSE.name}/"
_TRUSTED = {f"/{name}" for name in WORLD_SIDE}
_UNNAMED = "a node that DDS has not named"


class Audit:
    """One unit's findings. A node that has come and gone stays among them.

    It goes by endpoints, since discovery can report one seconds before the name of its node.
    """

    def __init__(self, node: GraphNode) -> None:
        self._node = node
        self._readers: dict[bytes, tuple[str, str]] = {}
        # How many read an interface when all of them were ours. Counting is cheaper than listing.
        self._ours: dict[str, int] = {}

    def look(self) -> None:
        node = self._node
        for topic in ORACLE_TOPICS:
            self._list_readers(f"rt{topic.name}", node.count_subscribers(topic.name), topic.name)
        services = dict(node.get_service_names_and_types())
        guarded = {name: name for name in services if name.startswith(ORACLE)}
        for service, what in (guarded | self._own_navigation()).items():
            self._list_readers(f"rr{service}Reply", node.count_clients(service), what)

    def _list_readers(self, dds_topic: str, count: int, what: str) -> None:
        if count == self._ours.get(dds_topic):
            return
        names = {
            bytes(info.endpoint_gid): _name_of(info)
            for info in self._node.get_subscriptions_info_by_topic(dds_topic, no_mangle=True)
        }
        for endpoint, name in names.items():
            if name != _UNNAMED or endpoint not in self._readers:
                self._readers[endpoint] = name, what
        if _TRUSTED.issuperset(names.values()):
            self._ours[dds_topic] = len(names)

    def _own_navigation(self) -> dict[str, str]:
        """What our navigator serves. An outside stack's own clients move nothing of ours."""
        with suppress(rclpy_implementation.NodeNameNonExistentError):
            served = self._node.get_service_names_and_types_by_node("navigator", "/")
            return {name: NAVIGATE_TO_POSE.name for name, _ in served if name.startswith(_DRIVING)}
        return {}

    def breaches(self, *, privileged: bool) -> tuple[str, ...]:
        """Describe each forbidden access. In a privileged unit, the agent may read the log."""
        found = {
            (name, what)
            for endpoint, (name, what) in self._readers.items()
            if name not in _TRUSTED and not (name == _UNNAMED and self._node.senders.owns(endpoint))
        }
        if privileged:
            agents = {f"/{AGENT}", *(_full_name(*agent) for agent in agent_nodes(self._node))}
            # An agent that was killed can leave an endpoint behind, with no node to name it.
            found -= {(a, log.name) for a in (*agents, _UNNAMED) for log in (LOG, CATCH_UP_LOG)}
        verbs = {NAVIGATE_TO_POSE.name: "calls"}
        return tuple(sorted(f"{node} {verbs.get(what, 'reads')} {what}" for node, what in found))


def _name_of(info: Any) -> str:
    is_unnamed = info.node_name == UNKNOWN_NAME
    return _UNNAMED if is_unnamed else _full_name(info.node_name, info.node_namespace)


def _full_name(name: str, namespace: str) -> str:
    return f"{namespace.rstrip('/')}/{name}"
