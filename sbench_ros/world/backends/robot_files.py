"""Finds the files of MolmoSpaces' robot."""

from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.world.backends.molmospaces import install_robot


def find_robot(robot_dir: str) -> Path:
    """The robot's folder: `robot_dir`, or else MolmoSpaces' download. Raises `InputError`."""
    if not robot_dir:
        return install_robot()
    if not (Path(robot_dir) / "model.xml").is_file():
        raise InputError(f"robot_dir: {robot_dir} has no model.xml")
    return Path(robot_dir).resolve()
