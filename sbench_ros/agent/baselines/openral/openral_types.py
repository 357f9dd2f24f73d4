"""Our skills, observation and memory, in OpenRAL's types."""

from collections.abc import Collection, Sequence
from typing import Any

from openral_core import DetectedObject, JointState, Pose6D, RobotCapabilities, WorldState
from openral_reasoner.palette import RSkillToolEntry, ToolPalette
from openral_reasoner.tool_use import render_robot_context_prompt

from sbench_ros.core.model import Part, as_text
from sbench_ros.core.perception import Item, Observation
from sbench_ros.core.skills import SKILLS, TARGETED, SkillType
from sbench_ros.core.templates import render

SKILL_PREFIX = "sbench/"
SYSTEM_PROMPT: str = render_robot_context_prompt(
    RobotCapabilities(locomotion=["wheeled"], has_vision=True, embodiment_tags=["mobile_franka"])
)

_MEMORY = "## MEMORY"
_HINT = "use {} to recall.)_"  # An arm with a cap names its tool as we spell it.
_ARGUMENTS = {
    "room": "The name of a room.",
    "object": "The id of an object in scene_objects.",
    "receptacle": "The id of a receptacle in scene_objects.",
}


def palette(arm_tools: Collection[str], *, looks: bool = True) -> Any:
    """The tools on offer. Without `looks`, it lacks all that OpenRAL lets one leave out."""
    return ToolPalette(
        skills=tuple(_skill(SKILLS[name]) for name in TARGETED),
        memory_available=looks and not {"MemoryWrite", "MemorySearch"}.isdisjoint(arm_tools),
        spatial_memory_available=looks
        and not {"RecallObject", "ResolvePlace"}.isdisjoint(arm_tools),
        detector_available=looks,
        scene_query_available=looks,
        task_progress_available=looks,
    )


def world_state(now: Observation) -> Any:
    """An observation for OpenRAL. Its stamp, which is printed, is 0: no prompt shows time."""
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
    """An item's whole description, as OpenRAL shows only one position for each label."""
    return render("agent/prompts/openral/label.j2", item=item)


def memory_block(parts: Sequence[Part]) -> str:
    """The memory as OpenRAL's text block, with captions in place of pictures."""
    text = "\n".join(as_text(parts))
    text = text.replace(_HINT.format("MemorySearch"), _HINT.format("memory_search"))
    return text if text.startswith(_MEMORY) else f"{_MEMORY}\n{text or '(none)'}"


def _skill(skill: SkillType) -> Any:
    arguments = {"target": skill.target, "destination": skill.destination}
    properties = {
        key: {"type": "string", "description": _ARGUMENTS[kind]}
        for key, kind in arguments.items()
        if kind
    }
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return RSkillToolEntry(
        rskill_id=SKILL_PREFIX + skill.name,
        description=f"{skill.summary} Give its parameters in goal_params_json.",
        actions=(skill.name,),
        goal_params_schema=schema,
    )
