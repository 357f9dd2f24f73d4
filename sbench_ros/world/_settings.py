"""All that the world's process is told of a run."""

from typing import Literal

from pydantic import BaseModel

from sbench_ros.contract._perception import Perception

PassingViews = Literal["room", "furniture"]


class WorldSettings(BaseModel):
    perception: Perception
    wrist_camera: bool
    passing_views: PassingViews
