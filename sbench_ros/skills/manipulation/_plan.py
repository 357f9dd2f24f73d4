"""A requested manipulation, and the motion plan that carries it out."""

from dataclasses import dataclass

from sbench_ros.skills.manipulation._timing import Move
from sbench_ros.world.arrays import Vector


@dataclass(frozen=True)
class Manipulation:
    """`pick` an item, or `place` at, `open` or `close` a receptacle, by the author's names."""

    verb: str
    item: str = ""
    receptacle: str = ""


@dataclass(frozen=True, eq=False)
class MotionPlan:
    """All of a skill but the way to its first configuration, on which the gripper is at `grip`.

    `reach` ends where a grasp is made or released. `leave` ends in the carrying pose.
    """

    grip: float
    reach: list[Move]
    leave: list[Move]

    @property
    def entry(self) -> Vector:
        configuration: Vector = self.reach[0].path[0]
        return configuration
