"""What the bridge serves: a simulation with a clock, cameras and numbered observations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sbench_ros.core.clock import HEARTBEAT_STEPS
from sbench_ros.core.perception import EXO, UNLABELLED, WRIST, LogEntry, Observation
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.log_sentences import sighting
from sbench_ros.world.observation_filter import Thing, in_the_open, inventory
from sbench_ros.world.playback import Playback
from sbench_ros.world.robot.cameras import Cameras
from sbench_ros.world.robot.render_cache import RenderCache
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.simulation import Simulation
from sbench_ros.world.snapshot import Snapshot
from sbench_ros.world.state import Edit, WorldState


@dataclass(frozen=True)
class WorldObservation:
    """One moment as the agent, a privileged arm and the scorer each get it."""

    observation: Observation
    log: LogEntry
    state: WorldState


class World:
    """One scene, compiled once. `begin` starts the clock and the count of observations again."""

    def __init__(
        self, scene_spec: SceneSpec, settings: WorldSettings, renders: RenderCache | None = None
    ) -> None:
        self.simulation = Simulation(scene_spec, settings)
        self.backend = self.simulation.backend
        self.cameras = Cameras(self.simulation.scene, scene_spec.layout, renders, repr(scene_spec))
        self._perception = settings.perception
        self._room_labels = settings.room_labels
        self._stop_cameras = (EXO, WRIST) if settings.wrist_camera else (EXO,)
        self._has_close_ups = settings.close_ups
        self._is_physical = settings.physical
        self.playback = Playback(self.simulation, is_embodied=False)
        self.step = self.observations = 0
        self.is_embodied = self.has_moved = False

    def close(self) -> None:
        self.cameras.close()
        self.backend.close()

    def begin(self, snapshot: Snapshot | None, edits: Sequence[Edit]) -> None:
        """Start a context, or from a snapshot a query. Only in a query is the robot embodied."""
        self.simulation.restore(snapshot, *edits)
        self.is_embodied = self._is_physical and snapshot is not None
        if self.is_embodied:
            self.simulation.embody()
        self.playback = Playback(self.simulation, is_embodied=self.is_embodied)
        self.step = self.observations = 0

    def run_clock(self, steps: int) -> tuple[int, bool]:
        """Pass time as far as the next heartbeat. Returns the steps left, and if it was reached."""
        to_heartbeat = HEARTBEAT_STEPS - self.step % HEARTBEAT_STEPS
        passed = min(steps, to_heartbeat)
        self.has_moved = self.playback.play(self.step, passed)
        self.step += passed
        return steps - passed, passed == to_heartbeat

    def state(self) -> WorldState:
        return self.simulation.state(self.step)

    def look(self, events: Sequence[str] = (), *, passing: bool = False) -> WorldObservation:
        """Take the next observation."""
        self.observations += 1
        state = self.state()
        things = self._in_frame(state) if passing else in_the_open(state)
        observation = self._observation(state, things, passing=passing)
        if self._has_close_ups:
            frames = observation.frames + self.cameras.close_ups(state)
            observation = replace(observation, frames=frames)
        sightings = tuple(sighting(state, thing) for thing in things if thing is not state.held)
        log = LogEntry(self.observations, tuple(events), sightings)
        return WorldObservation(observation, log, state)

    def glimpse(self) -> Observation:
        """A passing view that is not counted, and so has the index of the last observation."""
        state = self.state()
        return self._observation(state, self._in_frame(state), passing=True)

    def _observation(self, state: WorldState, things: list[Thing], *, passing: bool) -> Observation:
        cameras = (EXO,) if passing else self._stop_cameras
        return Observation(
            step=self.step,
            index=self.observations,
            passing=passing,
            room=state.room if self._room_labels else UNLABELLED,
            inventory=inventory(state, things, self._perception, passing=passing),
            pose=state.pose,
            holding=state.held is not None,
            frames=tuple(self.cameras.frame(camera) for camera in cameras),
        )

    def _in_frame(self, state: WorldState) -> list[Thing]:
        scene, layout = self.simulation.scene, self.simulation.scene_spec.layout
        bodies = self.cameras.bodies_in_view()
        seen = [prop for prop in self.simulation.present if scene.props[prop] in bodies]
        ids = {layout.object_id(prop.name) for prop in seen}
        ids |= {layout.receptacle_id(n) for n, body in scene.furniture.items() if body in bodies}
        return [thing for thing in in_the_open(state) if thing.id in ids]
