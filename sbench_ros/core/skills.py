"""The skills that an agent can command. Tools, prompts, executors and the scorer read this table.

CONTRIBUTING.md has the steps for adding one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Argument = Literal["room", "object", "receptacle"]


@dataclass(frozen=True)
class SkillType:
    """One kind of skill. `usage` and `summary` are prompt text, for our planners and OpenRAL."""

    name: str
    target: Argument | None = None
    destination: Argument | None = None
    usage: str = ""
    summary: str = ""
    picks: bool = False
    places: bool = False
    works_door: bool = False

    @property
    def uses_arm(self) -> bool:
        return self.picks or self.places or self.works_door


_DOOR_USAGE = "work the door or drawer of the target receptacle."
_ALL = (
    SkillType("navigate", "room", usage="drive to the target room.", summary="Drive to a room."),
    SkillType(
        "pick",
        "object",
        usage="take the target object. The gripper holds one thing.",
        summary="Take an object. The gripper holds one thing.",
        picks=True,
    ),
    SkillType(
        "place",
        "receptacle",
        usage="put what you hold on or in the target receptacle.",
        summary="Put what is held on or in a receptacle.",
        places=True,
    ),
    SkillType(
        "pick_and_place",
        "object",
        "receptacle",
        usage="move the target object to the destination receptacle.",
        summary="Move an object to a receptacle in the same room.",
        picks=True,
        places=True,
    ),
    SkillType(
        "open",
        "receptacle",
        usage=_DOOR_USAGE,
        summary="Open the door or drawer of a receptacle.",
        works_door=True,
    ),
    SkillType(
        "close",
        "receptacle",
        usage=_DOOR_USAGE,
        summary="Close the door or drawer of a receptacle.",
        works_door=True,
    ),
    SkillType("wait"),
)

SKILLS = {skill.name: skill for skill in _ALL}
TARGETED = tuple(skill.name for skill in _ALL if skill.target)
PICKING = tuple(skill.name for skill in _ALL if skill.picks)
PLACING = tuple(skill.name for skill in _ALL if skill.places)
DOORS = tuple(skill.name for skill in _ALL if skill.works_door)
HANDLING = tuple(skill.name for skill in _ALL if skill.uses_arm)


def grouped(text_of: Callable[[SkillType], str]) -> list[str]:
    """Lines such as `open, close: TEXT`, in the table's order. Skills with no text are left out."""
    names: dict[str, list[str]] = {}
    for skill in filter(text_of, _ALL):
        names.setdefault(text_of(skill), []).append(skill.name)
    return [f"{', '.join(group)}: {text}" for text, group in names.items()]
