"""Stops a model that goes round in circles."""

from dataclasses import dataclass, field

from sbench_ros.agent.tools import ExecuteRskill, Wait
from sbench_ros.core.skills import HANDLING
from sbench_ros.core.tool import Tool, name_of

_MOST_ROUNDS = 3
_MOST_WITHOUT_A_SKILL = 8
# Asking again is harmless, and must not hide a loop either.
_UNCOUNTED = {name_of(Wait), "RecallObject", "ResolvePlace", "LocateInView"}


@dataclass
class LoopDetector:
    """One request's latest calls."""

    calls: list[str] = field(default_factory=list)
    since_skill: int = 0

    @property
    def must_act(self) -> bool:
        """Whether too many calls in a row have run no skill, as they could without end."""
        return self.since_skill >= _MOST_WITHOUT_A_SKILL

    def is_capped(self, call: Tool, *, takes_turns: bool = False) -> bool:
        """Whether this would begin a fourth round of one call, or of two in turn."""
        key = _identity(call)
        if name_of(type(call)) in _UNCOUNTED or not self.calls:
            return False
        is_turn = isinstance(call, ExecuteRskill) and call.skill in HANDLING
        if takes_turns and is_turn and key == self.calls[-1]:
            return False  # The executor's budget of steps ends that.
        cycles = ([key], [key, self.calls[-1]])
        return any(self.calls[-_MOST_ROUNDS * len(c) :] == c * _MOST_ROUNDS for c in cycles)

    def count(self, call: Tool, *, is_skill: bool) -> None:
        self.since_skill = 0 if is_skill else self.since_skill + 1
        if name_of(type(call)) not in _UNCOUNTED:
            self.calls = [*self.calls, _identity(call)][-2 * _MOST_ROUNDS :]


def _identity(call: Tool) -> str:
    return f"{name_of(type(call))}{call.model_dump(exclude={'rationale', 'reason'})!a}"
