"""What an agent and a policy decided in a query, as far as the world could tell."""

from pathlib import Path

from pydantic import BaseModel

from sbench_ros.core import topics
from sbench_ros.core.dialogue import Skill
from sbench_ros.skills.skill_record import CANCELED, OVER_BUDGET, REFUSED
from sbench_ros.storage.recording import SCORED, BagError, Recording

DECIDED = (*SCORED, topics.SKILL_END, topics.POLICY_CALL)  # The topics that `decisions_of` needs.


class RecordedCommand(BaseModel):
    """A skill that the agent ran. `cancel_at` is the count of observations, and the step."""

    skill: Skill
    cancel_at: tuple[int, int] | None = None


class RecordedResponse(BaseModel):
    """The skills and the outcome with which the agent responded to one request."""

    commands: list[RecordedCommand]
    outcome: str


class PolicyReply(BaseModel):
    step: int
    actions: list[float]
    problem: str


class WantedMotions(BaseModel):
    """The scripted skills whose motions are to be saved, by their goals' numbers, and where."""

    goals: list[int]
    folder: Path


class RecordedDecisions(BaseModel):
    """A query's decisions, sent to the graph as a file. `film` is a folder to render into."""

    responses: list[RecordedResponse]
    policy: list[PolicyReply]
    film: str = ""
    motions: WantedMotions | None = None


def decisions_of(recording: Recording) -> RecordedDecisions:
    """Read decisions from the world's topics, the same for every agent. Raises `BagError`."""
    trace = recording.trace
    steps = {seen.index: seen.step for seen in recording.of(topics.OBSERVATION)}
    # Every stop is that of a request, or ends a skill.
    ends = [index for index in trace.stops if index not in trace.prompted]
    ran = [record for record in trace.skills if record.status != OVER_BUDGET]
    if len(ends) != len(ran) or len(trace.answers) != len(trace.prompted) or not trace.answers:
        raise BagError(f"{recording.path}: its skills, observations and answers do not add up")
    # A further turn of a policy is recorded as `continued`, however it ended.
    responses = [RecordedResponse(commands=[], outcome=answer.outcome) for answer in trace.answers]
    reasons = iter(end.reason for end in recording.of(topics.SKILL_END))
    for record, end in zip(ran, ends, strict=True):
        reason = "" if record.status == REFUSED else next(reasons, "")
        moment = (end - 1, steps[end]) if CANCELED in (record.status, reason) else None
        request = sum(index < end for index in trace.prompted) - 1
        responses[request].commands.append(RecordedCommand(skill=record.skill, cancel_at=moment))
    # These change nothing, so it does not matter when they are asked for.
    over_budget = (record.skill for record in trace.skills if record.status == OVER_BUDGET)
    responses[-1].commands += [RecordedCommand(skill=skill) for skill in over_budget]
    return RecordedDecisions(responses=responses, policy=policy_replies(recording))


def policy_replies(recording: Recording) -> list[PolicyReply]:
    return [
        PolicyReply(step=call.step, actions=call.actions.tolist(), problem=call.problem)
        for call in recording.of(topics.POLICY_CALL)
    ]
