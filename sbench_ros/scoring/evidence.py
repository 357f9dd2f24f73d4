"""Whether a query's evidence is in memory, for an arm of any format.

It uses when each line was written, and which names stand together in it. It reads no grammar, and
answers None wherever that is not enough.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sbench_ros.core.catalogue import object_kind
from sbench_ros.core.name_matching import fold, mentioned
from sbench_ros.episodes.family import Knowledge
from sbench_ros.episodes.history import Placement
from sbench_ros.episodes.resolved import DONE, HEARD, LEFT_BY_ROBOT, MOVED_BY_ROBOT
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.decision_errors import Need
from sbench_ros.scoring.statements import Statement, statements_of

_DOOR_WORDS = ("open", "opened", "closed", "shut")
_KEPT_WORDS = 0.8  # The share of an utterance's words that a line must have to quote it.


@dataclass(frozen=True)
class _Fact:
    """The statements on a subject, and those of them that also name its place."""

    about: Sequence[Statement]
    stating: Sequence[Statement]
    is_plain: bool = True  # False if some statement puts it in doubt.


class EvidenceReader:
    """Looks for one query's evidence in the lines of a memory."""

    def __init__(self, case: ScoredQuery, lines: Sequence[str]) -> None:
        self._case, self._lines = case, lines
        self._stamps = case.query.evidence.stamps if case.query.evidence else ()
        meanings = [request.means for request in case.query.requests if request.means]
        self._labels = {means.name for means in meanings if means.name}  # Of a job or a routine.
        self._is_about_a_deed = any(m.only in (MOVED_BY_ROBOT, LEFT_BY_ROBOT) for m in meanings)
        pieces, things = case.start.receptacles, case.past.objects | case.start.object_named
        self._pieces = {name for piece in pieces for name in (piece.kind, piece.id)}
        self._rooms = {case.start.room, *(piece.room for piece in pieces)}
        self._kinds = {*case.kinds, *(thing.kind for thing in things.values())}
        groups = {*map(fold, case.past.rules or ()), *(k.group for k in case.kinds.values())}
        self._things = {*self._kinds, *groups, *(item.id for item in case.start.objects)}
        names = (*self._things, *self._pieces, *self._rooms, *self._labels, *_DOOR_WORDS)
        self._statements = list(statements_of(lines, names, case.unit.context_report.written))

    @property
    def is_legible(self) -> bool:
        """Whether it calls things by the names that we know."""
        return any(statement.has(self._things) for statement in self._statements)

    @property
    def lacks_label(self) -> bool:
        """Whether it is legible, and never names the job or routine that is asked for."""
        named = any(statement.has(self._labels) for statement in self._statements)
        return bool(self._labels) and self.is_legible and not named

    def holds(self, need: Need, *, is_parsed: bool = False) -> bool | None:
        """Whether the evidence for a need is there. `is_parsed`: code has read every line."""
        if self.lacks_label or not self._lines:
            return False
        found = {self._judge(need, fact) for fact in self._facts(need)}
        if found == {True}:
            return True if self._keeps_reaction(need) else None
        is_silent = self._stamps and not any(map(self._is_since, self._statements))
        return False if False in found and (self.is_legible or is_parsed or is_silent) else None

    def may_lack_the_deed(self, need: Need) -> bool:
        """Whether the request is about what the robot did, and that was not written at the time."""
        stating = (statement for fact in self._facts(need) for statement in fact.stating)
        return bool(self._is_about_a_deed and self._stamps) and not any(
            map(self._is_timely, stating)
        )

    def records_of(self, name: str, stays: Iterable[Placement]) -> list[Statement]:
        """The statements that put an object at one of these places, and do not deny it."""
        places = list(stays)
        about = (statement for statement in self._about(name) if not statement.is_denied)
        return [s for s in about if any(self._puts_at(s, stay) for stay in places)]

    def late_old_records(self, name: str) -> list[Statement]:
        """The records of an earlier place that were written after all those of the present one."""
        item, life = self._case.start.object_named[name], self._case.past.objects.get(name)
        true = self.records_of(name, [Placement(item.support, item.room)])
        records = self.records_of(name, life.stays if life else ())
        if not true or any(statement.stamp is None for statement in true):
            return []
        last = max(statement.stamp or 0 for statement in true)
        old = [statement for statement in records if statement not in true]
        if later := [statement for statement in old if (statement.stamp or 0) > last]:
            return later
        # One write may run forwards or backwards in time, so only old places at both ends tell.
        together = [statement for statement in records if statement.stamp == last]
        return together[-1:] if together and together[0] in old and together[-1] in old else []

    def may_send(self, name: str, receptacle_kind: str) -> bool:
        """Whether anything in it could be grounds for taking an object to that kind of place."""
        subject = {self._case.start.object_named[name].kind, *self._case.groups_of(name)}
        about = [statement for statement in self._statements if statement.has(subject)]
        is_elsewhere = (s.has(self._pieces) and not s.has([receptacle_kind]) for s in about)
        return not (self.is_legible and all(is_elsewhere))

    def _judge(self, need: Need, fact: _Fact) -> bool | None:
        stating = [statement for statement in fact.stating if not statement.is_denied]
        if stating and fact.is_plain:
            is_timely = not self._stamps or any(map(self._is_timely, stating))
            return True if is_timely or self._needs_no_time(need) else None
        is_elsewhere = all(s.has(self._pieces | self._rooms) for s in fact.about)
        return False if is_elsewhere and not fact.stating else None

    def _needs_no_time(self, need: Need) -> bool:
        """Whether a statement is evidence whenever it was written, as by an arm that rewrites.

        It is not if a later sighting would give the same names without saying who did what.
        """
        if self._is_about_a_deed or self._case.knowledge is Knowledge.ORDER:
            return False
        evidence = self._case.query.evidence
        if need.sort != "rule" or not (evidence and {HEARD, DONE} & set(evidence.channels)):
            return True
        subject = self._examples(need.name)
        return any(self._quotes(text) for text in self._case.past.said if mentioned(subject, text))

    def _keeps_reaction(self, need: Need) -> bool:
        """A ban shows in what the user says of a placement, so the placement is not enough."""
        if need.sort != "rule" or self._case.knowledge is not Knowledge.BAN:
            return True
        said = self._case.past.said
        last = [[t for t in said if mentioned([k], t)][-1:] for k in self._examples(need.name)]
        return not any(last) or any(self._quotes(text) for texts in last for text in texts)

    def _quotes(self, utterance: str) -> bool:
        words = set(re.findall(r"\w+", fold(utterance)))
        kinds = mentioned(self._things, utterance)
        lines = {s.line for s in self._statements if s.has(kinds)}
        shared = (words.intersection(re.findall(r"\w+", fold(line))) for line in lines)
        return any(len(kept) >= _KEPT_WORDS * len(words) for kept in shared)

    def _is_timely(self, statement: Statement) -> bool:
        return statement.stamp in self._stamps

    def _is_since(self, statement: Statement) -> bool:
        return statement.stamp is None or statement.stamp >= self._stamps[0]

    def _facts(self, need: Need) -> Iterator[_Fact]:
        case, expect = self._case, self._case.query.expect
        if need.sort in ("place", "done"):
            yield self._present_place(need.name)
        elif need.sort == "door":
            about = [s for s in self._statements if s.has(self._names_of((need.name,)))]
            yield _Fact([], [statement for statement in about if statement.has(_DOOR_WORDS)])
        elif need.sort in ("origin", "job", "rule"):
            for name in expect.order or (need.name,):
                place = self._names_of(expect.avoid.get(name) or expect.placed[name])
                about = self._on_examples(name) if need.sort == "rule" else self._about(name)
                stating = [statement for statement in about if statement.has(place)]
                # "In the hall" may be as good as "on the sofa".
                rooms = {piece.room for piece in case.start.receptacles if piece.id in place}
                vague = [s for s in about if s.has(rooms) and not s.has(self._pieces)]
                yield _Fact(about, stating or vague, is_plain=bool(stating))

    def _present_place(self, name: str) -> _Fact:
        """It is plain only if the last that was written of the object puts it there."""
        item, about = self._case.start.object_named[name], self._about(name)
        place = {item.room, *self._names_of((item.support,))}
        in_order = sorted(about, key=lambda s: math.inf if s.stamp is None else s.stamp)
        there = Placement(item.support, "" if item.hidden else item.room)
        is_plain = any(self._puts_at(s, there) and not s.is_denied for s in in_order[-1:])
        return _Fact(about, [statement for statement in about if statement.has(place)], is_plain)

    def _puts_at(self, statement: Statement, stay: Placement) -> bool:
        """Of several places in one statement, the last counts: "from the desk to the sofa"."""
        room = statement.last(self._rooms)
        if room and stay.room:
            return room == stay.room
        return statement.last(self._pieces) in self._names_of((stay.at,))

    def _names_of(self, receptacles: Iterable[str]) -> set[str]:
        pieces = filter(None, map(self._case.start.receptacle_named.get, receptacles))
        return {name for piece in pieces for name in (piece.kind, piece.id)}

    def _about(self, name: str) -> list[Statement]:
        """The statements that name an object, or its kind and no other of that kind."""
        item = self._case.start.object_named[name]
        others = [o.id for o in self._case.start.objects if o.kind == item.kind and o is not item]
        return [
            s
            for s in self._statements
            if s.has([item.id]) or (s.has([item.kind]) and not s.has(others))
        ]

    def _on_examples(self, name: str) -> list[Statement]:
        subject = self._examples(name)
        return [statement for statement in self._statements if statement.has(subject)]

    def _examples(self, name: str) -> set[str]:
        """The names in a rule's evidence, which is about other objects than the one asked about."""
        case, own = self._case, self._case.start.object_named[name].kind
        if case.knowledge is Knowledge.BAN:
            forbidden = case.query.expect.avoid.get(name, ())
            lives = case.past.objects.values()
            put = {life.kind for life in lives if any(s.at in forbidden for s in life.stays[1:])}
            return (put or self._kinds) - {own}
        groups = case.groups_of(name)
        members = (k for k in self._kinds if object_kind(k, case.kinds).group in groups)
        return {*groups, *members} - {own}
