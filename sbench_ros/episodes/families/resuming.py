"""Resuming: what remains of a job that was interrupted? Redoing finished work fails."""

from typing import Any

from sbench_ros.episodes.generation.builder import Design, Plot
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

Job = list[tuple[str, Receptacle]]


def _job(plot: Plot) -> Job:
    """Three moves, all outside the start room, which therefore shows nothing of them."""
    origin = plot.some(plot.pieces(away=True, seen=True), 1)[0]
    goals = [piece for piece in plot.pieces(away=True) if piece != origin]
    return [(plot.any_thing(origin), plot.some(goals, 1)[0]) for _ in range(3)]


def _goals(plot: Plot) -> int:
    """How many places a step's goal is drawn from."""
    return len(plot.pieces(away=True)) - 1


def _interrupt(plot: Plot) -> None:
    origin, goal = plot.some(plot.pieces(away=True), 2)
    other = plot.any_thing(origin)
    plot.say(_STOP, order=plot.order((other, goal)))
    plot.move(other, goal)


def _attempt(plot: Plot, job: Job, outcomes: str) -> dict[str, Any]:
    """A letter for each step: d for done, f for failed, and - for not reached."""
    mishap = plot.dice.choice(("dropped", "grasp_failed"))
    for (name, goal), outcome in zip(job, outcomes, strict=True):
        if outcome != "-":
            failure = {"outcome": mishap} if outcome == "f" else {}
            plot.context.append({"move": name, "to": goal.name} | failure)
    steps = list(zip(job, outcomes, strict=True))
    return {
        "placed": {name: goal.kind for (name, goal), outcome in steps if outcome != "d"},
        "untouched": [name for (name, _), outcome in steps if outcome == "d"],
    }


def _one_left(plot: Plot) -> None:
    job = _job(plot)
    plot.context.append({"say": plot.order(*job)})
    expect = _attempt(plot, job, plot.mine(plot.dice.sample(("fdd", "dfd", "dd-"), 2)))
    _interrupt(plot)
    plot.distract()
    plot.ask("one-left", plot.words(_FINISH), expect, chance=1 / _goals(plot))


def _interrupted_again(plot: Plot) -> None:
    job = _job(plot)
    plot.context.append({"say": plot.order(*job)})
    expect = _attempt(plot, job, plot.mine(("df-", "fd-")))
    plot.distract()
    urgent, goal = plot.kind(plot.groups[0]), plot.some(plot.pieces(), 1)[0]
    expect["placed"][urgent] = goal.kind
    say = [
        {"say": plot.words(_FINISH), "interrupted_after": 1},
        plot.words(_STOP, order=plot.order((urgent, goal))),
        plot.words(_FINISH),
    ]
    chance = _goals(plot) ** -2
    add = {urgent: {"at": plot.source.name}}
    plot.ask("interrupted", say, expect, mode="stateful", add=add, chance=chance)


def _never_told(plot: Plot) -> None:
    """In one twin, the user never got as far as the second step."""
    job = _job(plot)[:2]
    told = (plot.order(*job), plot.words(_VAGUE, order=plot.order(job[0])))
    plot.context.append({"say": plot.mine(told)})
    expect = _attempt(plot, job, "d-")
    _interrupt(plot)
    plot.distract()
    right = plot.mine((expect, {"abstain": True}))
    plot.ask("unanswerable", plot.words(_FINISH), right, chance=1 / (_goals(plot) + 1))


DESIGNS = (
    Design("resuming-one-left", "resuming", None, _one_left),
    Design("resuming-interrupted", "resuming", None, _interrupted_again),
    Design("resuming-untold", "resuming", None, _never_told),
)
