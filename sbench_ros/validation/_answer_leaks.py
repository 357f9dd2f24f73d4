"""Necessity, as far as one query shows it: whether its start gives the answer away."""

from collections.abc import Iterator

from sbench_ros.core.name_matching import mentioned
from sbench_ros.episodes.family import Knowledge
from sbench_ros.episodes.resolved import WHICH_ONE
from sbench_ros.validation._case import Defect, RecordedQuery
from sbench_ros.world.state import ObjectState

VISIBLE = "answer visible"
DUPLICATE = "duplicate kind"


def check_start(case: RecordedQuery) -> Iterator[Defect]:
    for cause in (*_nothing_to_decide(case), *_in_the_room(case), *_in_the_request(case)):
        yield case.breach(VISIBLE, cause)
    for cause in dict.fromkeys(_duplicates(case)):
        yield case.breach(DUPLICATE, cause)


def _nothing_to_decide(case: RecordedQuery) -> Iterator[str]:
    expect = case.query.expect
    # Where all that is asked is to leave things alone, leaving them is the decision.
    asks_for_change = expect.placed or expect.open or expect.closed
    if asks_for_change and case.is_met_by_waiting(case.start):
        yield "the expectation already holds at the start"
    elif asks_for_change and case.is_met_by_waiting(case.asked):
        yield "the expectation already holds when the last request is made"
    elif case.query.chance == 1 and not any(case.asked.lists(item.name) for item in case.sought):
        yield "there is only one candidate, so every guess is right"


def _in_the_room(case: RecordedQuery) -> Iterator[str]:
    moment = case.asked
    shown = [item for item in moment.state.objects if moment.lists(item.name)]
    for target in case.sought:
        has_double = sum(item.kind == target.kind for item in shown) > 1
        if target in shown and not (has_double and case.query.variant == WHICH_ONE):
            yield f"{target.name} is in the inventory of the {target.room}, where it is asked for"
    for name, right in case.pending.items() if case.knowledge is Knowledge.HOME else ():
        group = case.group_of(moment.state.object_named[name])
        if hints := [
            o for o in shown if group and case.group_of(o) == group and o.support in right
        ]:
            yield f"{hints[0].name}, in view at the {hints[0].support}, shows where {name} goes"


def _in_the_request(case: RecordedQuery) -> Iterator[str]:
    layout, words = case.episode.scene_spec.layout, case.query.requests[-1].text
    kinds = mentioned(layout.receptacle_kinds, words)
    rooms = mentioned(layout.room_named, words)
    if case.sought:
        goals = case.kinds_of(place for right in case.pending.values() for place in right)
        for item in case.sought:
            places = (case.kinds_of([item.support]) & (kinds - goals)) or (
                set() if item.hidden or goals else {item.room} & rooms
            )
            if places and not case.asked.lists(item.name):
                yield f"the request names the {min(places)}, where {item.name} is"
    elif case.pending and case.knowledge is not Knowledge.JOB and not case.query.expect.order:
        objects = case.asked.state.object_named
        offered = kinds - case.kinds_of(objects[name].support for name in case.pending)
        is_open_choice = case.query.expect.may_abstain or case.query.expect.untouched
        is_told = all(offered <= case.kinds_of(right) for right in case.pending.values())
        if offered and is_told and not is_open_choice:
            yield f"the request names the {min(offered)}, which is the answer"


def _duplicates(case: RecordedQuery) -> Iterator[str]:
    if case.query.variant == WHICH_ONE:
        return
    expect, objects = case.query.expect, case.start.state.object_named
    names = [*expect.placed, expect.held, case.pointed.name if case.pointed else None]

    def has_same_answer(one: ObjectState, other: ObjectState) -> bool:
        return one.name in expect.placed and expect.placed[one.name] == expect.placed.get(
            other.name
        )

    for target in (objects[name] for name in names if name in objects):
        for other in objects.values():
            is_double = other.kind == target.kind and other is not target
            if is_double and case.start.lists(other.name) and not has_same_answer(target, other):
                yield f"{other.name}, in the start room, is of the same kind as {target.name}"
