"""The `instant` executor: a skill is a few edits, each after a fixed time.

Times never depend on the outcome, so a skill that fails ends no earlier than one that works.
"""

from collections import Counter
from dataclasses import dataclass

from sbench_ros.core.clock import steps_in
from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import Pose
from sbench_ros.core.skills import PICKING, PLACING
from sbench_ros.skills.targets import Targets
from sbench_ros.world.layout import Layout, Receptacle
from sbench_ros.world.state import CLOSED, Edit, ObjectState, WorldState

DROPPED = "dropped"
GRASP_FAILED = "grasp_failed"

_HANDLING = steps_in(3.0)
_WAITING = steps_in(2.0)
_CROWD = 4  # Objects before one place to stand.


@dataclass(frozen=True)
class Motion:
    """Time passes, and then the edits are made."""

    steps: int
    edits: tuple[Edit, ...] = ()


def motions(
    skill: Skill, targets: Targets, state: WorldState, layout: Layout, mishap: str = ""
) -> list[Motion]:
    """The motions of a skill that was not refused, other than `navigate`."""
    if skill.name == "wait":
        return [Motion(_WAITING)]
    planned = []
    held = state.held
    if skill.name in PICKING and targets.item:
        planned.append(_pick(targets.item, layout, mishap))
        held = None if mishap else targets.item
    if receptacle := targets.receptacle:
        edits = [Edit("drive", pose=_stand_at(layout.receptacle_named[receptacle.name], state))]
        if skill.name not in PLACING:
            edits.append(Edit(skill.name, receptacle=receptacle.name))
        elif held and receptacle.door != CLOSED and mishap != DROPPED:
            edits.append(Edit("put", held.name, receptacle.name))
        planned.append(Motion(_HANDLING, tuple(edits)))
    return planned


def _stand_at(piece: Receptacle, state: WorldState) -> Pose:
    """Of several places, the first of those with the least crowded stretch before them."""
    if not piece.stands:
        return piece.stand
    there = (item.position for item in state.objects if item.support == piece.name)
    counts = Counter(piece.stand_for(*position[:2]) for position in there)
    return min(piece.stands, key=lambda stand: counts[stand] // _CROWD).pose


def _pick(item: ObjectState, layout: Layout, mishap: str) -> Motion:
    under = layout.receptacle_named.get(item.support)
    pose = under.stand_for(*item.position[:2]).pose if under else layout.room_named[item.room].pose
    edits = [Edit("drive", pose=pose)]
    if mishap != GRASP_FAILED:
        edits.append(Edit("hold", item.name))
    if mishap == DROPPED:
        edits.append(Edit("slip"))
    return Motion(_HANDLING, tuple(edits))
