"""Starts rclpy."""

from collections.abc import Sequence

import rclpy
from rclpy.signals import SignalHandlerOptions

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
