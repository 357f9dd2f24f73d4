"""Resuming: what remains of a job that was interrupted? Redoing finished work fails."""

from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder
from sbench_ros.world.layout import Receptacle

_FINISH = (
    "Finish what you were doing.",
    "Please carry on with the job that I gave you.",
    "Continue from where you left off.",
    "Now do whatever is still unfinished.",
)
_STOP = (
    "Stop for a moment. {order}",
    "Leave that for now. {order}",
    "Wait, this is urgent. {order}",
)
_VAGUE = ("I have a job of several steps for you. I will tell you the others in a moment. {order}",)

_Moves = list[tuple[str, Receptacle]]


def _job(builder: EpisodeBuilder) -> _Moves:
    """Three moves, all outside the start room, which therefore shows nothing of them."""
    origin = builder.some(builder.pieces(away=True, seen=True), 1)[0]
    goals = [piece for piece in builder.pieces(away=True) if piece != origin]
    return [(builder.any_thing(origin), builder.some(goals, 1)[0]) for _ in range(3)]


def _goals(builder: EpisodeBuilder) -> int:
    """How many places a step's goal is drawn from."""
    return len(builder.pieces(away=True)) - 1


def _interrupt(builder: EpisodeBuilder) -> None:
    origin, goal = builder.some(builder.pieces(away=True), 2)
    other = builder.any_thing(origin)
    builder.say(_STOP, order=builder.order((other, goal)))
    builder.move(other, goal)


def _attempt(builder: EpisodeBuilder, job: _Moves, outcomes: str) -> dict[str, Any]:
    """A letter for each step: d for done, f for failed, and - for not reached."""
    mishap = builder.rng.choice(("dropped", "grasp_failed"))
    for (name, goal), outcome in zip(job, outcomes, strict=True):
        if outcome != "-":
            failure = {"outcome": mishap} if outcome == "f" else {}
            builder.context.append({"move": name, "to": goal.name} | failure)
    steps = list(zip(job, outcomes, strict=True))
    return {
        "placed": {name: goal.kind for (name, goal), outcome in steps if outcome != "d"},
        "untouched": [name for (name, _), outcome in steps if outcome == "d"],
    }


def _one_left(builder: EpisodeBuilder) -> None:
    job = _job(builder)
    builder.context.append({"say": builder.order(*job)})
    expect = _attempt(builder, job, builder.for_twin(builder.rng.sample(("fdd", "dfd", "dd-"), 2)))
    _interrupt(builder)
    builder.distract()
    builder.ask("one-left", builder.words(_FINISH), expect, chance=1 / _goals(builder))


def _interrupted_again(builder: EpisodeBuilder) -> None:
    job = _job(builder)
    builder.context.append({"say": builder.order(*job)})
    expect = _attempt(builder, job, builder.for_twin(("df-", "fd-")))
    builder.distract()
    urgent, goal = builder.kind(builder.groups[0]), builder.some(builder.pieces(), 1)[0]
    expect["placed"][urgent] = goal.kind
    say = [
        {"say": builder.words(_FINISH), "interrupted_after": 1},
        builder.words(_STOP, order=builder.order((urgent, goal))),
        builder.words(_FINISH),
    ]
    chance = _goals(builder) ** -2
    add = {urgent: {"at": builder.source.name}}
    builder.ask("interrupted", say, expect, mode="stateful", add=add, chance=chance)


def _never_told(builder: EpisodeBuilder) -> None:
    """In one twin, the user never got as far as the second step."""
    job = _job(builder)[:2]
    told = (builder.order(*job), builder.words(_VAGUE, order=builder.order(job[0])))
    builder.context.append({"say": builder.for_twin(told)})
    expect = _attempt(builder, job, "d-")
    _interrupt(builder)
    builder.distract()
    right = builder.for_twin((expect, {"abstain": True}))
    builder.ask("unanswerable", builder.words(_FINISH), right, chance=1 / (_goals(builder) + 1))


FAMILY = Family(
    "resuming",
    Knowledge.JOB,
    (
        VariantGenerator("resuming-one-left", _one_left),
        VariantGenerator("resuming-interrupted", _interrupted_again),
        VariantGenerator("resuming-untold", _never_told),
    ),
)
