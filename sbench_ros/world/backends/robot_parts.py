"""The parts of a robot in a compiled model, the same for both back ends."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.intp]

PREFIX = "robot_0/"
ARM = tuple(f"fr3_joint{number}" for number in range(1, 8))
BASE = ("base_x", "base_y", "base_theta")

# Indices into a configuration, which is the arm's seven joints, then the base's x, y and yaw.
ARM_JOINTS, BASE_POSE, BASE_XY = slice(0, 7), slice(7, 10), slice(7, 9)
SHOULDER, WRIST_ROLL, BASE_YAW = 1, 6, 9


@dataclass(frozen=True, eq=False)
class RobotParts:
    """MuJoCo's ids of a robot's parts. The `joints` are in the order of a configuration."""

    root: int
    joints: Ids
    servos: Ids  # One for each of the joints.
    solids: Ids  # The geoms that collide when embodied.
    fingers: tuple[Ids, Ids]  # The solids of each.
    grasp_site: int  # Its z points along the fingers, which close along its y.
    grip_servos: Ids
    grip_controls: tuple[float, float]  # Open, and closed.
    home: tuple[float, ...]
    skirt: int | None = None  # The solid that passes under furniture.


def find_joints(model: Any, base_servo_suffix: str = "") -> tuple[Ids, Ids]:
    """The joints of a configuration, and their servos."""
    servos = (*ARM, *(name + base_servo_suffix for name in BASE))
    return (
        np.array([model.joint(PREFIX + name).id for name in ARM + BASE]),
        np.array([model.actuator(PREFIX + name).id for name in servos]),
    )


def solids_named(model: Any, solids: Ids, prefix: str) -> Ids:
    """The solids whose body's name begins with `prefix`."""
    names = [model.body(body).name for body in model.geom_bodyid[solids]]
    return solids[[name.startswith(prefix) for name in names]]
