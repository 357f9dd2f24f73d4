"""All that the world's process is told of a run."""

from typing import Literal

from pydantic import BaseModel

from sbench_ros.core.perception import Perception, Pose

GAZE_YAW: float = -0.87
"""Radians from the base's +x to the exo camera's line of sight, counter-clockwise.

The camera is 0.10 m ahead of the base's centre, 0.57 m to its left and 1.24 m up. It looks 37
degrees down, and sees 71 degrees from top to bottom and 102 from side to side.
"""

WorldName = Literal["builtin", "molmospaces"]
PassingViews = Literal["room", "furniture"]

# Where each world's exo camera is on its base. Ours is as good as central.
MOUNTS: dict[str, Pose] = {"builtin": Pose(), "molmospaces": Pose(0.1, 0.57, GAZE_YAW)}


class WorldSettings(BaseModel):
    world: WorldName = "builtin"
    robot_dir: str = ""
    perception: Perception = "detector"
    wrist_camera: bool = False
    close_ups: bool = False
    passing_views: PassingViews = "room"
    clock: str = "lockstep"
    room_labels: bool = True
    physical: bool = False  # In queries the robot is solid, and moves by its actuators.
    hook: bool = True  # Whether the wrist's undrawn hook catches the doors' loops.
    navigation: str = "teleport"
    glimpses: bool = False  # A view with each heartbeat, for a planner that watches its skills.

    @property
    def streams(self) -> bool:
        """Whether anything moves by action chunks."""
        return self.physical or self.navigation != "teleport"
