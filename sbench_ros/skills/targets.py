"""Resolves a skill's targets, and refuses a skill that cannot start.

A refusal depends only on what the agent can know: the room's inventory, the gripper, and whether a
kind of furniture has a door. So its text tells the agent nothing new.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.name_matching import fold
from sbench_ros.core.skills import SKILLS
from sbench_ros.world.layout import Layout
from sbench_ros.world.observation_filter import in_the_open
from sbench_ros.world.state import ObjectState, ReceptacleState, WorldState

NOT_HERE = "The target is not in this room's inventory."

Thing = TypeVar("Thing", ObjectState, ReceptacleState)


@dataclass(frozen=True)
class Targets:
    """What a skill means. A refused skill still means what can be told from its words."""

    item: ObjectState | None = None
    receptacle: ReceptacleState | None = None
    receptacle_kind: str = ""
    room: str = ""
    refusal: str = ""


def resolve(skill: Skill, state: WorldState, layout: Layout) -> Targets:
    """Find the skill's targets by id, or by a kind that the room has once."""
    if not (known := SKILLS.get(skill.name)):
        return Targets(refusal=f"There is no such skill. The skills are {', '.join(SKILLS)}.")
    if known.target == "room":
        if fold(skill.target) in layout.room_named:
            return Targets(room=fold(skill.target))
        return Targets(refusal="There is no such room in the list of rooms.")

    item, receptacle, kind, refusals = None, None, "", []
    if known.target == "object":
        item, refusal = _find(skill.target, state.objects, state)
        refusals += [refusal, "The gripper is not empty." if known.picks and state.held else ""]
    if "receptacle" in (known.target, known.destination):
        words = skill.destination if known.destination else skill.target
        receptacle, refusal = _find(words, state.receptacles, state)
        kind = receptacle.kind if receptacle else fold(words)
        refusals.append(refusal)
        if known.works_door and receptacle and not receptacle.door:
            refusals.append("The target has no door or drawer.")
    kind = kind if kind in layout.receptacle_kinds else ""
    return Targets(item, receptacle, kind, refusal=next(filter(None, refusals), ""))


def _find(words: str, things: Sequence[Thing], state: WorldState) -> tuple[Thing | None, str]:
    wanted = fold(words)
    here = {thing.id for thing in in_the_open(state)}
    named = [t for t in things if wanted in (t.id, t.kind, f"{t.color} {t.kind}")]
    match [thing for thing in named if thing.id in here]:
        case [thing]:
            return thing, ""
        case []:
            return (named[0] if len(named) == 1 else None), NOT_HERE
        case _:
            return None, "Several things in this room are of that kind. Give an id."
