"""The ROS shells. No other package imports ROS."""

from sbench_ros.nodes.process import main

__all__ = ["main"]
