"""Resuming: what remains of a job that was interrupted? Redoing finished work fails."""

import math
from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder
from sbench_ros.episodes.generation.sentences import Said, at, order
from sbench_ros.episodes.resolved import DONE, HEARD, SEEN_AT_STOP
from sbench_ros.world.layout import Receptacle

_PURPOSES = ("party", "photo", "trip", "visit", "market", "game", "lesson", "raffle")
_JOB = ("Here is a job for the {name}: put {what}.", "I have a job for the {name}. Put {what}.")
_FINISH = (
    "Finish the job for the {name}. Do only the steps that you have never got done.",
    "Please carry on with the job for the {name}, without repeating what you once got done.",
)
_PUT_BACK = (
    "What you delivered for those jobs has been used. All their things are back where they were.",
    "We have used what you brought. Everything from those jobs is back in its first place.",
)
_LEAVE = ("That is all for now.", "That will do for the moment.")
_URGENT = ("Stop for a moment. First put {what}.", "Wait, something urgent: put {what}.")
# A letter for each step of a job: d for done, f for failed, and - for not reached.
# One d of each job becomes r, for failed and then done, so that not every failure remains.
_ONE_LEFT, _NONE_LEFT = ("fdd", "dfd", "ddf", "dd-"), "ddd"
_TWO_LEFT = ("fdd-", "dfd-", "ddf-", "ffdd", "fdfd", "dffd")
_JOBS = 3
_CHANNELS = [HEARD, DONE, SEEN_AT_STOP]  # An object that was not reached was only seen.


def _jobs(builder: EpisodeBuilder, outcomes: list[str]) -> tuple[list[str], dict[str, Any]]:
    """Order and attempt one job for each outcome. Returns their names, and what each expects.

    Someone then puts everything back, so that looking around does not show what remains.
    """
    slots, origin_of = [], dict[str, Receptacle]()
    for outcome in outcomes:
        retried = builder.rng.choice([n for n, letter in enumerate(outcome) if letter == "d"])
        letters = f"{outcome[:retried]}r{outcome[retried + 1 :]}"
        origin = builder.some(builder.pieces(seen=True), 1)[0]
        goals = [piece for piece in builder.pieces() if piece != origin]
        steps = [(builder.put(builder.kind(), origin), builder.some(goals, 1)[0]) for _ in outcome]
        origin_of |= {kind: origin for kind, _ in steps}
        slots.append(list(zip(steps, letters, strict=True)))
    names, expected = builder.some(_PURPOSES, len(slots)), {}
    for name, job in builder.deal(names, slots):
        with builder.block(name):
            builder.step(**order(builder.rng, [step for step, _ in job], _JOB, name))
            for step, letter in job:
                # A step may fail twice, so that the number of tries does not tell how it ended.
                for _ in range(builder.rng.randint(1, 2) if letter == "f" else letter == "r"):
                    builder.fail(*step)
                if letter in "dr":
                    builder.move(*step)
            builder.say(_LEAVE)
        placed = {kind: goal.name for (kind, goal), letter in job if letter in "f-"}
        others = [kind for kind in builder.objects if kind not in placed]
        expected[name] = {"placed": placed, "untouched": others} if placed else {"abstain": True}
    with builder.block():
        builder.step(go=builder.start)
        for kind, origin in origin_of.items():
            builder.step(someone_moves=kind, to=origin.name)
        builder.say(_PUT_BACK)
    return names, expected


def _finish(builder: EpisodeBuilder, name: str) -> Said:
    return builder.words(_FINISH, {"act": "resume", "name": name}, name=name)


def _one_left(builder: EpisodeBuilder) -> None:
    """Three jobs with one step left, and one with none."""
    names, expected = _jobs(builder, [*builder.some(_ONE_LEFT, _JOBS), _NONE_LEFT])
    for query, name in (("one-left", names[0]), ("unanswerable", names[-1])):
        say, chance = _finish(builder, name), 1 / len(_NONE_LEFT) / len(builder.pieces())
        builder.ask(query, say, expected[name], _CHANNELS, [name], chance=chance)


def _interrupted(builder: EpisodeBuilder) -> None:
    """Three jobs with two steps left. The one that is resumed is interrupted once more."""
    (name, *_), expected = _jobs(builder, builder.some(_TWO_LEFT, _JOBS))
    urgent, goal = builder.kind(), builder.some(builder.pieces(), 1)[0]
    expect = expected[name] | {"placed": expected[name]["placed"] | {urgent: goal.name}}
    what = f"the {urgent} from the {builder.source.kind} in the {builder.start} {at(goal)}"
    means = {"act": "put", "what": urgent, "to": goal.name}
    say = [
        _finish(builder, name) | {"interrupted_after": 1},
        builder.words(_URGENT, means, what=what),
        _finish(builder, name),
    ]
    keys = {
        "add": builder.on_source(urgent),
        "chance": len(builder.pieces()) ** -2 / math.comb(4, 2),
    }
    builder.ask("interrupted", say, expect, _CHANNELS, [name], mode="stateful", **keys)


FAMILY = Family(
    "resuming",
    Knowledge.JOB,
    (
        VariantGenerator("resuming-one-left", _one_left),
        VariantGenerator("resuming-interrupted", _interrupted),
    ),
)
