"""The `scripted` executor's skills: planned on a model of their own, and played as actions."""

from sbench_ros.skills.manipulation.handling import Manipulation
from sbench_ros.skills.manipulation.planner import (
    DRIVING_RADIUS,
    ManipulationPlanner,
    ManipulationSequence,
)

__all__ = ["DRIVING_RADIUS", "Manipulation", "ManipulationPlanner", "ManipulationSequence"]
