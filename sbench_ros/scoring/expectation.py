"""The expectation that a query is scored by, given what was asked and how the agent answered."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.name_matching import mentioned
from sbench_ros.episodes.resolved import Expectation, ResolvedQuery
from sbench_ros.scoring.trace import Trace
from sbench_ros.world.state import GRIPPER, WorldState

_OF_DOORS = re.compile(r"\b(doors?|drawers?|lids?|open(ed)?|close[ds]?(?! to| by)|shut)\b")
_AS_A_PLACE = r"\b(in|into|inside|on|onto|to|from|out of) (the|a|my|our) (\w+ )?({})\b(?! door)"
_ENGLISH = re.compile(r"\b(the|everything|things|put|tidy|restore|please|back|it|this|and|you)\b")


def as_answered(query: ResolvedQuery, trace: Trace) -> Expectation:
    """Abstention, if that is allowed and was chosen. Doors count only if they were asked about."""
    expect, gave_up = query.expect, trace.answers[-1].outcome == Outcome.ABORT
    if expect.may_abstain and gave_up and not put_elsewhere(trace.history):
        return Expectation(untouched=expect.untouched, avoid=expect.avoid, abstain=True)
    # Doors are kept where nothing else is expected, or the words are in another language.
    is_silent = _ENGLISH.search(_words(query)) and not speaks_of_doors(query, trace.states[0])
    return replace(expect, open=(), closed=()) if is_silent and expect.targets else expect


def speaks_of_doors(query: ResolvedQuery, start: WorldState) -> bool:
    """Whether a request does, in English. "In the fridge" names only a place."""
    kinds = {piece.kind for piece in start.receptacles if piece.door}
    words = re.sub(_AS_A_PLACE.format("|".join(map(re.escape, kinds))), "", _words(query))
    return bool(kinds and (_OF_DOORS.search(words) or mentioned(kinds, words)))


def put_elsewhere(states: Sequence[WorldState]) -> list[str]:
    """The objects that ended on another support than they began on, other than the gripper."""
    began = states[0].object_named
    return [o.name for o in states[-1].objects if o.support not in (GRIPPER, began[o.name].support)]


def _words(query: ResolvedQuery) -> str:
    return " ".join(request.text for request in query.requests).lower()
