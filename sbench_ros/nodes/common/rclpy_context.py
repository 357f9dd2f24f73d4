"""Starts rclpy, for a process of the graph or for a node that stands alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from sbench_ros.nodes.common.node import QuietNode

# Nodes log to stderr, which a run keeps. ROS's own log files would need a writable home.
_NO_LOG_FILES = ("--ros-args", "--disable-external-lib-logs")


def init_process(arguments: Sequence[str]) -> None:
    """Start the default context, which SIGINT and SIGTERM shut down."""
    rclpy.init(args=[*arguments, *_NO_LOG_FILES])


def new_context(domain: int | None = None) -> rclpy.Context:
    """A context that leaves signals alone. Without a domain, it takes the one in ROS_DOMAIN_ID."""
    context = rclpy.Context()
    rclpy.init(
        args=list(_NO_LOG_FILES),
        context=context,
        domain_id=domain,
        signal_handler_options=SignalHandlerOptions.NO,
    )
    return context


@contextmanager
def standalone_node(name: str, domain: int | None = None) -> Iterator[QuietNode]:
    """A node in a context of its own."""
    context = new_context(domain)
    node = QuietNode(name, context=context)
    try:
        yield node
    finally:
        node.destroy_node()
        context.try_shutdown()


@contextmanager
def executor_of(node: QuietNode) -> Iterator[SingleThreadedExecutor]:
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    try:
        yield executor
    finally:
        executor.shutdown()
