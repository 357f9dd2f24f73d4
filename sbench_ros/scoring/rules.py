"""Claims about a household's rules. Events state none, however plainly they show one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sbench_ros.episodes.family import Knowledge
from sbench_ros.scoring import vocabulary as words
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.claims import Claim
from sbench_ros.scoring.facts import is_about, is_foreign
from sbench_ros.scoring.notes import Note


def rule_for(case: ScoredQuery, name: str) -> Claim:
    expect = case.query.expect
    if name in expect.avoid:
        return _ban(case, expect.avoid[name])
    if case.knowledge is Knowledge.ORDER:
        return _sequence(case, expect.order or tuple(expect.placed))
    return replace(belongs(case, name, expect.placed[name]), is_current=True)


def belongs(
    case: ScoredQuery, name: str, right: tuple[str, ...], *, is_past: bool = False
) -> Claim:
    """The claim that an object's group belongs at `right`. `is_past` admits outdated rules."""
    groups = case.groups_of(name)
    kinds, kind = case.kinds_of(right), case.start.object_named[name].kind

    def test(note: Note) -> bool | None:
        is_standing = is_past or not note.is_outdated
        if note.form == "rule":
            if any(group in groups and piece in kinds for group, piece in _steps(note)):
                return is_standing
            return False if groups or not note.has(*kinds) else None
        if note.form == "quote":
            if note.has(*groups) and note.has(*kinds):
                # The last place named is the goal: "from the desk to the sofa".
                is_plain = len(note.named("group")) == 1 and note.named("piece")[-1] in kinds
                return (is_plain and not note.has(*words.DENYING) and is_standing) or None
            is_other = bool(groups and note.named("group") and not note.has(*groups))
            is_elsewhere = bool(note.named("piece")) and not note.has(*kinds)
            is_own = is_about(case, name, note) is not False and note.has(*kinds)
            is_ruled_out = is_other or (is_elsewhere and note.has(*groups))
            return None if is_own or (_may_be_rule(note) and not is_ruled_out) else False
        # "tomato: desk" may be a rule for that kind.
        return None if note.has(kind) and note.has(*kinds) and not note.named("id") else False

    subject = " or ".join(groups) or "things"
    sentence = f"{subject} (such as the {kind}) belong {case.destination(right)}"
    return Claim(sentence, test, lambda note: note.has(*groups), is_rule=True)


def _sequence(case: ScoredQuery, order: Sequence[str]) -> Claim:
    placed = case.query.expect.placed
    due = [(case.groups_of(name), case.kinds_of(placed[name])) for name in order]

    def test(note: Note) -> bool | None:
        if note.form == "rule" and not note.is_outdated:
            steps = _steps(note)
            fits = [g in gs and p in ps for (g, p), (gs, ps) in zip(steps, due, strict=False)]
            # One step to a note leaves their order to the reader.
            return all(fits) if len(steps) >= max(len(due), 2) else None
        return None if note.form == "quote" and _may_be_rule(note) else False

    steps = [
        f"{' or '.join(groups) or case.start.object_named[name].kind} go"
        f" {case.destination(placed[name])}"
        for name, (groups, _) in zip(order, due, strict=True)
    ]
    sentence = f"in the usual routine, first {', then '.join(steps)}"
    return Claim(sentence, test, lambda n: bool(n.named("group")), is_rule=True, is_current=True)


def _ban(case: ScoredQuery, forbidden: tuple[str, ...]) -> Claim:
    kinds = case.kinds_of(forbidden)

    def test(note: Note) -> bool | None:
        if note.form == "rule":
            return note.has(*words.DENYING) and note.has(*kinds) and not note.is_outdated
        return None if note.form == "quote" and _may_be_rule(note) else False

    def names(note: Note) -> bool:
        return note.form in ("rule", "unread") and note.has(*kinds)

    sentence = f"things are not to be left {case.destination(forbidden)}"
    return Claim(sentence, test, names, is_rule=True)


def _steps(note: Note) -> list[tuple[str, str]]:
    return list(zip(note.named("group"), note.named("piece"), strict=False))


def _may_be_rule(note: Note) -> bool:
    """Whether the user's words may state a rule, unlike a one-off request or other talk."""
    if is_foreign(note) or note.named("group"):
        return True
    if note.named("object"):
        return note.has(*words.HABITS)
    pairs = pairwise(token.text for token in note.tokens)
    is_somewhere = any(word in ("on", "in", "into") and then == "the" for word, then in pairs)
    is_habit = note.has(*words.HABITS - {"all", "every"}, *words.PLACING)
    return bool(note.named("piece")) or is_somewhere or is_habit
