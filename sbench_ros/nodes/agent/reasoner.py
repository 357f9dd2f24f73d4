"""The reasoner: the agent's side of the graph. It is told nothing of the episode."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from sbench_ros.agent.llm.cache import CachedModel
from sbench_ros.agent.llm.cache_proxy import RelayedModel
from sbench_ros.agent.planners.base import House
from sbench_ros.agent.runtime.checkpoint import Assignment, CheckpointError, CheckpointFile
from sbench_ros.agent.runtime.event_loop import Driver
from sbench_ros.agent.runtime.graph_interface import Ending, Result
from sbench_ros.agent.runtime.inbox import Inbox
from sbench_ros.agent.runtime.session import Mind, Report
from sbench_ros.agent.settings import ReasonerSettings, own_planner
from sbench_ros.core.dialogue import Answer, Event, MemoryFile, Prompt, Speech, Tick
from sbench_ros.core.perception import LogEntry, Observation
from sbench_ros.core.plugins import load_plugin
from sbench_ros.nodes.agent.catch_up import catch_up
from sbench_ros.nodes.agent.skill_client import SkillClient
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg, to_msg
from sbench_ros.nodes.common.node import GraphNode, UnitError
from sbench_ros.nodes.common.threads import think

_TOPICS = {topic.type: topic for topic in names.TOLD}


class Reasoner(GraphNode):
    """The `Port` of each unit's driver."""

    def __init__(self) -> None:
        super().__init__("reasoner")
        self._settings = settings = self.settings(ReasonerSettings)
        self._agent = settings.build_agent()
        self._reward = settings.build_reward()
        self._snapshot = CheckpointFile(Path(settings.state))
        self._new_mind: Callable[..., Mind] = Mind
        self._driver: Driver | None = None
        self._early: list[Callable[[Driver], None]] | None = None
        self._alarm: Any = None
        for topic in names.TOLD:
            self.offer(topic)
        self._feed(names.OBSERVATION, Observation, lambda d, seen: d.inbox.observe(seen))
        if settings.privileged:
            self._feed(names.LOG, LogEntry, lambda d, entry: d.inbox.log(entry))
        if settings.glimpses:
            self._feed(names.GLIMPSE, Observation, lambda d, seen: d.inbox.glance(seen))
        self._feed(names.PROMPT, Prompt, Driver.prompt)
        self._feed(names.EVENT, Event, Driver.post)
        self.listen(names.HEARTBEAT, lambda beat: self._take(lambda d: d.beat(beat.step)))
        self.skills = SkillClient(self, self._on_skill_end)
        self.serve(names.RESET_AGENT, self._reset)
        self.serve(names.SAVE_MEMORY, self._save)
        self.serve_end(self._finish)
        if settings.clock == "realtime" and self._snapshot.path.exists():
            self._set_alarm(0.0, self._come_back)

    def tell(self, news: Report | Tick | Answer) -> None:
        if isinstance(news, Speech):
            self.send(names.SAY, String(data=news.text))
        else:
            message = to_msg(news, epoch=self.epoch)
            self.send(_TOPICS[type(message)], message)

    async def think(self, work: Callable[[], Result]) -> Result:
        return await think(self, work)

    async def _reset(self, request: Any, response: Any) -> None:
        self._finish()
        house = House(tuple(request.rooms), tuple(request.receptacle_kinds))
        assignment = Assignment(request.epoch, request.arm, request.repeat, house)
        # Only a query starts from a memory.
        driver = self._new_driver(assignment, is_query=bool(request.memory))
        if request.memory:
            driver.mind.load([from_msg(file, MemoryFile) for file in request.memory])
        await self.skills.ready()
        await self.begin(request.epoch)
        await driver.checkpoint()
        self._driver = driver

    async def _come_back(self) -> None:
        """Take up the query that a killed reasoner was serving, or else end the process."""
        try:
            checkpoint = self._snapshot.read()
            driver = self._new_driver(checkpoint.assignment, is_query=True)
            try:
                driver.mind.restore(checkpoint.mind)
            except ValueError as error:
                raise self._snapshot.damaged(error) from None
            early: list[Callable[[Driver], None]] = []
            self._early = early
            await self.skills.ready()
            await self.begin(checkpoint.assignment.epoch)
            missed = await catch_up(self, checkpoint, driver.inbox)
        except CheckpointError as error:
            raise SystemExit(f"it cannot come back: {error}") from None
        self._sent.update(missed.published)
        self.skills.inherited = goal.id if (goal := checkpoint.course.goal) else ""
        self._driver, self._early = driver, None
        driver.resume(checkpoint, missed.unanswered)
        for event in missed.events:
            driver.post(event)
        for step in missed.heartbeats:
            driver.beat(step)
        for news in early:
            news(driver)
        await self._work()

    def _new_driver(self, assignment: Assignment, *, is_query: bool) -> Driver:
        settings, arm = self._settings, load_plugin("arms", assignment.arm)
        if (arm.privileged or settings.mind.done_mode == "oracle") != settings.privileged:
            raise UnitError(f"this reasoner was not started with the privilege of {assignment.arm}")
        model = self._agent.model(assignment.repeat)
        if identity := self._agent.identity:
            cached = RelayedModel if settings.relayed else CachedModel
            model = cached(model, Path(settings.cache), identity, assignment.repeat)
        mind = self._new_mind(
            arm,
            model,
            assignment.house,
            settings.mind,
            takes_images=self._agent.takes_images,
            report=self.tell,
            reward=self._reward,
            planner=own_planner(self._agent),
        )
        is_realtime = is_query and settings.clock == "realtime"
        return Driver(
            assignment,
            mind,
            self,
            Inbox(privileged=settings.privileged),
            glimpses=settings.glimpses,
            now=time.monotonic if is_realtime else None,
            keep=self._snapshot.write if is_realtime else None,
        )

    async def _save(self, request: Any, response: Any) -> None:
        self.require_epoch(request.epoch)
        assert self._driver
        response.memory = [to_msg(file) for file in self._driver.mind.save()]

    def _finish(self) -> None:
        self._driver = None
        if self._settings.clock == "realtime":
            self._snapshot.remove()

    def _feed(self, topic: names.Topic, plain: type, give: Callable[[Driver, Any], None]) -> None:
        self.listen(topic, lambda m: self._take(lambda driver: give(driver, from_msg(m, plain))))

    async def _on_skill_end(self, ending: Ending) -> None:
        await self._take(lambda driver: driver.end_skill(ending))

    async def _take(self, news: Callable[[Driver], None]) -> None:
        if self._early is not None:
            self._early.append(news)
        elif self._driver:
            news(self._driver)
            await self._work()

    async def _work(self) -> None:
        if self._driver and (wait_s := await self._driver.work()) is not None and not self._alarm:
            self._set_alarm(wait_s, self._work)

    def _set_alarm(self, seconds: float, then: Callable[[], Any]) -> None:
        async def ring() -> None:
            if self._alarm is alarm:
                self._alarm = None
                self.destroy_timer(alarm)
                await then()

        self._alarm = alarm = self.create_timer(max(seconds, 0.001), ring, self.group)
