"""Watches the live graph for agent-side nodes that read /oracle/, or drive past the budget.

It stops accidents. A hostile agent could take the name of a world-side node, or read the files.
"""

from contextlib import suppress

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from sbench_ros.nodes.common.interfaces import (
    AGENT,
    CATCH_UP_LOG,
    LOG,
    NAVIGATE_TO_POSE,
    ORACLE,
    ORACLE_TOPICS,
    WORLD_SIDE,
)
from sbench_ros.nodes.common.node import agent_nodes

_DRIVING = f"{NAVIGATE_TO_POSE.name}/"
_TRUSTED = {f"/{name}" for name in WORLD_SIDE}


class Audit:
    """One unit's findings. A node that has come and gone stays among them."""

    def __init__(self, node: Node) -> None:
        self._node = node
        # By endpoint, since discovery can report one before the name of its node.
        self._readers: dict[object, tuple[str, str]] = {}
        # How many read a topic when all of them were ours. Counting is cheaper than listing.
        self._ours: dict[str, int] = {}

    def look(self) -> None:
        node = self._node
        for topic in ORACLE_TOPICS:
            if node.count_subscribers(topic.name) != self._ours.get(topic.name):
                self._list_readers(topic.name)
        for name, namespace in node.get_node_names_and_namespaces():
            if (full_name := _full_name(name, namespace)) not in _TRUSTED:
                with suppress(rclpy_implementation.NodeNameNonExistentError):
                    for service, _ in node.get_client_names_and_types_by_node(name, namespace):
                        if service.startswith(ORACLE):
                            self._readers[full_name, service] = (full_name, service)
                        elif service.startswith(_DRIVING) and self._is_ours(service):
                            self._readers[full_name] = (full_name, NAVIGATE_TO_POSE.name)

    def _list_readers(self, topic: str) -> None:
        names = {
            bytes(info.endpoint_gid): _full_name(info.node_name, info.node_namespace)
            for info in self._node.get_subscriptions_info_by_topic(topic)
        }
        self._readers |= {endpoint: (name, topic) for endpoint, name in names.items()}
        if _TRUSTED.issuperset(names.values()):
            self._ours[topic] = len(names)

    def _is_ours(self, service: str) -> bool:
        """Whether our navigator serves it. An outside stack's own clients move nothing of ours."""
        return service in dict(self._node.get_service_names_and_types_by_node("navigator", "/"))

    def breaches(self, *, privileged: bool) -> tuple[str, ...]:
        """Describe each forbidden access. In a privileged unit, the agent may read the log."""
        found = {reader for reader in self._readers.values() if reader[0] not in _TRUSTED}
        if privileged:
            agents = {f"/{AGENT}", *(_full_name(*agent) for agent in agent_nodes(self._node))}
            # A reasoner that was killed can leave an endpoint behind, with no node to name it.
            agents.add("_NODE_NAMESPACE_UNKNOWN_/_NODE_NAME_UNKNOWN_")
            found -= {(agent, log.name) for agent in agents for log in (LOG, CATCH_UP_LOG)}
        verbs = {NAVIGATE_TO_POSE.name: "calls"}
        return tuple(sorted(f"{node} {verbs.get(what, 'reads')} {what}" for node, what in found))


def _full_name(name: str, namespace: str) -> str:
    return f"{namespace.rstrip('/')}/{name}"
