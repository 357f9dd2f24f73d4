"""Whether a query's evidence is in memory, for an arm of any format.

It uses when each line was written, and which names stand together in it. It reads no grammar.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence

from sbench_ros.core.catalogue import object_kind
from sbench_ros.core.dialogue import MemoryEvent
from sbench_ros.core.name_matching import fold, mentioned
from sbench_ros.episodes.family import Knowledge
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.decision_errors import Need
from sbench_ros.scoring.shown_memory import ShownMemory

_Fact = tuple[set[str], set[str]]  # The names of a subject, and of its place.

_BETWEEN_STATEMENTS = re.compile(r"[.;]\s|[|}]")
_DENIAL = re.compile(r"\b(not|no|never|stale|until|failed)\b|n't|\?")


def line_key(line: str) -> str:
    return hashlib.blake2b(line.encode(errors="replace"), digest_size=5).hexdigest()


def stamps_of(writes: Iterable[MemoryEvent]) -> dict[str, int]:
    """For each line that these writes left in the memory, the stamp of the first that added it."""
    stamps: dict[str, int] = {}
    for write in writes:
        added = [line for part in write.added for line in part.split("\n")]
        for line in {line for part in write.removed for line in part.split("\n")} - set(added):
            stamps.pop(line, None)
        stamps = dict.fromkeys(added, write.stamp) | stamps
    return stamps


def holds_evidence(case: ScoredQuery, need: Need, shown: ShownMemory) -> bool | None:
    """None if the text cannot decide it."""
    lines = shown.lines if need.sort == "place" else shown.lines + shown.later
    stamps, written = (
        case.query.evidence and case.query.evidence.stamps,
        case.unit.context_report.written,
    )
    # A line without a stamp was written or looked up during the query.
    since = [
        line for line in lines if not stamps or written.get(line_key(line), stamps[0]) >= stamps[0]
    ]
    if not since and not shown.has_more:
        return False
    if stamps and case.knowledge is Knowledge.ORDER:  # Other routines move the same things.
        since = [line for line in since if written.get(line_key(line)) in stamps] or since
    statements = [fold(part) for line in since for part in _BETWEEN_STATEMENTS.split(line)]
    found = {_states(case, fact, statements) for fact in _facts(case, need)}
    if found == {True}:
        return True
    kinds = {thing.kind for thing in case.past.objects.values()}
    is_legible = not shown.has_pictures and mentioned(kinds, fold(" ".join(lines)))
    return False if False in found and is_legible and not shown.has_more else None


def _states(case: ScoredQuery, fact: _Fact, statements: Sequence[str]) -> bool | None:
    subject, place = fact
    about = [statement for statement in statements if mentioned(subject, statement)]
    together = [statement for statement in about if mentioned(place, statement)]
    if together:
        return None if all(map(_DENIAL.search, together)) else True
    others = {
        name for piece in case.start.receptacles for name in (piece.kind, piece.id, piece.room)
    }
    return False if all(mentioned(others, statement) for statement in about) else None


def _facts(case: ScoredQuery, need: Need) -> Iterator[_Fact]:
    expect, pieces = case.query.expect, case.start.receptacle_named
    if need.sort in ("place", "done"):
        item = case.start.object_named[need.name]
        under = pieces.get(item.support)
        place = {under.kind, under.id} if under else set()
        yield {item.kind, item.id}, place if item.hidden else place | {item.room}
    elif need.sort in ("origin", "job", "rule"):
        for name in expect.order or (need.name,):
            right = expect.avoid.get(name) or expect.placed[name]
            place = {word for piece in right for word in (pieces[piece].kind, pieces[piece].id)}
            yield _subject(case, need, name), place


def _subject(case: ScoredQuery, need: Need, name: str) -> set[str]:
    """A rule's evidence is about other objects than the one that is asked about."""
    item = case.start.object_named[name]
    if need.sort != "rule":
        return {item.kind, item.id}
    kinds = {thing.kind for thing in (case.past.objects | case.start.object_named).values()}
    if case.knowledge is Knowledge.BAN:
        return kinds - {item.kind}
    groups = case.groups_of(name)
    return {*groups, *(kind for kind in kinds if object_kind(kind).group in groups)} - {item.kind}
