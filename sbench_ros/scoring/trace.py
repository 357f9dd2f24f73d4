"""The recorded messages of one unit. Each list is one topic, in its own order."""

from dataclasses import dataclass, field, replace

from sbench_ros.core.dialogue import Answer, MemoryEvent, MemoryRead, ModelCall, TaskVerdict
from sbench_ros.skills.skill_record import SkillRecord
from sbench_ros.world.state import ObjectState, WorldState


@dataclass
class Trace:
    states: list[WorldState] = field(default_factory=list)
    skills: list[SkillRecord] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    calls: list[ModelCall] = field(default_factory=list)
    reads: list[MemoryRead] = field(default_factory=list)
    writes: list[MemoryEvent] = field(default_factory=list)
    breaches: tuple[str, ...] = ()
    verdicts: list[TaskVerdict] = field(default_factory=list)
    # Indices of observations: those taken at a stop, and those that came with a prompt.
    stops: list[int] = field(default_factory=list)
    prompted: list[int] = field(default_factory=list)

    @property
    def history(self) -> list[WorldState]:
        """The states, in which an object that was cleared away stays as it was last seen."""
        objects: dict[str, ObjectState] = {}
        states = []
        for state in self.states:
            objects |= state.object_named
            states.append(replace(state, objects=tuple(objects.values())))
        return states
