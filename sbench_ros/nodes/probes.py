"""The checks of `sbench doctor` that need ROS. Each yields what its steps found."""

import select
import subprocess
import sys
import time
from collections.abc import Iterator

from rclpy.utilities import get_rmw_implementation_identifier

from sbench_ros.nodes.common.interfaces import RECORDED, TICK
from sbench_ros.nodes.common.rclpy_context import executor_of, standalone_node
from sbench_ros.nodes.harness.message_schemas import describe

_TIMEOUT_S = 20
_POLL_S = 0.05
_TOPIC = "/sbench_doctor"


def ros() -> Iterator[str]:
    described = [describe(topic.name, topic.type) for topic in RECORDED]
    yield f"rclpy imports, and so do the types of {len(described)} topics"

    received: list[object] = []
    # From another process, since a node hears itself even where discovery is broken.
    command = [sys.executable, "-P", "-c", f"from {__name__} import publish; publish()"]
    with standalone_node("doctor") as node, executor_of(node) as executor:
        node.create_subscription(TICK.type, _TOPIC, received.append, 1)
        with subprocess.Popen(command, stdin=subprocess.PIPE):
            deadline = time.monotonic() + _TIMEOUT_S
            while not received and time.monotonic() < deadline:
                executor.spin_once(_POLL_S)
    if not received:
        raise RuntimeError(f"no message arrived from another process in {_TIMEOUT_S} s")
    yield f"a message arrives from another process, through {get_rmw_implementation_identifier()}"


def publish() -> None:
    """Publish until the standard input is closed."""
    with standalone_node("doctor_publisher") as node:
        publisher = node.create_publisher(TICK.type, _TOPIC, 1)
        while not select.select([sys.stdin], [], [], _POLL_S)[0]:
            publisher.publish(TICK.type())
