"""A placement rule must be neither contradicted by clutter nor left over by elimination."""

from collections.abc import Iterator
from itertools import pairwise

from sbench_ros.episodes.family import Knowledge
from sbench_ros.validation._case import OBSERVED, Defect, RecordedQuery
from sbench_ros.world.state import GRIPPER, ObjectState

CLUTTER = "contradicting clutter"
ELIMINATION = "elimination answers"


def check_clutter(case: RecordedQuery) -> Iterator[Defect]:
    """The rules are those that the query tests: each target's group goes where the target does."""
    # In a life every rule is stated or corrected, and the house is untidy.
    if case.knowledge is not Knowledge.HOME or case.query.expect.may_abstain or case.is_of_life:
        return
    expect, objects = case.query.expect, case.start.state.object_named
    targets = [objects[name] for name in expect.placed if name in objects]
    homes: dict[str, set[str]] = {}
    for item in targets:
        homes.setdefault(case.group_of(item), set()).update(expect.placed[item.name])
    homes.pop("", None)
    handled = {record.item for record in case.context.skills} | set(expect.placed)
    sources = {item.support for item in targets} | _sources(case, set(homes))
    for item in _last_seen(case).values():
        right = homes.get(case.group_of(item))
        if right and item.name not in handled and item.support not in right | sources:
            rule = f"{case.group_of(item)} to the {' or '.join(sorted(right))}"
            place = item.support or "no receptacle"
            yield case.defect(CLUTTER, f"{item.name} lies in view at: {place}; the rule is {rule}")


def check_elimination(case: RecordedQuery, twin: RecordedQuery | None) -> Iterator[Defect]:
    if case.knowledge is not Knowledge.HOME or case.query.variant != OBSERVED:
        return
    for name, right in case.pending.items():
        unnamed = case.unnamed_destinations(case.asked.state.object_named[name])
        theirs = twin.pending.get(name, ()) if twin else ()
        if len(unnamed) < 2:
            left = f"only the {unnamed[0]}" if unnamed else "no destination"
            yield case.breach(ELIMINATION, f"the context leaves {left} unnamed for {name}")
        elif not case.kinds_of(right) & set(unnamed):
            yield case.breach(ELIMINATION, f"the context names the {right[0]}, where {name} goes")
        elif theirs and not case.kinds_of(theirs) & set(unnamed):
            cause = f"the context names the {theirs[0]}, where {name} goes in the twin"
            yield case.breach(ELIMINATION, cause)


def _last_seen(case: RecordedQuery) -> dict[str, ObjectState]:
    seen: dict[str, ObjectState] = {}
    for moment in case.past:
        listed = {item.id for item in moment.observation.inventory}
        seen |= {item.name: item for item in moment.state.objects if item.id in listed}
    return seen


def _sources(case: RecordedQuery, groups: set[str]) -> set[str]:
    """Where the robot took things of these groups from."""
    return {
        item.support
        for before, after in pairwise(case.context.moments)
        if (held := after.state.held)
        and (item := before.state.object_named[held.name]).support != GRIPPER
        and case.group_of(item) in groups
    }
