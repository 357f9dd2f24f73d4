"""The robot in a `SymbolicWorld`: the observations that it would get, without cameras."""

from collections.abc import Iterable

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import EXO, WRIST, Frame, LogEntry, Observation
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.skills import skill_record
from sbench_ros.skills.navigation.route import plan_route
from sbench_ros.world.log_sentences import sighting
from sbench_ros.world.observation_filter import in_the_open, inventory
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.state import Edit, WorldState


class SymbolicRobot:
    """A robot with a detector, which sees all of a room in passing. Each frame is `jpeg`.

    It keeps what it saw, the true state at each observation, and the record of each skill.
    Without `logs`, its log entries are empty, which is several times faster.
    """

    def __init__(
        self, world: SymbolicWorld, settings: WorldSettings, jpeg: bytes = b"", *, logs: bool = True
    ) -> None:
        self.world, self._settings, self._jpeg, self._logs = world, settings, jpeg, logs
        self.seen: list[tuple[Observation, LogEntry]] = []
        self.states: list[WorldState] = []
        self.records: list[skill_record.SkillRecord] = []
        self.step = 0

    def run(self, skill: Skill, mishap: str = "") -> str:
        """Carry out a skill, and observe on the way and at its end. Returns any refusal."""
        before, start = self.world.state(), self.world.pose
        targets, motions = self.world.run(skill, mishap)
        self.step += sum(motion.steps for motion in motions)
        if targets.room:
            views = self._settings.passing_views
            legs = plan_route(self.world.layout, start, self.world.pose, views) or []
            self.step += sum(leg.steps for leg in legs)
            for leg in legs:
                self.world.apply([Edit("drive", pose=leg.pose)])
                if leg is not legs[-1]:
                    self.look(passing=True)
        status = skill_record.REFUSED if targets.refusal else skill_record.FINISHED
        self.records.append(skill_record.record(skill, status, targets, before, mishap))
        self.look(skill_record.events(skill, status, targets, before, self.world.state()))
        return targets.refusal

    def look(self, events: Iterable[str] = (), *, passing: bool = False) -> None:
        """Add an observation to `seen`."""
        state, index = self.world.state(), len(self.seen) + 1
        things = in_the_open(state)
        cameras = (EXO, WRIST) if self._settings.wrist_camera and not passing else (EXO,)
        observation = Observation(
            step=self.step,
            index=index,
            passing=passing,
            room=state.room,
            inventory=inventory(state, things, "detector", passing=passing),
            pose=state.pose,
            holding=state.held is not None,
            frames=tuple(Frame(camera, self._jpeg) for camera in cameras),
        )
        logged = things if self._logs else ()
        sightings = tuple(sighting(state, thing) for thing in logged if thing is not state.held)
        self.states.append(state)
        self.seen.append((observation, LogEntry(index, tuple(events), sightings)))
