"""The `scripted` executor's skills: planned on a model of their own, and played as actions."""

from sbench_ros.skills.manipulation.handling import Handling
from sbench_ros.skills.manipulation.planner import DRIVING_RADIUS, Script, Scripted

__all__ = ["DRIVING_RADIUS", "Handling", "Script", "Scripted"]
