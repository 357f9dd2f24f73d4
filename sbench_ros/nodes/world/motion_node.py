"""The base of the two nodes that move the world: the executor and the navigator."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from sbench_ros.episodes.unit import Unit
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.chunk_messages import chunk_to_msg, robot_state_from_msg
from sbench_ros.nodes.common.convert import from_msg, to_msg
from sbench_ros.nodes.common.node import GraphNode
from sbench_ros.nodes.common.threads import BackgroundJob, Result, run_in_thread
from sbench_ros.skills.chunk_stream import RobotState
from sbench_ros.skills.manipulation import ManipulationPlanner
from sbench_ros.skills.settings import SkillSettings
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.robot.action_chunk import Chunk
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.snapshot import Snapshot
from sbench_ros.world.state import Edit, WorldState


class MotionNode(GraphNode):
    unit: Unit

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.serves_outsider = False  # Whether it is busy for an outside client.
        self.world_settings = self.settings(WorldSettings)
        self.skill_settings = self.settings(SkillSettings)
        self.goal: Any = None
        self.goals = self._chunks = 0
        self._advance = self.client(names.ADVANCE)
        if self.world_settings.streams:
            self._play_chunks, self._snapshot = self.client(names.PLAY), self.client(names.SNAPSHOT)
            self.advertise(names.ACTION_CHUNK)
        self.advertise_service(names.begin_of(name), self.begin_unit)

    async def begin_unit(self, request: Any, response: Any) -> None:
        self.unit = Unit.model_validate_json(request.unit_json)
        self.goals = self._chunks = 0
        await self.begin(request.epoch)

    @property
    def partner(self) -> "MotionNode":
        """The other of the executor and the navigator. The two take turns."""
        nodes = self.executor.get_nodes()
        return next(node for node in nodes if isinstance(node, MotionNode) and node is not self)

    @property
    def is_embodied(self) -> bool:
        return self.world_settings.physical and self.unit.query is not None

    @property
    def is_realtime(self) -> bool:
        return self.world_settings.clock == "realtime" and self.unit.query is not None

    @property
    def is_canceled(self) -> bool:
        return bool(self.goal and self.goal.is_cancel_requested)

    def take_goal(self, goal: Any) -> None:
        self.goal, self.goals = goal, self.goals + 1

    def command(self, chunk: Chunk) -> None:
        self._chunks += 1
        about = {"sender": self.get_name(), "number": self._chunks, "goal": self.goals}
        self.publish(names.ACTION_CHUNK, chunk_to_msg(chunk, epoch=self.epoch, **about))

    async def play(self, steps: int = 0, *, images: bool = False, rest: bool = False) -> RobotState:
        mine = {"sender": self.get_name(), "chunks": self._chunks}
        reply = await self.call(self._play_chunks, steps=steps, images=images, rest=rest, **mine)
        return robot_state_from_msg(reply)

    def start_job(self, work: Callable[[], Result]) -> BackgroundJob[Result]:
        return BackgroundJob(self, work, lambda: self.is_canceled)

    async def run_in_thread(self, work: Callable[[], Result]) -> Result:
        return await run_in_thread(self, work)

    async def snapshot(self) -> Snapshot:
        return Snapshot.model_validate_json((await self.call(self._snapshot)).snapshot_json)

    async def manipulation_planner(self) -> ManipulationPlanner:
        """The planner that the executor and the navigator share, and never use at once."""
        settings = self.world_settings.model_dump_json()
        return await self.run_in_thread(lambda: _planner_for(self.unit.scene_spec, settings))

    async def state(self) -> WorldState:
        """Get the world's state, once no outside client drives. Every skill starts with it."""
        await self.discovered(lambda: not self.partner.serves_outsider)
        return from_msg((await self.call(self._advance)).state, WorldState)

    async def observe(self, events: Sequence[str]) -> int:
        """Publish an observation where the robot has stopped, and return its index."""
        return int((await self.call(self._advance, observe="stop", events=events)).observation)

    async def move(
        self,
        steps: int,
        edits: Sequence[Edit],
        should_continue: Callable[[int], bool],
        observe: str = "",
    ) -> Any:
        """Pass the steps and make the edits. Returns the last reply, or None if it was stopped.

        `should_continue` gets the steps left: at each heartbeat, or in real time at each step.
        """
        messages = [to_msg(edit) for edit in edits]
        while True:
            reply = await self.call(self._advance, steps=steps, edits=messages, observe=observe)
            if not reply.interrupted:
                return reply
            steps = reply.steps_left
            if not should_continue(steps):
                return None


@lru_cache(maxsize=1)
def _planner_for(scene_spec: SceneSpec, settings_json: str) -> ManipulationPlanner:
    return ManipulationPlanner(scene_spec, WorldSettings.model_validate_json(settings_json))
