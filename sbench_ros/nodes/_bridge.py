"""The bridge: the only node that touches the simulator."""

from typing import Any

from pydantic import TypeAdapter
from std_msgs.msg import Header

from sbench_ros.msg import Heartbeat
from sbench_ros.nodes import _names as names
from sbench_ros.nodes._convert import from_msg, stamp_of, to_msg
from sbench_ros.nodes._mirrors import Mirrors
from sbench_ros.nodes._node import GraphNode
from sbench_ros.world._frames import MAP
from sbench_ros.world._layout import Stage
from sbench_ros.world._settings import WorldSettings
from sbench_ros.world._snapshot import Snapshot
from sbench_ros.world._state import Edit
from sbench_ros.world._world import Look, World

_STAGE = TypeAdapter(Stage)


class Bridge(GraphNode):
    def __init__(self) -> None:
        super().__init__("bridge")
        self._settings = self.settings(WorldSettings)
        self._world: World | None = None
        self._acknowledged = 0
        self._mirrors = Mirrors(self)
        for topic in (names.OBSERVATION, names.HEARTBEAT, names.STATE, names.LOG):
            self.offer(topic)
        self.listen(names.TICK, self._on_tick)
        self.serve(names.RESET_WORLD, self._reset)
        self.serve(names.ADVANCE, self._advance)
        self.serve(names.SNAPSHOT, self._snapshot)
        self.serve_end()

    def destroy_node(self) -> None:
        if self._world:
            self._world.rig.close()
        super().destroy_node()

    def _running(self, epoch: int) -> World:
        self.require_epoch(epoch)
        assert self._world is not None
        return self._world

    async def _reset(self, request: Any, response: Any) -> None:
        stage = _STAGE.validate_json(request.stage_json)
        if self._world is None or self._world.simulation.stage != stage:
            if self._world:
                self._world.rig.close()
            self._world = World(stage, self._settings)
        snapshot = (
            Snapshot.model_validate_json(request.snapshot_json) if request.snapshot_json else None
        )
        self._world.begin(snapshot, [from_msg(edit, Edit) for edit in request.edits])
        self._acknowledged = 0
        await self.begin(request.epoch)
        self._mirrors.begin(self._world)

    async def _snapshot(self, request: Any, response: Any) -> None:
        world = self._running(request.epoch)
        response.snapshot_json = world.simulation.snapshot().model_dump_json()

    async def _advance(self, request: Any, response: Any) -> None:
        world = self._running(request.epoch)
        response.steps_left, response.interrupted = world.run_clock(request.steps)
        if request.steps:
            self._mirrors.clock(world)
        if response.interrupted:
            self.send(names.HEARTBEAT, Heartbeat(epoch=self.epoch, step=world.step))
            await self.until(lambda: self._acknowledged == world.step)
        else:
            world.simulation.apply(*(from_msg(edit, Edit) for edit in request.edits))
            if request.observe:
                self._publish(
                    world, world.look(request.events, passing=request.observe == "passing")
                )
            else:
                response.state = to_msg(world.state(), epoch=self.epoch)
        response.observation = world.observations

    def _on_tick(self, tick: Any) -> None:
        if tick.trigger == "heartbeat":
            self._acknowledged = tick.step

    def _publish(self, world: World, look: Look) -> None:
        header = Header(stamp=stamp_of(world.step), frame_id=MAP)
        observation = to_msg(look.observation, header=header, epoch=self.epoch)
        for frame in observation.frames:
            frame.header.stamp = header.stamp
        self.send(names.OBSERVATION, observation)
        self.send(names.LOG, to_msg(look.log, epoch=self.epoch))
        self.send(names.STATE, to_msg(look.state, epoch=self.epoch))
        self._mirrors.mirror(world, observation)
