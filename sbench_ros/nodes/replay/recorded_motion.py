"""The files in which the world's process saves one scripted manipulation, step by step."""

from pathlib import Path

from pydantic import BaseModel

from sbench_ros.skills.manipulation import Manipulation

MOTION = "motion.json"


class RecordedMotion(BaseModel):
    """A state before each control step, and the action that was in force at the step's end.

    Each is seven joints, the gripper, and the base's x, y and yaw in the map frame.
    """

    goal: int
    manipulation: Manipulation
    first_step: int
    states: list[list[float]]
    actions: list[list[float]]


def frame_path(folder: Path, camera: str, index: int) -> Path:
    """The JPEG that goes with a state."""
    return folder / f"{camera}-{index}.jpg"
