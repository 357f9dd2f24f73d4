"""The checks of `sbench doctor` that need ROS. They say what each step found."""

import select
import subprocess
import sys
import time
from collections.abc import Iterator

from rclpy.executors import SingleThreadedExecutor
from rclpy.utilities import get_rmw_implementation_identifier

from sbench_ros.nodes.common.interfaces import RECORDED, TICK
from sbench_ros.nodes.common.node import QuietNode
from sbench_ros.nodes.common.rclpy_context import new_context
from sbench_ros.nodes.harness.message_schemas import describe

_PATIENCE_S = 20
_POLL_S = 0.05
_TOPIC = "/sbench_doctor"


def ros() -> Iterator[str]:
    described = [describe(topic.name, topic.type) for topic in RECORDED]
    yield f"rclpy imports, and so do the types of {len(described)} topics"

    context = new_context()
    node, executor = QuietNode("doctor", context=context), SingleThreadedExecutor(context=context)
    executor.add_node(node)
    heard: list[object] = []
    node.create_subscription(TICK.type, _TOPIC, heard.append, 1)
    # From another process, since a node hears itself even where discovery is broken.
    command = [sys.executable, "-P", "-c", f"from {__name__} import publish; publish()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE):
        deadline = time.monotonic() + _PATIENCE_S
        while not heard and time.monotonic() < deadline:
            executor.spin_once(_POLL_S)
    executor.shutdown()
    node.destroy_node()
    context.shutdown()
    if not heard:
        raise RuntimeError(f"no message arrived from another process in {_PATIENCE_S} s")
    yield f"a message arrives from another process, through {get_rmw_implementation_identifier()}"


def publish() -> None:
    """Publish until the standard input is closed."""
    context = new_context()
    node = QuietNode("doctor_publisher", context=context)
    publisher = node.create_publisher(TICK.type, _TOPIC, 1)
    while not select.select([sys.stdin], [], [], _POLL_S)[0]:
        publisher.publish(TICK.type())
    node.destroy_node()
    context.shutdown()
