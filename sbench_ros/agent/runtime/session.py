"""One unit's agent: it takes in what happens, writes its memory, and answers ticks."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel, ConfigDict

from sbench_ros.agent.llm.tool_caller import MOST_INVALID, CheckedReply, ToolCaller
from sbench_ros.agent.planners.base import (
    HouseInfo,
    LastSkill,
    Planner,
    PlannerInput,
    PlannerServices,
    RequestStatus,
)
from sbench_ros.agent.planners.loop_detector import LoopDetector
from sbench_ros.agent.planners.progress import ProgressJudge, RewardModel
from sbench_ros.agent.planners.registry import PLANNERS, why_no_pictures
from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.agent.tools import aimed
from sbench_ros.core.dialogue import (
    Answer,
    Event,
    MemoryEvent,
    MemoryFile,
    MemoryRead,
    ModelCall,
    Outcome,
    Prompt,
    Skill,
    Speech,
    TaskVerdict,
    Tick,
)
from sbench_ros.core.model import Model, ModelError, ModelOverflowError, Part, Stamped, stamps_in
from sbench_ros.core.perception import LogEntry, Observation
from sbench_ros.core.tokens import count_tokens
from sbench_ros.core.tool import Tool, name_of
from sbench_ros.memory.arm import Arm, Cue, Experience, Utterance

CAPPED = "That call was discarded, since you are going round in circles. Do something else."

Report = ModelCall | MemoryEvent | MemoryRead | Speech | TaskVerdict

_MOST_RESULTS = 8
_MOST_EVENTS = 8
_MOST_SAFETY_EVENTS = 64
_MORE = Event("safety", "There were more safety events than can be shown.")


@dataclass(frozen=True)
class TickResult:
    """What a tick leads to. `follow_up` is the trigger of a tick that is due at once."""

    tick: Tick
    skill: Skill | None = None
    answer: Answer | None = None
    cancel: bool = False
    follow_up: str = ""


@dataclass
class _ActiveRequest:
    """The state of one request, apart from the planner's own."""

    utterance: Utterance
    observation: int = 0  # That of its prompt.
    asked_in: str = ""
    has_interrupted: bool = False
    asked_at: int = 0  # The stamp of its first experience.
    time: str = ""
    has_read: bool = False
    results: tuple[str, ...] = ()  # Of the latest lookups.
    running: Skill | None = None
    before: Observation | None = None  # Where the running skill began.
    account: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()
    result: str = ""
    remark: str = ""
    invalid: int = 0
    loops: LoopDetector = field(default_factory=LoopDetector)


class _SessionState(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    memory: list[MemoryFile]
    unwritten: Experience
    now: Observation | None
    skills_run: int
    skills_left: int
    request: _ActiveRequest | None
    last: LastSkill | None
    planner: dict[str, Any]


class AgentSession:
    """The agent for one unit. Only what `save` returns reaches the next unit."""

    def __init__(
        self,
        arm: type[Arm],
        model: Model,
        house: HouseInfo,
        settings: SessionSettings,
        *,
        takes_images: bool,
        report: Callable[[Report], None],
        reward: RewardModel | None = None,
        planner: type[Planner] | None = None,
    ) -> None:
        self._caller = caller = ToolCaller(model, report)
        self._memory = MemoryManager(
            arm, caller, settings, report, takes_images=takes_images, rooms=house.rooms
        )
        judge = ProgressJudge(caller, settings.progress, reward, images=settings.judge_images)
        self._services = PlannerServices(
            caller,
            house,
            takes_images,
            lambda: self._memory.arm,
            judge,
            lambda: self._memory.with_supplied(self._shown),
            self._use_memory,
            report,
        )
        self._planner_class = planner or PLANNERS[settings.planner]
        self._why_no_pictures = why_no_pictures(self._planner_class, takes_images=takes_images)
        self._takes_turns = settings.takes_turns
        self._uses_oracle = settings.done_mode == "oracle"
        self._now: Observation | None = None
        self._serving: tuple[_ActiveRequest, Planner] | None = None
        self._skills_run = 0
        self._shown: list[Part] = []  # Of the memory, for the present decision.
        self._last_read: MemoryRead | None = None
        self.load, self.save, self.close = self._memory.load, self._memory.save, self._memory.close

    @property
    def running(self) -> Skill | None:
        """The skill that a tick has asked for, until `end_skill`."""
        return self._serving[0].running if self._serving else None

    def perceive(self, observations: Sequence[Observation], log: Sequence[LogEntry]) -> None:
        self._now = observations[-1] if observations else self._now
        self._memory.perceive(observations, log)
        if self._serving and self._uses_oracle:
            self._serving[0].account += tuple(event for entry in log for event in entry.events)

    def hear(self, prompt: Prompt) -> None:
        """Take a prompt. Context is written at once, and a request with its first subgoal."""
        memory = self._memory
        if prompt.is_request and memory.unwritten.heard:
            memory.write()
        inventory = self._now.inventory if self._now else ()
        indicated = next((item for item in inventory if item.id == prompt.indicated), None)
        utterance = memory.hear(prompt, indicated)
        if prompt.is_request:
            room = self._now.room if self._now else ""
            request = _ActiveRequest(
                utterance, prompt.observation, room, bool(self._serving), memory.unwritten.stamp
            )
            request.time = prompt.time
            self._serving = request, self._planner_class(self._services, utterance)
            self._caller.skills_left = prompt.budget - self._skills_run
        else:
            memory.write(prompt.skill if prompt.skill.name else None)

    def end_skill(self, skill: Skill, refusal: str, *, canceled: bool = False) -> None:
        """Write a finished skill to memory, and tell the planner, before the next decision."""
        self._skills_run += 1
        self._caller.skills_left -= 1
        on_the_way = tuple(seen for seen in self._memory.unwritten.observations if seen.passing)
        self._memory.write(skill, refusal)
        if self._serving and self._now:
            request, planner = self._serving
            account = request.account if self._uses_oracle else None
            views = (request.before or self._now, self._now)
            request.running, request.before, request.account = None, None, ()
            planner.end_skill(LastSkill(skill, refusal, on_the_way, canceled, account), views)

    def tick(
        self,
        trigger: str,
        step: int | None = None,
        *,
        events: Sequence[Event] = (),
        glimpse: Observation | None = None,
        is_preempted: Callable[[], bool] = bool,
    ) -> TickResult:
        """Make at most one tool call. Events with text are kept until a decision shows them."""
        step = (self._now.step if self._now else 0) if step is None else step
        idle = Tick(step, trigger, "suppressed")
        if not self._serving or not self._now:
            return TickResult(replace(idle, reason="no_request"))
        request, planner = self._serving
        request.events = _events_to_show([*request.events, *events])
        if request.running:
            views = (request.before or self._now, glimpse) if glimpse else ()
            why = planner.watch(views) if trigger == "heartbeat" else ""
            return TickResult(replace(idle, reason=why or "skill_running"), cancel=bool(why))
        if trigger == "heartbeat" and not events:
            return TickResult(replace(idle, reason="idle"))

        self._recall(request, self._now, has_acted=planner.last is not None)
        must_act = request.loops.must_act
        status = RequestStatus(
            self._caller.skills_left, request.asked_in, request.has_interrupted, request.time
        )
        moment = PlannerInput(
            self._now, request.events, request.result, request.remark, must_act, status
        )
        if (reply := self._decide(planner, moment)) is None:
            self._serving = None
            answer = Answer(Outcome.OVERFLOW, self._memory.overflow)
            return TickResult(replace(idle, reason="overflow"), answer=answer)
        if is_preempted():
            return TickResult(replace(idle, reason="preempted"))
        if reply.call is None:
            return self._reject(replace(idle, outcome="invalid", reason=reply.remark), reply.remark)
        if request.loops.is_capped(reply.call, takes_turns=self._takes_turns):
            return self._reject(replace(idle, reason="retry_cap"), CAPPED)
        request.events, request.remark, request.invalid = (), reply.remark, 0
        return self._carry_out(reply.call, idle, self._now)

    def snapshot(self) -> dict[str, Any]:
        """The whole state as JSON data, for a reasoner that has to be started again."""
        request, planner = self._serving or (None, None)
        snapshot = _SessionState(
            memory=self.save(),
            unwritten=self._memory.unwritten,
            now=self._now,
            skills_run=self._skills_run,
            skills_left=self._caller.skills_left,
            request=request,
            last=planner.last if planner else None,
            planner=planner.state() if planner else {},
        )
        return snapshot.model_dump(mode="json")

    def restore(self, data: dict[str, Any]) -> None:
        """Restore what `snapshot` returned. Raises `ValueError` if it is damaged."""
        snapshot = _SessionState.model_validate(data)
        self.load(snapshot.memory)
        self._memory.unwritten, self._now = snapshot.unwritten, snapshot.now
        self._skills_run, self._caller.skills_left = snapshot.skills_run, snapshot.skills_left
        if snapshot.request:
            planner = self._planner_class(self._services, snapshot.request.utterance)
            planner.last = snapshot.last
            planner.load(snapshot.planner)
            self._serving = snapshot.request, planner

    def _recall(self, request: _ActiveRequest, now: Observation, *, has_acted: bool) -> None:
        """Get what this decision is shown, and report it unless the writes' events tell it."""
        memory, asked = self._memory, request.utterance
        # The latest result is shown apart, and takes its share of the budget.
        is_latest = (
            request.result and request.results and request.results[-1].endswith(request.result)
        )
        taken = math.ceil(count_tokens([request.result])) if is_latest else 0
        budget = memory.budget and max(1, memory.budget - taken)
        cue = Cue(asked.text, now, budget, asked.indicated, request.asked_at, request.time)
        self._shown = memory.recall(cue, request.results[: -1 if is_latest else None])
        if not request.has_read or memory.arm.selects or budget:
            read = replace(memory.as_read(request.observation, self._shown), has_acted=has_acted)
            if not request.has_read or replace(read, has_acted=False) != self._last_read:
                self._services.report(read)
            request.has_read, self._last_read = True, replace(read, has_acted=False)

    def _decide(self, planner: Planner, moment: PlannerInput) -> CheckedReply[Tool] | None:
        """Ask the planner. None if memory overflows the window, for it or for the writer."""
        memory = self._memory
        if self._why_no_pictures and memory.is_of_pictures(self._shown):
            raise ModelError(self._why_no_pictures)
        try:
            return None if memory.overflow else planner.decide(moment)
        except ModelOverflowError as error:
            if not (self._shown or moment.result):
                raise ModelError(f"{error} It had no memory in it; serve a longer one.") from None
            memory.overflow = str(error)
            return None

    def _reject(self, tick: Tick, remark: str) -> TickResult:
        assert self._serving
        request = self._serving[0]
        request.remark, request.invalid = remark, request.invalid + 1
        if request.invalid < MOST_INVALID:
            return TickResult(tick, follow_up="invalid_reply")
        self._serving = None
        return TickResult(tick, answer=Answer(Outcome.PROTOCOL, remark, remark == CAPPED))

    def _carry_out(self, call: Tool, tick: Tick, now: Observation) -> TickResult:
        assert self._serving
        request, planner = self._serving
        action = planner.carry_out(call, now)
        arguments = json.dumps(call.model_dump())
        tick = replace(tick, outcome="called", tool=name_of(type(call)), arguments_json=arguments)
        request.loops.count(call, is_skill=bool(action.skill))
        request.result = action.result
        if action.answer:
            self._serving = None
            return TickResult(tick, answer=action.answer)
        if action.skill:
            request.running = aimed(action.skill, now, self._services.house.receptacle_kinds)
            request.before = now
            return TickResult(tick, skill=request.running)
        return TickResult(tick, follow_up="tool_result")

    def _use_memory(self, call: Tool) -> str:
        assert self._now
        assert self._serving
        request, planner = self._serving
        result = self._memory.use(call, self._now)
        arm = self._memory.arm
        if arm.keeps_results and isinstance(call, arm.lookups):
            head = f"{name_of(type(call))} {json.dumps(call.model_dump())} gave:"
            request.results = (
                *request.results,
                Stamped(f"{head}\n{result}", *stamps_in([result])),
            )[-_MOST_RESULTS:]
        read = self._memory.looked_up(request.observation, call, result)
        self._services.report(replace(read, has_acted=planner.last is not None))
        return result


def _events_to_show(events: Sequence[Event]) -> tuple[Event, ...]:
    """The events to show, top tier first. Safety events are never dropped without notice."""
    news = sorted(dict.fromkeys(event for event in events if event.text), key=lambda e: e.tier)
    safety = [event for event in news if event.tier == _MORE.tier]
    others = news[len(safety) :][:_MOST_EVENTS]
    if len(safety) > _MOST_SAFETY_EVENTS:
        safety = [*safety[: _MOST_SAFETY_EVENTS - 2], _MORE, safety[-1]]
    return (*safety, *others)
