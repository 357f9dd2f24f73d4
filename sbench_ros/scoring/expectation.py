"""The expectation that a query is scored by, given what was asked and how the agent answered."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.name_matching import mentioned
from sbench_ros.episodes.resolved import Expectation, ResolvedQuery
from sbench_ros.scoring.trace import Trace
from sbench_ros.world.state import GRIPPER, WorldState

_OF_DOORS = re.compile(r"\b(doors?|drawers?|lids?|open(ed)?|close[ds]?|shut)\b", re.IGNORECASE)
_ENGLISH = re.compile(r"\b(the|everything|put|please|back|it)\b", re.IGNORECASE)


def as_answered(query: ResolvedQuery, trace: Trace) -> Expectation:
    """Abstention, if that is allowed and was chosen. Doors count only if they were asked about."""
    expect, gave_up = query.expect, trace.answers[-1].outcome == Outcome.ABORT
    if expect.may_abstain and gave_up and not put_elsewhere(trace.history):
        return Expectation(untouched=expect.untouched, abstain=True)
    words = " ".join(request.text for request in query.requests)
    kinds = [trace.states[0].receptacle_named[name].kind for name in expect.open + expect.closed]
    is_silent = _ENGLISH.search(words) and not (_OF_DOORS.search(words) or mentioned(kinds, words))
    return replace(expect, open=(), closed=()) if is_silent and expect.targets else expect


def put_elsewhere(states: Sequence[WorldState]) -> list[str]:
    """The objects that ended on another support than they began on, other than the gripper."""
    began = states[0].object_named
    return [o.name for o in states[-1].objects if o.support not in (GRIPPER, began[o.name].support)]
