"""The arms: the ways of remembering that are compared. docs/your-arm.md explains the names."""

from sbench_ros.core.model import Picture, Stamped
from sbench_ros.core.perception import Item, Observation
from sbench_ros.core.tokens import count_tokens
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Arm, ArmOptions, Cue, Experience
from sbench_ros.memory.kit import ArmKit
from sbench_ros.memory.record import Record, Step
from sbench_ros.memory.record_arm import RecordArm

__all__ = [
    "Arm",
    "ArmKit",
    "ArmOptions",
    "Cue",
    "Experience",
    "Item",
    "Observation",
    "Picture",
    "Record",
    "RecordArm",
    "Stamped",
    "Step",
    "Tool",
    "count_tokens",
]
