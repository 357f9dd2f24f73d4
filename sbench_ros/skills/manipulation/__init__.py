"""The `scripted` executor's skills: planned on a model of their own, and played as actions."""

from sbench_ros.skills.manipulation._base_placement import DRIVING_RADIUS
from sbench_ros.skills.manipulation._plan import Manipulation
from sbench_ros.skills.manipulation.planner import ManipulationPlanner, ManipulationSequence

__all__ = ["DRIVING_RADIUS", "Manipulation", "ManipulationPlanner", "ManipulationSequence"]
