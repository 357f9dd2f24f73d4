"""The arms: the ways of remembering that are compared. docs/extending.md explains the names."""

from sbench_ros.core.model import Picture
from sbench_ros.core.perception import Item, Observation
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Arm, ArmKit, Experience

__all__ = ["Arm", "ArmKit", "Experience", "Item", "Observation", "Picture", "Tool"]
