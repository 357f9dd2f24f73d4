"""The reasoner: the agent's side of the graph. It is told nothing of the episode."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from sbench_ros.agent.llm.cache import CachedModel
from sbench_ros.agent.llm.cache_proxy import ProxiedModel
from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.runtime.checkpoint import CheckpointError, CheckpointFile, UnitAssignment
from sbench_ros.agent.runtime.event_loop import EventLoop
from sbench_ros.agent.runtime.graph_interface import GoalResult, Result
from sbench_ros.agent.runtime.inbox import Inbox
from sbench_ros.agent.runtime.session import AgentSession, Report
from sbench_ros.agent.settings import ReasonerSettings, own_planner
from sbench_ros.core.dialogue import Answer, Event, MemoryFile, Prompt, Speech, Tick
from sbench_ros.core.perception import LogEntry, Observation
from sbench_ros.core.plugins import load_plugin
from sbench_ros.nodes.agent.catch_up import catch_up
from sbench_ros.nodes.agent.skill_client import SkillClient
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg, to_msg
from sbench_ros.nodes.common.node import GraphNode, UnitError
from sbench_ros.nodes.common.threads import run_in_thread

_TOPICS = {topic.type: topic for topic in names.TOLD}


class Reasoner(GraphNode):
    """The `Port` of each unit's driver."""

    def __init__(self) -> None:
        super().__init__("reasoner")
        self._settings = settings = self.settings(ReasonerSettings)
        self._agent = settings.build_agent()
        self._reward = settings.build_reward()
        self._snapshot = CheckpointFile(Path(settings.state))
        self._new_mind: Callable[..., AgentSession] = AgentSession
        self._event_loop: EventLoop | None = None
        self._early: list[Callable[[EventLoop], None]] | None = None
        self._alarm: Any = None
        for topic in names.TOLD:
            self.advertise(topic)
        self._feed(names.OBSERVATION, Observation, lambda d, seen: d.inbox.observe(seen))
        if settings.privileged:
            self._feed(names.LOG, LogEntry, lambda d, entry: d.inbox.log(entry))
        if settings.glimpses:
            self._feed(names.GLIMPSE, Observation, lambda d, seen: d.inbox.glance(seen))
        self._feed(names.PROMPT, Prompt, EventLoop.prompt)
        self._feed(names.EVENT, Event, EventLoop.post)
        self.subscribe(names.HEARTBEAT, lambda beat: self._take(lambda d: d.beat(beat.step)))
        self.skills = SkillClient(self, self._on_skill_end)
        self.advertise_service(names.RESET_AGENT, self._reset)
        self.advertise_service(names.SAVE_MEMORY, self._save)
        self.advertise_end(self._finish)
        if settings.clock == "realtime" and self._snapshot.path.exists():
            self._set_alarm(0.0, self._come_back)

    def tell(self, news: Report | Tick | Answer) -> None:
        if isinstance(news, Speech):
            self.publish(names.SAY, String(data=news.text))
        else:
            message = to_msg(news, epoch=self.epoch)
            self.publish(_TOPICS[type(message)], message)

    async def run_in_thread(self, work: Callable[[], Result]) -> Result:
        return await run_in_thread(self, work)

    async def _reset(self, request: Any, response: Any) -> None:
        self._finish()
        house = HouseInfo(tuple(request.rooms), tuple(request.receptacle_kinds))
        assignment = UnitAssignment(request.epoch, request.arm, request.repeat, house)
        # Only a query starts from a memory.
        event_loop = self._new_driver(assignment, is_query=bool(request.memory))
        if request.memory:
            event_loop.session.load([from_msg(file, MemoryFile) for file in request.memory])
        await self.skills.ready()
        await self.begin(request.epoch)
        await event_loop.checkpoint()
        self._event_loop = event_loop

    async def _come_back(self) -> None:
        """Take up the query that a killed reasoner was serving, or else end the process."""
        try:
            checkpoint = self._snapshot.read()
            event_loop = self._new_driver(checkpoint.assignment, is_query=True)
            try:
                event_loop.session.restore(checkpoint.session)
            except ValueError as error:
                raise self._snapshot.damaged(error) from None
            early: list[Callable[[EventLoop], None]] = []
            self._early = early
            await self.skills.ready()
            await self.begin(checkpoint.assignment.epoch)
            missed = await catch_up(self, checkpoint, event_loop.inbox)
        except CheckpointError as error:
            raise SystemExit(f"it cannot come back: {error}") from None
        self._sent.update(missed.published)
        self.skills.inherited = goal.id if (goal := checkpoint.course.goal) else ""
        self._event_loop, self._early = event_loop, None
        event_loop.resume(checkpoint, missed.unanswered)
        for event in missed.events:
            event_loop.post(event)
        for step in missed.heartbeats:
            event_loop.beat(step)
        for news in early:
            news(event_loop)
        await self._work()

    def _new_driver(self, assignment: UnitAssignment, *, is_query: bool) -> EventLoop:
        settings, arm = self._settings, load_plugin("arms", assignment.arm)
        if (arm.privileged or settings.session.done_mode == "oracle") != settings.privileged:
            raise UnitError(f"this reasoner was not started with the privilege of {assignment.arm}")
        model = self._agent.model(assignment.repeat)
        if identity := self._agent.identity:
            cached = ProxiedModel if settings.relayed else CachedModel
            model = cached(model, Path(settings.cache), identity, assignment.repeat)
        session = self._new_mind(
            arm,
            model,
            assignment.house,
            settings.session,
            takes_images=self._agent.takes_images,
            report=self.tell,
            reward=self._reward,
            planner=own_planner(self._agent),
        )
        is_realtime = is_query and settings.clock == "realtime"
        return EventLoop(
            assignment,
            session,
            self,
            Inbox(privileged=settings.privileged),
            glimpses=settings.glimpses,
            now=time.monotonic if is_realtime else None,
            keep=self._snapshot.write if is_realtime else None,
        )

    async def _save(self, request: Any, response: Any) -> None:
        self.require_epoch(request.epoch)
        assert self._event_loop
        response.memory = [to_msg(file) for file in self._event_loop.session.save()]

    def _finish(self) -> None:
        self._event_loop = None
        if self._settings.clock == "realtime":
            self._snapshot.remove()

    def _feed(
        self, topic: names.Topic, plain: type, give: Callable[[EventLoop, Any], None]
    ) -> None:
        self.subscribe(
            topic, lambda m: self._take(lambda event_loop: give(event_loop, from_msg(m, plain)))
        )

    async def _on_skill_end(self, ending: GoalResult) -> None:
        await self._take(lambda event_loop: event_loop.end_skill(ending))

    async def _take(self, news: Callable[[EventLoop], None]) -> None:
        if self._early is not None:
            self._early.append(news)
        elif self._event_loop:
            news(self._event_loop)
            await self._work()

    async def _work(self) -> None:
        if (
            self._event_loop
            and (wait_s := await self._event_loop.work()) is not None
            and not self._alarm
        ):
            self._set_alarm(wait_s, self._work)

    def _set_alarm(self, seconds: float, then: Callable[[], Any]) -> None:
        async def ring() -> None:
            if self._alarm is alarm:
                self._alarm = None
                self.destroy_timer(alarm)
                await then()

        self._alarm = alarm = self.create_timer(max(seconds, 0.001), ring, self.group)
