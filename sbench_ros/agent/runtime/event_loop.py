"""Takes a session through one unit: prompts, ticks and skills, one thing at a time."""

import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from sbench_ros.agent.runtime.checkpoint import Checkpoint, RequestProgress, UnitAssignment
from sbench_ros.agent.runtime.graph_interface import GoalResult, GraphInterface, SkillGoal
from sbench_ros.agent.runtime.inbox import Inbox
from sbench_ros.agent.runtime.session import AgentSession, TickResult
from sbench_ros.agent.runtime.tick_scheduler import (
    HEARTBEAT,
    SAFETY,
    TickBatch,
    TickCause,
    TickScheduler,
)
from sbench_ros.core.dialogue import ERRORS, Answer, Event, Outcome, Prompt, Tick
from sbench_ros.core.model import ModelError, ModelMisconfiguredError, ModelUnreachableError

_OUTCOMES: dict[type, Outcome] = {
    ModelUnreachableError: Outcome.UNREACHABLE,
    ModelMisconfiguredError: Outcome.MISCONFIGURED,
}


class EventLoop:
    """Runs a session. The input methods only queue, so call `work` after each."""

    def __init__(
        self,
        assignment: UnitAssignment,
        session: AgentSession,
        graph: GraphInterface,
        inbox: Inbox,
        *,
        glimpses: bool = False,
        now: Callable[[], float] | None = None,
        keep: Callable[[Checkpoint], None] | None = None,
    ) -> None:
        """`now` is the clock of real time, and `keep` stores what a restart would need."""
        self.session, self.inbox = session, inbox
        self._assignment, self._graph, self._store = assignment, graph, keep
        self._glimpses, self._is_realtime = glimpses, now is not None
        self._scheduler = TickScheduler(now)
        self._progress = RequestProgress()
        self._prompt: Prompt | None = None
        self._ending: GoalResult | None = None
        self._beat: int | None = None
        self._last_beat = 0
        self._is_open = self._is_working = False

    def prompt(self, prompt: Prompt) -> None:
        if not (prompt.is_request and prompt.observation <= self._progress.request):
            self._prompt = prompt

    def post(self, event: Event) -> None:
        """Queue an event from outside. Between requests it waits for the next one."""
        self._scheduler.post(TickCause(replace(event, text=event.text or "(no details)")))
        if event.tier == SAFETY:
            self._cancel()

    def beat(self, step: int) -> None:
        if step <= self._last_beat:
            return
        self._skip_beat("coalesced")
        self._beat = self._last_beat = step
        if not self._is_open:
            self._skip_beat("no_request")

    def end_skill(self, ending: GoalResult) -> None:
        self._ending = ending
        if not ending.answer:
            self._scheduler.post(TickCause(Event("skill"), "skill_ended"))

    async def work(self) -> float | None:
        """Do all that is due. Returns the seconds until a deferred tick is, if there is one."""
        if self._is_working:
            return None
        self._is_working = True
        while job := self._next_job():
            try:
                await job()
            except ModelError as error:
                self._progress.answer = _failure(error)
                await self.checkpoint()
        self._is_working = False
        can_tick = self._is_open and not self._ending
        return self._scheduler.wait_s(expects_beat=self._expects_beat) if can_tick else None

    async def checkpoint(self) -> None:
        if keep := self._store:
            known = partial(
                Checkpoint,
                assignment=self._assignment,
                time_ns=time.time_ns(),
                perceived=self.inbox.taken,
                course=replace(self._progress),
                causes=self._scheduler.causes,
            )
            await self._graph.run_in_thread(lambda: keep(known(session=self.session.snapshot())))

    def resume(self, checkpoint: Checkpoint, unanswered: Prompt) -> None:
        """Continue from the checkpoint that the session has been restored from."""
        self._progress, self.inbox.taken = checkpoint.course, checkpoint.perceived
        self._is_open = unanswered.observation == self._progress.request
        self._prompt = None if self._is_open else unanswered
        for cause in checkpoint.causes:
            self._scheduler.post(cause)
        if self._progress.goal:
            self._start(self._progress.goal)

    @property
    def _expects_beat(self) -> bool:
        """Whether a heartbeat can come. In lockstep, time passes only during a skill."""
        return self._is_realtime or self._progress.goal is not None

    def _next_job(self) -> Callable[[], Awaitable[None]] | None:
        progress, ending = self._progress, self._ending
        if not self._is_open:
            is_ready = self._prompt and self.inbox.has(self._prompt.observation)
            return self._hear if is_ready else None
        if ending:
            return partial(self._end_skill, ending) if self.inbox.has(ending.observation) else None
        if progress.answer and not progress.goal:
            return self._answer
        is_watched = self._glimpses and progress.goal
        if self._beat is not None and (not is_watched or self.inbox.glimpse_at(self._beat)):
            self._scheduler.beat(self._beat)
            self._beat = None
        batch = self._scheduler.take(expects_beat=self._expects_beat)
        return partial(self._tick, batch) if batch else None

    async def _hear(self) -> None:
        prompt, self._prompt = self._prompt, None
        assert prompt
        request = prompt.observation if prompt.is_request else self._progress.request
        self._progress = RequestProgress(request)
        self._is_open = True
        self.session.perceive(*self.inbox.take(prompt.observation))
        await self._graph.run_in_thread(partial(self.session.hear, prompt))
        if prompt.is_request:
            self._scheduler.post(TickCause(Event("request"), "request"))
            await self.checkpoint()
        else:
            self._progress.answer = Answer(Outcome.REMEMBERED)

    async def _answer(self) -> None:
        assert self._progress.answer
        self._is_open = False
        self._skip_beat("no_request")
        self._graph.tell(self._progress.answer)

    async def _end_skill(self, ending: GoalResult) -> None:
        progress = self._progress
        goal, progress.goal, self._ending = progress.goal, None, None
        assert goal
        # An agent that gave up on a skill must not be scored if the executor was at fault.
        answers = [answer for answer in (progress.answer, ending.answer) if answer]
        errors = [answer for answer in answers if answer.outcome in ERRORS]
        progress.answer = next(iter(errors or answers), None)
        if not progress.answer:
            self.session.perceive(*self.inbox.take(ending.observation))
            end = partial(self.session.end_skill, canceled=ending.canceled)
            await self._graph.run_in_thread(partial(end, goal.skill, ending.refusal))
        await self.checkpoint()

    async def _tick(self, batch: TickBatch) -> None:
        progress = self._progress
        result = TickResult(Tick(batch.step or 0, batch.trigger, "suppressed", "error"))
        try:
            if not progress.answer:
                # No model is asked while a skill runs unwatched, so that needs no thread.
                tick, is_quick = self._ticker(batch), self.session.running and not self._glimpses
                result = tick() if is_quick else await self._graph.run_in_thread(tick)
            if result.follow_up:
                self._scheduler.post(TickCause(Event(result.follow_up), result.follow_up))
        except ModelError as error:
            result = replace(result, answer=_failure(error), cancel=True)
        self._scheduler.finish()
        progress.answer = progress.answer or result.answer
        if result.cancel:
            self._cancel()
        goal = SkillGoal(uuid.uuid4().hex, result.skill) if result.skill else None
        progress.goal = goal or progress.goal
        await self.checkpoint()
        # In lockstep the world moves on at the tick, so a cancel must be there first.
        await self._graph.skills.settled()
        if batch.step is not None or result.tick.reason != "error":
            self._graph.tell(result.tick)
        if goal:
            self._skip_beat("coalesced")
            self._start(goal)

    def _ticker(self, batch: TickBatch) -> Callable[[], TickResult]:
        return partial(
            self.session.tick,
            batch.trigger,
            batch.step,
            events=batch.events,
            glimpse=self.inbox.glimpse_at(batch.step),
            is_preempted=self._scheduler.is_preempted,
        )

    def _start(self, goal: SkillGoal) -> None:
        self._graph.skills.start(goal)
        if goal.is_canceled or self._scheduler.has_safety_event:
            self._cancel()

    def _cancel(self) -> None:
        if self._progress.goal:
            self._progress.goal = replace(self._progress.goal, is_canceled=True)
            self._graph.skills.cancel()

    def _skip_beat(self, reason: str) -> None:
        """Acknowledge the waiting heartbeat without a tick of the session."""
        for step in (self._scheduler.withdraw_beat(), self._beat):
            if step is not None:
                self._graph.tell(Tick(step, HEARTBEAT, "suppressed", reason))
        self._beat = None


def _failure(error: ModelError) -> Answer:
    return Answer(_OUTCOMES.get(type(error), Outcome.ERROR), str(error))
