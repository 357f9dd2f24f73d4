"""One unit's agent: it takes in what happens, writes its memory, and answers ticks."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sbench_ros.agent._caller import MOST_INVALID, Caller
from sbench_ros.agent._stepwise import House, LastSkill, Stepwise
from sbench_ros.agent._tools import Abort, Done
from sbench_ros.contract._dialogue import (
    Answer,
    MemoryEvent,
    MemoryFile,
    ModelCall,
    Outcome,
    Prompt,
    Skill,
    Tick,
)
from sbench_ros.contract._model import Model
from sbench_ros.contract._names import fold
from sbench_ros.contract._perception import LogEntry, Observation
from sbench_ros.memory._arm import Arm, ArmKit, Experience, Utterance

_HEADER = "memory.json"
_FORMAT = 1


@dataclass(frozen=True)
class Turn:
    """What a tick leads to: a skill, an answer, or neither."""

    tick: Tick
    skill: Skill | None = None
    answer: Answer | None = None


class Mind:
    """Nothing of one unit reaches the next, but for what `save` returns."""

    def __init__(
        self,
        arm: type[Arm],
        model: Model,
        house: House,
        *,
        takes_images: bool,
        frame_budget: int,
        report: Callable[[ModelCall | MemoryEvent], None],
    ) -> None:
        self._caller = Caller(model, report)
        self._arm = arm(ArmKit(self._caller.write, takes_images, frame_budget))
        self._house = house
        self._report = report
        self._unwritten = Experience(stamp=1)
        self._now: Observation | None = None
        self._planner: Stepwise | None = None
        self._invalid = self._skills_run = 0

    def load(self, memory: Sequence[MemoryFile]) -> None:
        files = {file.name: file.data for file in memory}
        header = json.loads(files.pop(_HEADER))
        if header["format"] != _FORMAT:
            raise ValueError(f"this release reads memory format {_FORMAT}, not {header['format']}")
        self._unwritten = Experience(header["next_stamp"])
        self._arm.load(files)

    def save(self) -> list[MemoryFile]:
        header = json.dumps({"format": _FORMAT, "next_stamp": self._unwritten.stamp})
        files = {**self._arm.save(), _HEADER: header.encode()}
        return [MemoryFile(name, data) for name, data in files.items()]

    def perceive(self, observations: Sequence[Observation], log: Sequence[LogEntry]) -> None:
        self._now = observations[-1] if observations else self._now
        self._unwritten = replace(
            self._unwritten,
            observations=(*self._unwritten.observations, *observations),
            log=(*self._unwritten.log, *log),
        )

    def hear(self, prompt: Prompt) -> None:
        """Context is written at once. A request is written with its first subgoal."""
        if prompt.is_request and self._unwritten.heard:
            self._write()
        inventory = self._now.inventory if self._now else ()
        indicated = next((item for item in inventory if item.id == prompt.indicated), None)
        utterance = Utterance(prompt.text, indicated)
        if prompt.text:
            self._unwritten = replace(self._unwritten, heard=(utterance,))
        if prompt.is_request:
            images = self._arm.kit.takes_images
            self._planner = Stepwise(self._caller, self._house, utterance, images=images)
            self._invalid = 0
            self._caller.skills_left = prompt.budget - self._skills_run
        else:
            self._write(prompt.skill if prompt.skill.name else None)

    def end_skill(self, skill: Skill, refusal: str) -> None:
        """Memory is written before the next decision."""
        self._skills_run += 1
        self._caller.skills_left -= 1
        if self._planner:
            on_the_way = tuple(seen for seen in self._unwritten.observations if seen.passing)
            self._planner.last = LastSkill(skill, refusal, on_the_way)
        self._write(skill, refusal)

    def suppression(self, trigger: str) -> str:
        """Why a tick with this trigger would not reach the model. Empty if it would."""
        if self._planner is None:
            return "no_request"
        return "" if trigger in self._planner.triggers else "skill_running"

    def tick(self, trigger: str, step: int | None = None) -> Turn:
        """At most one model call, and at most one tool call."""
        step = (self._now.step if self._now else 0) if step is None else step
        if (reason := self.suppression(trigger)) or not self._planner or not self._now:
            return Turn(Tick(step, trigger, "suppressed", reason))
        reply = self._planner.decide(self._arm.read(), self._now)
        call = reply.call
        if call is None:
            self._invalid += 1
            spent = (
                Answer(Outcome.PROTOCOL, reply.remark) if self._invalid >= MOST_INVALID else None
            )
            return Turn(Tick(step, trigger, "invalid", reply.remark), answer=spent)
        self._invalid = 0
        tick = Tick(step, trigger, "called", "", type(call).__name__, json.dumps(call.model_dump()))
        if isinstance(call, Done | Abort):
            return Turn(
                tick, answer=Answer(Outcome.DONE if isinstance(call, Done) else Outcome.ABORT)
            )
        return Turn(tick, skill=self._aimed(call.command, self._now))

    def _aimed(self, skill: Skill, now: Observation) -> Skill:
        """Models give `place` its receptacle in either argument, and anything in the other."""
        if skill.name != "place":
            return skill
        here = [item for item in now.inventory if item.is_receptacle]
        known = {*self._house.receptacle_kinds, *(item.id for item in here)}
        objects = {word for i in now.inventory if i not in here for word in (i.id, i.kind)}
        target, other = fold(skill.target), fold(skill.destination)
        is_swapped = other and target not in known and (other in known or target in {*objects, ""})
        return Skill("place", skill.destination if is_swapped else skill.target)

    def _write(self, skill: Skill | None = None, refusal: str = "") -> None:
        experience = replace(self._unwritten, skill=skill, refusal=refusal)
        self._unwritten = Experience(experience.stamp + 1)
        before = self._shown()
        self._arm.write(experience)
        after = self._shown()
        added = tuple(line for line in after if line not in before)
        removed = tuple(line for line in before if line not in after)
        self._report(MemoryEvent(experience.stamp, added, removed))

    def _shown(self) -> dict[str, None]:
        return dict.fromkeys(p if isinstance(p, str) else p.caption for p in self._arm.read())
