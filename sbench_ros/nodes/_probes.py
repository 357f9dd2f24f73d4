"""The checks of `sbench doctor` that need ROS. They say what each step found."""

import time
from collections.abc import Iterator

import rclpy
from rclpy.utilities import get_rmw_implementation_identifier

from sbench_ros.nodes._names import RECORDED, TICK
from sbench_ros.nodes._node import QuietNode
from sbench_ros.nodes._schema import describe

_PATIENCE_S = 10


def ros() -> Iterator[str]:
    described = [describe(topic.name, topic.type) for topic in RECORDED]
    yield f"rclpy imports, and so do the types of {len(described)} topics"

    rclpy.init(args=[])
    node = QuietNode("doctor")
    heard: list[object] = []
    node.create_subscription(TICK.type, "/sbench_doctor", heard.append, 1)
    publisher = node.create_publisher(TICK.type, "/sbench_doctor", 1)
    deadline = time.monotonic() + _PATIENCE_S
    while not heard and time.monotonic() < deadline:
        publisher.publish(TICK.type())
        rclpy.spin_once(node, timeout_sec=0.1)
    node.destroy_node()
    rclpy.shutdown()
    if not heard:
        raise RuntimeError(f"no message arrived in {_PATIENCE_S} s")
    yield f"a message arrives, through {get_rmw_implementation_identifier()}"
