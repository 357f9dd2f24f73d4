"""The `molmospaces` back end. Importing this loads neither MolmoSpaces nor MuJoCo."""

from pathlib import Path
from typing import TYPE_CHECKING

from sbench_ros.world.backends.molmospaces.install_check import check_install
from sbench_ros.world.backends.molmospaces.resources import (
    install_asset,
    install_house,
    install_robot,
)

if TYPE_CHECKING:
    from mujoco import MjSpec

    from sbench_ros.world.backends.base import Rig

__all__ = [
    "GAZE_YAW",
    "check_install",
    "install_asset",
    "install_house",
    "install_robot",
    "open_rig",
]

GAZE_YAW: float = -0.87
"""Radians from the base's +x to the exo camera's line of sight, counter-clockwise.

The camera is 0.10 m ahead of the base's centre, 0.57 m to its left and 1.24 m up. It looks 37
degrees down, and sees 71 degrees from top to bottom and 102 from side to side.
"""


def open_rig(spec: "MjSpec", scene_file: Path, robot_dir: Path | None) -> "Rig":
    """Add the mobile Franka to `spec`, and start MolmoSpaces' env on it.

    With a `robot_dir` nothing touches the network. Without, MolmoSpaces' own robot is installed.
    """
    check_install()
    from sbench_ros.world.backends.molmospaces._backend import MolmoRig

    return MolmoRig(spec, scene_file, robot_dir or install_robot())
