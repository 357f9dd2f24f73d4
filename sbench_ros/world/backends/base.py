"""The interface of a back end: a simulator with its robot, which steps and renders a scene."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from sbench_ros.core.perception import Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.robot_parts import RobotParts

WIDTH, HEIGHT = 640, 368


class SimBackend(Protocol):
    """A simulator, built from an `MjSpec` of the house and its props, to which it adds a robot.

    The robot collides with nothing until it is embodied. Others move props and doors by writing
    to `data`, and hide props through `model.geom_group`; groups 0 to 2 are rendered.
    """

    model: Any
    data: Any
    parts: RobotParts

    @property
    def links(self) -> Mapping[str, int]:
        """Bodies by frame, in a chain: `base_link`, `fr3_link0` to `fr3_link7`, and `hand`."""

    @property
    def base(self) -> Pose: ...

    @property
    def joints(self) -> dict[str, float]:
        """The positions of the arm's and the gripper's joints."""

    @property
    def closure(self) -> float:
        """How far the gripper is closed, from 0 to 1."""

    @property
    def grasp_point(self) -> Vector:
        """The point between the finger tips, as of the last `refresh`."""

    def reset(self) -> None:
        """Reset the state, repeatably. The arm is then at home, and the gripper open."""

    def set_base(self, pose: Pose) -> None:
        """Teleport the base, and command it to stay. `set_joints` does the same for joints."""

    def set_joints(self, positions: Mapping[str, float]) -> None: ...

    def set_grip(self, width: float | None) -> None:
        """Close the fingers to a width in metres, or open them."""

    def set_closure(self, share: float) -> None: ...

    def fit_for_contact(self) -> None:
        """Tune the model so that the robot can grasp. `CollisionSwitch` changes it back."""

    def step(self, count: int) -> None:
        """Run physics for so many steps of 2 ms."""

    def refresh(self) -> None:
        """Bring the poses of bodies, sites and cameras up to date with `data.qpos`."""

    def bodies_below(self) -> Mapping[int, set[int]]:
        """For each top-level body that rests on others, those top-level bodies. 0 is the world."""

    def camera_pose(self, camera: str) -> tuple[Vector, Vector]:
        """Position, and the 3x3 rotation of its optical frame: x right, y down, z forward."""

    def focal_length(self, camera: str) -> float:
        """The camera's focal length in pixels."""

    def pixels(self, camera: str) -> NDArray[np.uint8]:
        """An RGB image of `HEIGHT` by `WIDTH`, which depends only on the state."""

    def geoms_in_view(self, camera: str) -> NDArray[np.int32]:
        """The id of the geom in each pixel, or -1."""

    def close(self) -> None:
        """Free the GL context."""
