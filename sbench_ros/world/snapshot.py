"""The state of a world as plain data, by name, so that any model of the same house can load it."""

from typing import Literal

from pydantic import BaseModel

from sbench_ros.core.perception import Pose
from sbench_ros.world.layout import ObjectSpec


class Placed(BaseModel):
    """A prop that is present. Its pose is a position, then a quaternion with w first."""

    prop: ObjectSpec
    pose: list[float]


class Snapshot(BaseModel):
    """A world's state, taken at rest, where each control equals its joint's position."""

    format: Literal[1] = 1
    base: Pose
    joints: dict[str, float]
    doors: dict[str, float]
    objects: list[Placed]
    held: str | None
