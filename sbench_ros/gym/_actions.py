"""The environment's actions: three numbers, or a skill in words."""

import numpy as np
from gymnasium import spaces
from gymnasium.error import InvalidAction
from pydantic import ValidationError

from sbench_ros.agent.tools import ExecuteRskill
from sbench_ros.agent.turn import ANSWERS, Action, Turn
from sbench_ros.core.dialogue import Skill
from sbench_ros.core.name_matching import unknown
from sbench_ros.core.skills import SKILLS

ACTIONS = (*SKILLS, *ANSWERS)

_CHOICES = 256  # More than the objects that an episode may have.
_NOTHING = "nothing"  # The target where the room has none to choose, which is then refused.


def action_space() -> spaces.MultiDiscrete:
    return spaces.MultiDiscrete([len(ACTIONS), _CHOICES, _CHOICES])


def parse_action(action: object, turn: Turn) -> Action:
    """Raises `InvalidAction`."""
    words = [action] if isinstance(action, str) else action
    if isinstance(words, tuple | list) and words and all(isinstance(w, str) for w in words):
        return _from_words(*words)
    if action not in action_space():
        raise InvalidAction(
            f"{action!r} is no action. Give three numbers from the action space, or words such as "
            "('pick', 'red mug') and 'done'."
        )
    number, *indices = map(int, np.asarray(action))
    name = ACTIONS[number]
    if name in ANSWERS:
        return ANSWERS[name]
    lists = [turn.targets(kind) or [_NOTHING] for kind in _arguments(name)]
    return Skill(name, *(each[i % len(each)] for each, i in zip(lists, indices, strict=False)))


def _from_words(name: str, *targets: str) -> Action:
    if name not in ACTIONS:
        raise InvalidAction(unknown("action", name, ACTIONS))
    if len(targets) != len(wanted := _arguments(name)):
        raise InvalidAction(f"the action is {name}({', '.join(wanted)}), and it got {targets!r}")
    if not targets:
        return ANSWERS.get(name) or Skill(name)
    try:
        fields = dict(zip(("skill", "target", "destination"), (name, *targets), strict=False))
        return ExecuteRskill(**fields).command
    except ValidationError:
        raise InvalidAction(f"{name} needs short ids or names, and it got {targets!r}") from None


def _arguments(name: str) -> list[str]:
    skill = SKILLS.get(name)
    return [kind for kind in (skill.target, skill.destination) if kind] if skill else []
