"""The `stepwise` planner: one subgoal a turn, from a prompt that is built afresh each time."""

from collections.abc import Sequence
from dataclasses import dataclass

from sbench_ros.agent._caller import Caller, Reply
from sbench_ros.agent._tools import Abort, Done, ExecuteRskill, Wait
from sbench_ros.contract._dialogue import Skill
from sbench_ros.contract._model import Part, Picture
from sbench_ros.contract._perception import EXO, Observation
from sbench_ros.contract._templates import render
from sbench_ros.memory._arm import Utterance

Decision = ExecuteRskill | Wait | Done | Abort

_TOOLS: tuple[type[Decision], ...] = (ExecuteRskill, Wait, Done, Abort)
_MOST_PASSING_FRAMES = 4


@dataclass(frozen=True)
class House:
    """All that an agent is told of the house."""

    rooms: tuple[str, ...]
    receptacle_kinds: tuple[str, ...]


@dataclass(frozen=True)
class LastSkill:
    skill: Skill
    refusal: str
    on_the_way: tuple[Observation, ...]


class Stepwise:
    """Serves one request. It knows the request, and of its own past only the last skill."""

    triggers = ("request", "skill_ended", "invalid_reply")

    def __init__(self, caller: Caller, house: House, request: Utterance, *, images: bool) -> None:
        self._caller = caller
        self._house = house
        self._request = request
        self._images = images
        self._remark = ""
        self.last: LastSkill | None = None

    def decide(self, memory: Sequence[Part], now: Observation) -> Reply[Decision]:
        parts: list[Part] = [
            render("agent/prompts/house.j2", house=self._house),
            *(memory or ["(empty)"]),
            render("agent/prompts/turn.j2", request=self._request, last=self.last, observation=now),
        ]
        if self._images:
            parts += self._pictures(now)
        system = render("agent/prompts/stepwise_system.j2")
        reply = self._caller.ask("planner", system, parts, _TOOLS, self._remark)
        self._remark = reply.remark
        return reply

    def _pictures(self, now: Observation) -> list[Picture]:
        """The present exo view comes last, where tiling keeps it largest."""
        passed = self.last.on_the_way[-_MOST_PASSING_FRAMES:] if self.last else ()
        earlier = [Picture(f"On the way, {o.room}", f.jpeg) for o in passed for f in o.frames]
        present = sorted(now.frames, key=lambda frame: frame.camera == EXO)
        return earlier + [Picture(f"Now, {frame.camera}", frame.jpeg) for frame in present]
