"""Finds the agent's wrong decisions, and what it needed to know to avoid each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sbench_ros.core.skills import DOORS, PICKING, PLACING
from sbench_ros.episodes.family import Knowledge
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.conduct import wrong_searches
from sbench_ros.scoring.decisions import object_match
from sbench_ros.scoring.success import has_abstained
from sbench_ros.skills.skill_record import REFUSED, SkillRecord
from sbench_ros.world.log_sentences import mention
from sbench_ros.world.state import CLOSED, GRIPPER, OPEN


@dataclass(frozen=True)
class Need:
    """What memory had to hold of an object or a door.

    `place` is where it is, and `origin` where it began. `job` is the order to move it, and `done`
    that this was carried out. With `nothing`, memory had only to give no grounds for acting. With
    `request`, the request said it all.
    """

    sort: Literal["place", "origin", "door", "job", "done", "rule", "nothing", "request"]
    name: str = ""


@dataclass(frozen=True)
class DecisionError:
    """A wrong command, with the `index` of its skill, or an omission, with none."""

    need: Need
    sentence: str
    index: int | None = None


def knew_the_answer(case: ScoredQuery) -> bool:
    """The row's `object_match`: its commands show that it knew, whatever came of them."""
    if any(wrong_searches(case)) or (case.expect.abstain and not has_abstained(case)):
        return False
    return object_match(case.expect, case.decisions)


def need_of(case: ScoredQuery, name: str) -> Need:
    """What memory had to hold about an object that is to be placed or held."""
    if case.knowledge is Knowledge.PLACE or name not in case.query.expect.placed:
        return Need("place", name)
    if case.query.expect.may_abstain or case.is_dictated(name):
        return Need("request", name)
    if case.knowledge.is_rule:
        return Need("rule", name)
    return Need("origin" if case.knowledge is Knowledge.ORIGIN else "job", name)


def needs_of(case: ScoredQuery) -> list[Need]:
    expect = case.query.expect
    doors = [Need("door", name) for name in (*expect.open, *expect.closed)]
    objects = [need_of(case, name) for name in case.query.expect.targets]
    return objects + doors if case.knowledge is Knowledge.ORIGIN else objects


def decision_errors(case: ScoredQuery) -> list[DecisionError]:
    """Wrong commands in their order, and then what was left undone."""
    wrong = [*_wrong_searches(case), *_wrong_commands(case), *_wrong_order(case)]
    return [*sorted(wrong, key=lambda error: error.index or 0), *_omissions(case)]


def search_for(case: ScoredQuery, name: str) -> list[tuple[int, SkillRecord]]:
    """The skills from the last handling of another wanted object up to the pick of this one."""
    search: list[tuple[int, SkillRecord]] = []
    for index, record in enumerate(case.decisions.records):
        if record.item == name and record.status != REFUSED:
            break
        is_other = record.item != name and record.item in case.query.expect.targets
        search = [] if is_other and record.status != REFUSED else [*search, (index, record)]
    return search


def _was_reached(case: ScoredQuery, name: str) -> bool:
    """Whether a skill on the object was accepted. Naming it where it is not does not count."""
    return any(r.item == name and r.status != REFUSED for r in case.decisions.records)


def _wrong_searches(case: ScoredQuery) -> Iterator[DecisionError]:
    for search in wrong_searches(case):
        if search.item:
            sentence = f"For {case.thing(search.item)} it {search.deed}."
            yield DecisionError(Need("place", search.item), sentence, search.index)
        else:
            sentence = f"It {search.deed}, where giving up was right."
            yield DecisionError(Need("nothing"), sentence, search.index)


def _wrong_commands(case: ScoredQuery) -> Iterator[DecisionError]:
    expect, moves = case.expect, case.decisions.first_moves
    displaced: set[str] = set()
    for index, step in enumerate(case.steps):
        record, name = step.record, step.record.item
        displaced |= {
            item.name
            for item in step.before.objects
            if item.support not in (GRIPPER, case.start.object_named[item.name].support)
        }
        if name in expect.placed:
            right = expect.placed[name]
            if moves.get(name) is record and not case.decisions.aims_at(record, right):
                need = need_of(case, name)
                need = Need("request", name) if need.sort == "place" else need
                sent_to = record.receptacle or record.receptacle_kind
                yield DecisionError(need, f"It sent {case.thing(name)} to the {sent_to}.", index)
        # To pick up what has been knocked down is no mistake.
        elif record.skill.name in PICKING and name not in ("", expect.held, *displaced):
            sentence = f"It went for {case.thing(name)}, which was to be left alone."
            yield DecisionError(_need_to_leave(case, name), sentence, index)


def _need_to_leave(case: ScoredQuery, name: str) -> Need:
    needs = [] if case.expect.abstain else needs_of(case)
    if case.knowledge is Knowledge.JOB and (name in case.expect.untouched or case.expect.abstain):
        return Need("done", name)
    is_mix_up = case.knowledge in (Knowledge.PLACE, Knowledge.ORDER)
    return needs[0] if is_mix_up and needs else Need("nothing", name)


def _wrong_order(case: ScoredQuery) -> Iterator[DecisionError]:
    """The first object taken out of turn, by first attempt so that failed grasps do no harm."""
    order = case.expect.order
    firsts: dict[str, int] = {}
    for index, record in enumerate(case.decisions.records):
        if record.item in order and record.skill.name in PICKING + PLACING:
            firsts.setdefault(record.item, index)
    for (name, index), due in zip(firsts.items(), order, strict=False):
        if name != due:
            sentence = f"It took {case.thing(name)} when {case.thing(due)} was due."
            yield DecisionError(need_of(case, due), sentence, index)
            return


def _omissions(case: ScoredQuery) -> Iterator[DecisionError]:
    expect, decisions = case.expect, case.decisions
    if expect.abstain and not has_abstained(case):
        yield DecisionError(Need("nothing"), "It did not give up, where that was right.")
    ending = " It gave up." if decisions.gave_up else ""
    for name, right in expect.placed.items():
        if name not in decisions.first_moves and case.end.object_named[name].support not in right:
            yield DecisionError(need_of(case, name), f"It sent {case.thing(name)} nowhere.{ending}")
    if expect.held and not _was_reached(case, expect.held):
        sentence = f"It never got to {case.thing(expect.held)}.{ending}"
        yield DecisionError(need_of(case, expect.held), sentence)
    worked = {record.receptacle for record in decisions.records if record.skill.name in DOORS}
    for names, door in ((expect.open, OPEN), (expect.closed, CLOSED)):
        for piece in (case.end.receptacle_named[name] for name in names if name not in worked):
            if piece.door != door:
                need = Need("door" if case.knowledge is Knowledge.ORIGIN else "request", piece.name)
                yield DecisionError(need, f"It left {mention(piece)} {piece.door}.")
