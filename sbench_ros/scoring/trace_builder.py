"""Collects a unit's messages, from the graph or from a bag, into a trace and scores it."""

from sbench_ros.core import topics
from sbench_ros.core.dialogue import (
    ERRORS,
    Answer,
    MemoryEvent,
    MemoryRead,
    ModelCall,
    Prompt,
    TaskVerdict,
)
from sbench_ros.core.perception import Observation
from sbench_ros.episodes.unit import ContextReport, Unit
from sbench_ros.scoring.row import Row, report_context, score
from sbench_ros.scoring.trace import Trace
from sbench_ros.skills.skill_record import SkillRecord
from sbench_ros.world.state import WorldState

# The topics that are scored, with the plain type of each.
HEARD: dict[str, type] = {
    topics.STATE: WorldState,
    topics.SKILL: SkillRecord,
    topics.ANSWER: Answer,
    topics.MODEL_CALL: ModelCall,
    topics.TASK_VERDICT: TaskVerdict,
    topics.MEMORY_READ: MemoryRead,
    topics.MEMORY_EVENT: MemoryEvent,
    topics.OBSERVATION: Observation,
    topics.PROMPT: Prompt,
}


def add_message(trace: Trace, message: object) -> None:
    match message:
        case WorldState():
            trace.states.append(message)
        case SkillRecord():
            trace.skills.append(message)
        case Answer():
            trace.answers.append(message)
        case ModelCall():
            trace.calls.append(message)
        case MemoryRead():
            trace.reads.append(message)
        case MemoryEvent():
            trace.writes.append(message)
        case TaskVerdict():
            trace.verdicts.append(message)
        case Observation(passing=False):
            trace.stops.append(message.index)
        case Prompt():
            trace.prompted.append(message.observation)


def judge(unit: Unit, trace: Trace) -> Row | ContextReport | None:
    """Score a query, or report on a context. None if the unit did not run to its end."""
    has_run = trace.answers and (trace.states or not unit.query)
    if not has_run or any(answer.outcome in ERRORS for answer in trace.answers):
        return None
    return score(unit, trace) if unit.query else report_context(unit, trace)
