"""The bridge: the only node that touches the simulator."""

import ctypes
import gc
from array import array
from typing import Any

from pydantic import TypeAdapter
from std_msgs.msg import Header

from sbench_ros.core.clock import STEP_NS
from sbench_ros.core.perception import EXO, WRIST, Observation
from sbench_ros.msg import Heartbeat
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.chunk_messages import chunk_from_msg, image_to_msg
from sbench_ros.nodes.common.convert import from_msg, pose_to_msg, stamp_of, to_msg
from sbench_ros.nodes.world.backlog import Backlog
from sbench_ros.nodes.world.clocks import Clock, LockstepClock, RealtimeClock
from sbench_ros.nodes.world.logging_node import LoggingNode
from sbench_ros.nodes.world.standard_topics import StandardTopics
from sbench_ros.skills.chunk_stream import NO_ACTIONS
from sbench_ros.storage.message_log import keep_as_recording
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.profiling import write_reading
from sbench_ros.world.robot.action_chunk import Chunk, ChunkError
from sbench_ros.world.robot.render_cache import RenderCache
from sbench_ros.world.robot.transforms import MAP
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.snapshot import Snapshot
from sbench_ros.world.state import Edit
from sbench_ros.world.world import World, WorldObservation

_SCENE_SPEC = TypeAdapter(SceneSpec)


class Bridge(LoggingNode):
    _unit_clock: Clock

    def __init__(self) -> None:
        super().__init__("bridge")
        self._settings = self.settings(WorldSettings)
        self._world: World | None = None
        self._renders = RenderCache()
        self._gives_glimpses = self._is_in_skill = self._has_begun = self._is_released = False
        has_map = self._settings.navigation != "teleport"
        self._standard_topics = StandardTopics(self, has_map=has_map)
        self._backlog = Backlog(self, is_served=self._settings.clock == "realtime")
        for topic in (names.OBSERVATION, names.HEARTBEAT, names.STATE, names.LOG, names.SKILL):
            self.advertise(topic)
        if self._settings.glimpses:
            self.advertise(names.GLIMPSE)
        self.subscribe(names.TICK, self._backlog.acknowledge)
        self.advertise_service(names.RESET_WORLD, self._reset)
        self.advertise_service(names.ADVANCE, self._advance)
        self._chunks: dict[str, int] = {}
        if self._settings.streams:
            self.subscribe(names.ACTION_CHUNK, self._on_chunk)
            self.advertise_service(names.PLAY, self._play)
        self.advertise_service(names.SNAPSHOT, self._snapshot)
        self.advertise_service(names.RELEASE, self._release)
        self.advertise_end(self._end_unit)

    def destroy_node(self) -> None:
        if self._world:
            self._world.close()
        super().destroy_node()

    def _running(self, epoch: int) -> World:
        self.require_epoch(epoch if self._has_begun else 0)
        assert self._world is not None
        return self._world

    async def _reset(self, request: Any, response: Any) -> None:
        # Only a query starts from a snapshot. A context must be the same for every arm.
        self.is_query = is_query = bool(request.snapshot_json)
        self._has_begun = self._is_released = False
        if self.folder.recording.exists():
            await self.begin_recording(request.epoch)
            return
        scene_spec = _SCENE_SPEC.validate_json(request.stage_json)
        is_new_house = self._world is None or self._world.simulation.scene_spec != scene_spec
        if self._world is None or is_new_house:
            if self._world:
                self._world.close()
            self._world = World(scene_spec, self._settings, self._renders)
        stored = request.snapshot_json
        snapshot = Snapshot.model_validate_json(stored) if stored else None
        self._world.begin(snapshot, [from_msg(edit, Edit) for edit in request.edits])
        is_realtime = is_query and self._settings.clock == "realtime"
        self._gives_glimpses, self._is_in_skill = is_query and self._settings.glimpses, False
        self._chunks = {}
        self._backlog.begin(keeps=is_realtime)
        await self.begin(request.epoch)
        self._standard_topics.begin(self._world)
        clock = RealtimeClock if is_realtime else LockstepClock
        self._unit_clock = clock(self, self._world, self._backlog.heartbeats, self._on_steps)
        self._has_begun = True
        if is_new_house:
            _free_memory()

    async def _release(self, request: Any, response: Any) -> None:
        self._running(request.epoch)
        self._is_released = True
        self._backlog.heartbeats.clear()
        self.recheck()

    def _end_unit(self) -> None:
        self.close_log()
        if self._has_begun:
            self._unit_clock.stop()
            if not self.is_query:
                keep_as_recording(self.folder, self.get_name())
        write_reading()

    async def _snapshot(self, request: Any, response: Any) -> None:
        world = self._running(request.epoch)
        response.snapshot_json = world.simulation.snapshot().model_dump_json()

    async def _advance(self, request: Any, response: Any) -> None:
        world = self._running(request.epoch)
        self._is_in_skill |= request.steps > 0
        if self.is_query:
            response.steps_left, response.interrupted = await self._unit_clock.advance(
                request.steps
            )
        elif request.steps:  # A context has no heartbeats.
            world.step += request.steps
            self._standard_topics.clock(world)
        if not response.interrupted:
            self._is_in_skill &= request.observe != "stop"
            edits = [from_msg(edit, Edit) for edit in request.edits]
            world.simulation.apply(*(edit for edit in edits if edit.op != "drive_back"))
            if request.observe:
                is_passing = request.observe == "passing"
                self._publish(world, world.look(request.events, passing=is_passing))
            else:
                response.state = to_msg(world.state(), epoch=self.epoch)
            for edit in (edit for edit in edits if edit.op == "drive_back"):
                world.simulation.apply(Edit("drive", pose=edit.pose))
        response.observation = world.observations

    def _on_chunk(self, message: Any) -> None:
        self._chunks[message.sender] = message.number
        try:
            chunk = chunk_from_msg(message)
        except ChunkError as error:
            self.get_logger().warning(f"A chunk was refused, and the robot holds: {error}")
            chunk = Chunk(0, STEP_NS, NO_ACTIONS, is_last=True)
        if self._world and self.epoch:
            self._world.playback.take(chunk)

    async def _play(self, request: Any, response: Any) -> None:
        world = self._running(request.epoch)
        await self.until(lambda: self._chunks.get(request.sender, 0) >= request.chunks)
        self._is_in_skill |= request.steps > 0
        left, _ = await self._unit_clock.advance(request.steps)
        response.interrupted, response.step = left > 0, world.step
        if request.rest and world.is_embodied:
            world.simulation.come_to_rest()
        response.base = pose_to_msg(world.backend.base)
        if world.is_embodied:
            body = world.simulation.body()
            response.arm, response.gripper = array("d", body.arm), float(body.gripper)
            response.gripping = bool(body.gripping)
        response.drops, response.waited_steps = world.playback.drops, world.playback.waited_steps
        for camera in (EXO, WRIST) if request.images and not left else ():
            world.backend.refresh()
            pixels = world.cameras.pixels(camera)
            response.images.append(image_to_msg(Header(frame_id=camera), pixels))

    def _on_steps(self, world: World, is_heartbeat: bool) -> None:
        self._standard_topics.clock(world)
        is_steered = self._settings.navigation == "external"
        if world.has_moved or (is_steered and isinstance(self._unit_clock, RealtimeClock)):
            self._standard_topics.motion(world, is_moving=world.has_moved)
        if is_heartbeat and not self._is_released:
            if self._gives_glimpses and self._is_in_skill:
                self.publish(names.GLIMPSE, self._stamped(world.glimpse()))
            self._backlog.heartbeats.add(world.step)
            self.publish(names.HEARTBEAT, Heartbeat(epoch=self.epoch, step=world.step))

    def _stamped(self, observation: Observation) -> Any:
        header = Header(stamp=stamp_of(observation.step), frame_id=MAP)
        message = to_msg(observation, header=header, epoch=self.epoch)
        for frame in message.frames:
            frame.header.stamp = header.stamp
        return message

    def _publish(self, world: World, look: WorldObservation) -> None:
        observation, entry = self._stamped(look.observation), to_msg(look.log, epoch=self.epoch)
        self._backlog.keep(observation, entry)
        self.publish(names.OBSERVATION, observation)
        self.publish(names.LOG, entry)
        self.publish(names.STATE, to_msg(look.state, epoch=self.epoch))
        self._standard_topics.mirror(world, observation)
        if not observation.passing:
            self.mark_stop()


def _free_memory() -> None:
    """Free the last house's memory, or Python and malloc would keep that of several."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
