"""Our skills, observation and memory, in OpenRAL's types."""

from collections.abc import Collection, Sequence
from typing import Any

from openral_core import DetectedObject, JointState, Pose6D, RobotCapabilities, WorldState
from openral_reasoner.palette import RSkillToolEntry, ToolPalette
from openral_reasoner.tool_use import render_robot_context_prompt

from sbench_ros.core.model import Part
from sbench_ros.core.perception import Item, Observation
from sbench_ros.core.templates import render

SKILL_PREFIX = "sbench/"
SYSTEM_PROMPT: str = render_robot_context_prompt(
    RobotCapabilities(locomotion=["wheeled"], has_vision=True, embodiment_tags=["mobile_franka"])
)

_MEMORY = "## MEMORY"
_HINT = "use {} to recall.)_"  # An arm with a cap names its tool as we spell it.
_ROOM = "The name of a room."
_OBJECT = "The id of an object in scene_objects."
_RECEPTACLE = "The id of a receptacle in scene_objects."
_SKILLS: dict[str, tuple[str, dict[str, str]]] = {
    "navigate": ("Drive to a room.", {"target": _ROOM}),
    "pick": ("Take an object. The gripper holds one thing.", {"target": _OBJECT}),
    "place": ("Put what is held on or in a receptacle.", {"target": _RECEPTACLE}),
    "pick_and_place": (
        "Move an object to a receptacle in the same room.",
        {"target": _OBJECT, "destination": _RECEPTACLE},
    ),
    "open": ("Open the door or drawer of a receptacle.", {"target": _RECEPTACLE}),
    "close": ("Close the door or drawer of a receptacle.", {"target": _RECEPTACLE}),
}


def palette(arm_tools: Collection[str], *, looks: bool = True) -> Any:
    """Without `looks`, it lacks every tool that OpenRAL lets one leave out."""
    return ToolPalette(
        skills=tuple(_skill(name, *details) for name, details in _SKILLS.items()),
        memory_available=looks and not {"MemoryWrite", "MemorySearch"}.isdisjoint(arm_tools),
        spatial_memory_available=looks
        and not {"RecallObject", "ResolvePlace"}.isdisjoint(arm_tools),
        detector_available=looks,
        scene_query_available=looks,
        task_progress_available=looks,
    )


def world_state(now: Observation) -> Any:
    """Its stamp is always 0, since OpenRAL prints it and no prompt may show the clock."""
    joints = JointState(
        name=["base_x", "base_y", "base_yaw"],
        position=[now.pose.x, now.pose.y, now.pose.yaw],
        stamp_ns=0,
    )
    objects = [
        DetectedObject(
            label=label(item),
            confidence=1.0,
            pose=Pose6D(xyz=item.position, quat_xyzw=(0, 0, 0, 1), frame_id="map"),
        )
        for item in now.inventory
    ]
    return WorldState(stamp_ns=0, joint_state=joints, detected_objects=objects)


def label(item: Item) -> str:
    """OpenRAL shows only labels and positions, and one object a label, so a label says it all."""
    return render("agent/prompts/openral/label.j2", item=item)


def memory_block(parts: Sequence[Part]) -> str:
    """OpenRAL takes no pictures, so they stand as their captions."""
    text = "\n".join(part if isinstance(part, str) else part.caption for part in parts)
    text = text.replace(_HINT.format("MemorySearch"), _HINT.format("memory_search"))
    return text if text.startswith(_MEMORY) else f"{_MEMORY}\n{text or '(none)'}"


def _skill(name: str, description: str, parameters: dict[str, str]) -> Any:
    properties = {key: {"type": "string", "description": text} for key, text in parameters.items()}
    return RSkillToolEntry(
        rskill_id=SKILL_PREFIX + name,
        description=f"{description} Give its parameters in goal_params_json.",
        actions=(name,),
        goal_params_schema={
            "type": "object",
            "properties": properties,
            "required": list(properties),
        },
    )
