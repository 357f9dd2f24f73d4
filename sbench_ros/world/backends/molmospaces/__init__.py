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

    from sbench_ros.world.backends.base import SimBackend

__all__ = ["check_install", "install_asset", "install_house", "install_robot", "open_backend"]


def open_backend(spec: "MjSpec", scene_file: Path, robot_dir: Path | None) -> "SimBackend":
    """Add the mobile Franka to `spec`, and start MolmoSpaces' env on it.

    With a `robot_dir` nothing touches the network. Without, MolmoSpaces' own robot is installed.
    """
    check_install()
    from sbench_ros.world.backends.molmospaces._backend import MolmoBackend

    return MolmoBackend(spec, scene_file, robot_dir or install_robot())
