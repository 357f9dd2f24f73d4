"""The true account of a skill: a record for the scorer, and sentences for the log."""

from dataclasses import dataclass

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.skills import DOORS, PICKING, PLACING
from sbench_ros.skills.targets import Targets
from sbench_ros.world.log_sentences import mention, whereabouts
from sbench_ros.world.state import GRIPPER, OPEN, ObjectState, WorldState

FINISHED = "finished"
REFUSED = "refused"
CANCELED = "canceled"
OVER_BUDGET = "over_budget"
CONTINUED = "continued"  # Another turn of a policy at the same skill.


@dataclass(frozen=True)
class SkillRecord:
    """One commanded skill, with its targets under the author's names."""

    skill: Skill
    status: str
    item: str = ""
    receptacle: str = ""
    receptacle_kind: str = ""
    mishap: str = ""


def record(
    skill: Skill, status: str, targets: Targets, before: WorldState, mishap: str = ""
) -> SkillRecord:
    item = _load(skill, targets, before) if skill.name == "place" else targets.item
    receptacle = targets.receptacle.name if targets.receptacle else ""
    name = item.name if item else ""
    return SkillRecord(skill, status, name, receptacle, targets.receptacle_kind, mishap)


def events(
    skill: Skill, status: str, targets: Targets, before: WorldState, after: WorldState
) -> list[str]:
    """What the robot did and how it ended, read from the states before and after."""
    if status == REFUSED:
        return [f"My skill {skill} was refused."]
    told = []
    carried = _load(skill, targets, before)
    if status == FINISHED and skill.name in PICKING and (item := targets.item):
        put_back = targets.receptacle and targets.receptacle.name == item.support
        if after.object_named[item.name].support == item.support and not put_back:
            told.append(f"I failed to grasp {mention(item)} {whereabouts(before, item)}.")
        else:
            told.append(f"I picked up {mention(item)} {whereabouts(before, item)}.")
            carried = item
    now = after.object_named[carried.name] if carried else None
    aim = targets.receptacle.name if targets.receptacle and skill.name in PLACING else GRIPPER
    if now and now.support not in (GRIPPER, aim):
        told.append(f"I dropped {mention(now)} {whereabouts(after, now)}.")
    if status == CANCELED:
        return [*told, f"My skill {skill} was canceled in the {after.room}."]
    if skill.name == "navigate" and after.room == targets.room:
        told.append(f"I went to the {after.room}.")
    elif skill.name == "navigate":
        told.append(f"I tried to go to the {targets.room}, and stopped in the {after.room}.")
    if receptacle := targets.receptacle:
        place = f"{mention(receptacle)} in the {after.room}"
        is_open = after.receptacle_named[receptacle.name].door == OPEN
        if skill.name in DOORS and is_open == (skill.name == "open"):
            told.append(f"I {'opened' if is_open else 'closed'} {place}.")
        elif skill.name in DOORS:
            told.append(f"I tried to {skill.name} {place}, and failed.")
        elif now and now.support == receptacle.name:
            told.append(f"I put {mention(now)} {whereabouts(after, now)}.")
        else:
            told.append(f"I tried to put something {receptacle.relation} {place}, and failed.")
    return told


def _load(skill: Skill, targets: Targets, before: WorldState) -> ObjectState | None:
    """What is in the gripper, or was when a `place` of several turns began."""
    return before.held or (targets.item if skill.name == "place" else None)
