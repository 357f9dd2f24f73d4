"""Publishes a bag's messages again, on a clock of its own."""

import time
from collections.abc import Sequence
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.duration import Duration
from rosgraph_msgs.msg import Clock

from sbench_ros.core.errors import InputError
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.node import QuietNode, qos_of
from sbench_ros.nodes.common.rclpy_context import standalone_node
from sbench_ros.storage.bag import Bag, in_todays_types

_CLOCK_S = 1 / 30
_DISCOVERY_S = 2.0
_REST_S = 1.0  # On the last message, before it ends or loops.


def play(bag: Bag, *, rate: float, loop: bool) -> None:
    """Publish a bag's messages. Raises `InputError` if an agent or a graph would hear them."""
    with standalone_node("replay") as node:
        player = _BagPlayer(node, bag, rate)
        time.sleep(_DISCOVERY_S)
        player.play()
        while loop:
            player.play()


class _BagPlayer:
    def __init__(self, node: QuietNode, bag: Bag, rate: float) -> None:
        self._node, self._rate = node, rate
        # A bag's clock jumps from heartbeat to heartbeat, so it is replaced by one that runs.
        self._publishers = {
            topic.name: node.create_publisher(topic.type, topic.name, qos_of(topic))
            for topic in names.RECORDED
            if topic.name in bag.topics or topic is names.CLOCK
        }
        self._clock = self._publishers.pop(names.CLOCK.name)
        self._messages: Sequence[tuple[str, int, bytes]] = in_todays_types(bag)

    def play(self) -> None:
        self._require_no_listener()
        _, first, _ = self._messages[0]
        began, clock_ns = time.monotonic(), -1
        for name, time_ns, data in self._messages:
            due = began + (time_ns - first) / 1e9 / self._rate
            while (now := time.monotonic()) < due - 1e-3:
                now_ns = first + round((now - began) * self._rate * 1e9)
                clock_ns = self._publish_clock(clock_ns, now_ns)
                self._require_no_listener()
                time.sleep(min(_CLOCK_S, due - now))
            if time_ns - clock_ns > 1e6:
                clock_ns = self._publish_clock(clock_ns, time_ns)
            if publisher := self._publishers.get(name):
                publisher.publish(data)
        time.sleep(_REST_S)
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=_REST_S))

    def _publish_clock(self, clock_ns: int, time_ns: int) -> int:
        seconds, nanoseconds = divmod(time_ns := max(clock_ns, time_ns), 1_000_000_000)
        self._clock.publish(Clock(clock=Time(sec=seconds, nanosec=nanoseconds)))
        return time_ns

    def _require_no_listener(self) -> None:
        """Refuse a domain with a live node, since one started by hand holds no claim on it."""
        node: Any = self._node
        for service in (names.RESET_AGENT, names.RUN_UNIT, names.ADVANCE):
            if node.count_services(service.name):
                raise InputError(
                    f"a node on ROS domain {node.context.get_domain_id()} serves {service.name}, "
                    "and would take the replay for a run; set ROS_DOMAIN_ID to a free one"
                )
