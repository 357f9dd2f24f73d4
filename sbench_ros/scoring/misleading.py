"""The false or outdated claims that would explain a wrong decision, if memory stated them."""

from collections.abc import Iterator
from dataclasses import replace

from sbench_ros.core.name_matching import fold
from sbench_ros.episodes.family import Knowledge
from sbench_ros.episodes.history import Placement
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.claims import Claim
from sbench_ros.scoring.decision_errors import DecisionError, search_for
from sbench_ros.scoring.diagnosis import Cause
from sbench_ros.scoring.facts import seems_done, was_at
from sbench_ros.scoring.rules import belongs


def misleading(
    case: ScoredQuery, error: DecisionError, *, has_rule: bool
) -> Iterator[tuple[Cause, Claim]]:
    """Yield each claim with the cause it implies. `has_rule`: memory has the true rule."""
    sort, name = error.need.sort, error.need.name
    is_skipped = sort == "job" and name not in case.decisions.picked
    if is_skipped:
        yield "write", seems_done(case, name)
    if is_skipped or sort in ("place", "done"):
        yield from (("stale", claim) for claim in old_places(case, name))
    if case.knowledge is Knowledge.HOME and sort in ("rule", "nothing"):
        for claim in _other_rule(case, name):
            was_told = any(map(claim.test, case.reader.read(case.past.said)))
            yield "stale" if sort == "rule" and (has_rule or was_told) else "write", claim
    elif sort == "nothing":
        yield from (("write", claim) for claim in _inventions(case, error))


def old_places(case: ScoredQuery, name: str) -> Iterator[Claim]:
    """The claims that the object is where it once was, and where the agent looked first."""
    return (was_at(case, name, stay) for stay in followed_stays(case, name))


def followed_stays(case: ScoredQuery, name: str) -> Iterator[Placement]:
    """The object's earlier places, where the agent looked for it first."""
    item = case.start.object_named[name]
    search = [record for _, record in search_for(case, name)]
    rooms = [fold(record.skill.target) for record in search if record.skill.name == "navigate"]
    opened = [record.receptacle for record in search if record.skill.name == "open"]
    tried_here = bool(search) and search[0].skill.name != "navigate" and search[0].item == name
    room = case.start.room if tried_here else next(iter(rooms), "")
    for stay in reversed(_stays(case, name)):
        is_followed = stay.room == room != item.room or stay.at in opened[:1]
        if is_followed and stay != Placement(item.support, item.room):
            yield stay


def _other_rule(case: ScoredQuery, name: str) -> Iterator[Claim]:
    if move := case.decisions.first_moves.get(name):
        sent = tuple(r.name for r in case.start.receptacles if r.kind == move.receptacle_kind)
        if sent and not set(sent) & set(case.query.expect.placed.get(name, ())):
            yield belongs(case, name, sent, is_past=True)


def _inventions(case: ScoredQuery, error: DecisionError) -> Iterator[Claim]:
    """Claims that would justify acting, where the context gave no grounds."""
    name = error.need.name
    move = case.decisions.first_moves.get(name)
    if move and (piece := case.start.receptacle_named.get(move.receptacle)):
        stay = Placement(piece.name, piece.room)
        if stay not in _stays(case, name) and stay.at != case.start.object_named[name].support:
            sentence = f"{case.thing(name)} was, or is to be put, {case.place(stay)}"
            yield replace(was_at(case, name, stay, exactly=True), sentence=sentence)
    elif not name and error.index is not None:
        room = fold(case.decisions.records[error.index].skill.target)
        for item in case.start.objects:
            if case.request_naming(item.name) is not None and item.room != case.start.room:
                yield was_at(case, item.name, Placement("", room))


def _stays(case: ScoredQuery, name: str) -> list[Placement]:
    life = case.past.objects.get(name)
    stays = life.stays if life else ()
    return list(dict.fromkeys(Placement(stay.at, stay.room) for stay in stays))
