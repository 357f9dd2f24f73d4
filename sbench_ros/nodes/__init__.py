"""The ROS nodes, which are thin wrappers of the logic. No other package imports ROS."""

from sbench_ros.nodes.process import main

__all__ = ["main"]
