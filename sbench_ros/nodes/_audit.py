"""Watches the live graph for agent-side nodes that read /oracle/.

It stops accidents. A hostile agent could take the name of a world-side node, or read the files.
"""

from contextlib import suppress

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from sbench_ros.nodes._names import LOG, ORACLE, ORACLE_TOPICS, WORLD_SIDE

_TRUSTED = {f"/{name}" for name in WORLD_SIDE}


class Audit:
    """One unit's findings. A node that has come and gone stays among them."""

    def __init__(self, node: Node) -> None:
        self._node = node
        # By endpoint, since discovery can report one before the name of its node.
        self._readers: dict[object, tuple[str, str]] = {}

    def look(self) -> None:
        node = self._node
        for topic in ORACLE_TOPICS:
            for info in node.get_subscriptions_info_by_topic(topic.name):
                name = _full_name(info.node_name, info.node_namespace)
                self._readers[bytes(info.endpoint_gid)] = (name, topic.name)
        for name, namespace in node.get_node_names_and_namespaces():
            if (full_name := _full_name(name, namespace)) not in _TRUSTED:
                with suppress(rclpy_implementation.NodeNameNonExistentError):
                    for service, _ in node.get_client_names_and_types_by_node(name, namespace):
                        if service.startswith(ORACLE):
                            self._readers[full_name, service] = (full_name, service)

    def breaches(self, *, privileged: bool) -> tuple[str, ...]:
        allowed = {("/reasoner", LOG.name)} if privileged else set()
        found = {reader for reader in self._readers.values() if reader[0] not in _TRUSTED}
        return tuple(sorted(f"{node} reads {what}" for node, what in found - allowed))


def _full_name(name: str, namespace: str) -> str:
    return f"{namespace.rstrip('/')}/{name}"
