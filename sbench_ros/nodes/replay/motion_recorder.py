"""The scripted executor of a query that is simulated again for its demonstrations."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sbench_ros.core.perception import EXO, WRIST
from sbench_ros.nodes.replay.recorded_decisions import WantedMotions
from sbench_ros.nodes.replay.recorded_motion import MOTION, RecordedMotion, frame_path
from sbench_ros.nodes.world.motion_node import MotionNode
from sbench_ros.skills.executors.physical import GoToPose
from sbench_ros.skills.executors.scripted import ScriptedExecutor
from sbench_ros.skills.manipulation import Manipulation, ManipulationPlanner
from sbench_ros.storage.unit_folder import show_progress
from sbench_ros.world.robot.cameras import Cameras
from sbench_ros.world.world import World


class MotionRecorder(ScriptedExecutor):
    """Saves each wanted manipulation in a folder of its own, without the drive to its stand."""

    def __init__(
        self, node: MotionNode, go: GoToPose, planner: ManipulationPlanner, wanted: WantedMotions
    ) -> None:
        super().__init__(node, go, planner, node.skill_settings)
        self._node, self._wanted = node, wanted

    async def _manipulate(self, manipulation: Manipulation) -> str:
        node, bridge = self._node, self._node.local_node("bridge")
        if node.goals not in self._wanted.goals:
            return await super()._manipulate(manipulation)
        world: World = bridge._running(node.epoch)
        motion = RecordedMotion(
            goal=node.goals, manipulation=manipulation, first_step=world.step, states=[], actions=[]
        )
        folder = self._wanted.folder / f"{world.step:09}-{node.goals}-{manipulation.verb}"
        with _recording(world, motion, folder, bridge.folder.path):
            return await super()._manipulate(manipulation)


@contextmanager
def _recording(world: World, motion: RecordedMotion, folder: Path, unit: Path) -> Iterator[None]:
    """Add each control step that the world plays to a motion, and then save that."""
    simulation, play = world.simulation, world.playback.play
    cameras = Cameras(simulation.scene, simulation.scene_spec.layout)

    def play_and_record(start: int, steps: int) -> bool:
        has_moved = False
        for step in range(start, start + steps):
            world.backend.refresh()
            for camera in (EXO, WRIST):
                path = frame_path(folder, camera, len(motion.states))
                path.write_bytes(cameras.frame(camera).jpeg)
            body = simulation.body()
            motion.states.append([*body.arm, body.gripper, body.base.x, body.base.y, body.base.yaw])
            has_moved |= play(step, 1)
            motion.actions.append(simulation.last_action)
            show_progress(unit)  # Rendering a long motion can outlast the watchdog.
        return has_moved

    folder.mkdir()
    world.playback.play = play_and_record  # type: ignore[method-assign]
    try:
        yield
    finally:
        world.playback.play = play  # type: ignore[method-assign]
        cameras.close()
    (folder / MOTION).write_text(motion.model_dump_json(), "utf-8")
