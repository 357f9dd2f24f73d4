"""Procedural MuJoCo models of the catalogue's objects and furniture, and of the robot."""

from . import _shapes as shapes
from ._body_model import COLLISION_GROUP, VISUAL_GROUP, add_mesh
from ._furniture import add_furniture, handles_on
from ._objects import add_object
from ._robot import ARM_HOME, ROBOT_PREFIX, add_robot

__all__ = [
    "ARM_HOME",
    "COLLISION_GROUP",
    "ROBOT_PREFIX",
    "VISUAL_GROUP",
    "add_furniture",
    "add_mesh",
    "add_object",
    "add_robot",
    "handles_on",
    "shapes",
]
