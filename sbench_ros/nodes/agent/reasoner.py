"""The reasoner: the agent's side of the graph. It is told nothing of the episode."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from sbench_ros.agent.llm.cache import CachedModel, ReplyKey, ReplyStore
from sbench_ros.agent.llm.cache_proxy import ProxiedModel
from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.runtime.checkpoint import CheckpointError, CheckpointFile, UnitAssignment
from sbench_ros.agent.runtime.event_loop import EventLoop
from sbench_ros.agent.runtime.graph_interface import GoalResult, Result
from sbench_ros.agent.runtime.inbox import Inbox
from sbench_ros.agent.runtime.session import AgentSession, Report
from sbench_ros.agent.settings import ReasonerSettings, model_names, own_planner
from sbench_ros.core.dialogue import Answer, Event, Prompt, Speech, Tick
from sbench_ros.core.model import ModelError
from sbench_ros.core.perception import LogEntry, Observation
from sbench_ros.nodes.agent.catch_up import catch_up
from sbench_ros.nodes.agent.skill_client import SkillClient
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg, to_msg
from sbench_ros.nodes.common.memory_transfer import memory_from_msgs, memory_to_msgs
from sbench_ros.nodes.common.node import GraphNode, UnitError
from sbench_ros.nodes.common.threads import run_in_thread

_TOPICS = {topic.type: topic for topic in names.TOLD}


class Reasoner(GraphNode):
    """Connects each unit's `EventLoop` to the graph, as its `GraphInterface`."""

    def __init__(self) -> None:
        super().__init__("reasoner")
        self._settings = settings = self.settings(ReasonerSettings)
        self._agent = settings.build_agent()
        self._reward = settings.build_reward()
        self._checkpoint_file = CheckpointFile(Path(settings.state))
        self._new_session: Callable[..., AgentSession] = AgentSession
        self._event_loop: EventLoop | None = None
        self._deferred: list[Callable[[EventLoop], None]] | None = None
        self._timer: Any = None
        for topic in names.TOLD:
            self.advertise(topic)
        self._forward(names.OBSERVATION, Observation, lambda loop, seen: loop.inbox.observe(seen))
        if settings.privileged:
            self._forward(names.LOG, LogEntry, lambda loop, entry: loop.inbox.log(entry))
        if settings.glimpses:
            self._forward(names.GLIMPSE, Observation, lambda loop, seen: loop.inbox.glance(seen))
        self._forward(names.PROMPT, Prompt, EventLoop.prompt)
        self._forward(names.EVENT, Event, EventLoop.post)
        self.subscribe(names.HEARTBEAT, lambda m: self._deliver(lambda loop: loop.beat(m.step)))
        self.skills = SkillClient(self, self._on_skill_end)
        self.advertise_service(names.RESET_AGENT, self._reset)
        self.advertise_service(names.SAVE_MEMORY, self._save)
        self.advertise_end(self._finish)
        if settings.clock == "realtime" and self._checkpoint_file.path.exists():
            self._call_later(0.0, self._resume)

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
        event_loop = self._new_event_loop(assignment, is_query=bool(request.memory))
        if request.memory:
            event_loop.session.load(list(memory_from_msgs(request.memory)))
        await self.skills.ready()
        await self.begin(request.epoch)
        await event_loop.checkpoint()
        self._event_loop = event_loop

    async def _resume(self) -> None:
        """Resume the query that a killed reasoner was serving, or else end the process."""
        try:
            checkpoint = self._checkpoint_file.read()
            event_loop = self._new_event_loop(checkpoint.assignment, is_query=True)
            try:
                event_loop.session.restore(checkpoint.session)
            except ValueError as error:
                raise self._checkpoint_file.damaged(error) from None
            deferred: list[Callable[[EventLoop], None]] = []
            self._deferred = deferred
            await self.skills.ready()
            await self.begin(checkpoint.assignment.epoch)
            missed = await catch_up(self, checkpoint, event_loop.inbox)
        except CheckpointError as error:
            raise SystemExit(f"it cannot come back: {error}") from None
        self._sent.update(missed.published)
        self.skills.inherited = goal.id if (goal := checkpoint.course.goal) else ""
        self._event_loop, self._deferred = event_loop, None
        event_loop.resume(checkpoint, missed.unanswered)
        for event in missed.events:
            event_loop.post(event)
        for step in missed.heartbeats:
            event_loop.beat(step)
        for update in deferred:
            update(event_loop)
        await self._work()

    def _new_event_loop(self, assignment: UnitAssignment, *, is_query: bool) -> EventLoop:
        settings = self._settings
        arm, session_settings = settings.for_arm(assignment.arm)
        if (arm.privileged or settings.session.done_mode == "oracle") != settings.privileged:
            raise UnitError(f"this reasoner was not started with the privilege of {assignment.arm}")
        model = self._agent.model(assignment.repeat)
        is_realtime = is_query and settings.clock == "realtime"
        if self._agent.identity:
            cached = ProxiedModel if settings.relayed else CachedModel
            shared = Path(settings.shared_cache) if settings.shared_cache else None
            identify = partial(self._identify, is_realtime=is_realtime)
            model = cached(
                model, ReplyStore(Path(settings.cache), shared), identify, assignment.repeat
            )
        session = self._new_session(
            arm,
            model,
            assignment.house,
            session_settings,
            takes_images=self._agent.takes_images,
            report=self.tell,
            reward=self._reward,
            planner=own_planner(self._agent),
        )
        return EventLoop(
            assignment,
            session,
            self,
            Inbox(privileged=settings.privileged),
            glimpses=settings.glimpses,
            now=time.monotonic if is_realtime else None,
            keep=self._checkpoint_file.write if is_realtime else None,
        )

    def _identify(self, role: str, *, is_realtime: bool) -> ReplyKey:
        """In real time, another run's reply would spare the agent its time to think."""
        found = model_names(self._agent, role)
        return ReplyKey(found.own) if is_realtime else found

    async def _save(self, request: Any, response: Any) -> None:
        self.require_epoch(request.epoch)
        assert self._event_loop
        run = Path(self._settings.cache).parent
        response.memory = memory_to_msgs(self._event_loop.session.save(), run)

    def _finish(self) -> None:
        ended, self._event_loop = self._event_loop, None
        if ended:
            with suppress(ModelError):  # Its memory and its verdict are already safe.
                ended.session.close()
        if self._settings.clock == "realtime":
            self._checkpoint_file.remove()

    def _forward(
        self, topic: names.Topic, plain: type, give: Callable[[EventLoop, Any], None]
    ) -> None:
        self.subscribe(topic, lambda m: self._deliver(lambda loop: give(loop, from_msg(m, plain))))

    async def _on_skill_end(self, ending: GoalResult) -> None:
        await self._deliver(lambda loop: loop.end_skill(ending))

    async def _deliver(self, update: Callable[[EventLoop], None]) -> None:
        if self._deferred is not None:
            self._deferred.append(update)
        elif self._event_loop:
            update(self._event_loop)
            await self._work()

    async def _work(self) -> None:
        wait_s = await self._event_loop.work() if self._event_loop else None
        if wait_s is not None and not self._timer:
            self._call_later(wait_s, self._work)

    def _call_later(self, seconds: float, then: Callable[[], Any]) -> None:
        async def fire() -> None:
            if self._timer is timer:
                self._timer = None
                self.destroy_timer(timer)
                await then()

        self._timer = timer = self.create_timer(max(seconds, 0.001), fire, self.group)
