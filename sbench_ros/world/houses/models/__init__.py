"""Procedural MuJoCo models of the catalogue's objects and furniture, and of the robot."""

from ._furniture import add_furniture, handles_on
from ._objects import add_object
from ._robot import ARM_HOME, ROBOT_PREFIX, add_robot

__all__ = ["ARM_HOME", "ROBOT_PREFIX", "add_furniture", "add_object", "add_robot", "handles_on"]
