"""The ROS shells. No other package imports ROS."""

from sbench_ros.nodes._process import main

__all__ = ["main"]
