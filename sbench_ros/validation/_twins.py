"""Twins must ask the same, look the same, and need different answers."""

from collections.abc import Iterator, Mapping

from sbench_ros.validation._case import ONLINE, Defect, Key, RecordedQuery, SuiteQuery, whereabouts

NO_TWIN = "no twin"
DIFFERENT = "twins differ"
SAME_ANSWER = "same answer"


def check_pairing(query: SuiteQuery, suite: Mapping[Key, SuiteQuery]) -> Iterator[Defect]:
    """What the two scripts show."""
    if query.query.expect.may_abstain or query.episode.meta.text_only:
        return
    if query.twin_key is None:
        yield query.defect(NO_TWIN, "its episode names no twin")
        return
    twin, name = suite.get(query.twin_key), query.twin_key[0]
    if twin is None or twin.twin_key is None:
        yield query.defect(NO_TWIN, f"the suite has no {'/'.join(query.twin_key)} to pair it with")
        return
    ours, theirs = _asking(query), _asking(twin)
    if differences := [part for part in ours if ours[part] != theirs[part]]:
        yield query.breach(DIFFERENT, f"{name} has another {', '.join(differences)}")


def check_twins(case: RecordedQuery, twin: RecordedQuery) -> Iterator[Defect]:
    """What the two recordings show."""
    name = twin.episode.meta.episode
    ours, theirs = case.start.observation, twin.start.observation
    parts = ("room", "inventory", "pose", "holding", "frames")
    if differences := [part for part in parts if getattr(ours, part) != getattr(theirs, part)]:
        cause = f"the first observation of {name} differs in: {', '.join(differences)}"
        odd = {item.id for item in set(ours.inventory) ^ set(theirs.inventory)}
        things = {o.name for c in (case, twin) for o in c.start.state.objects if o.id in odd}
        things |= {piece.name for piece in case.start.state.receptacles if piece.id in odd}
        yield case.breach(DIFFERENT, cause + (f" ({', '.join(sorted(things))})" if things else ""))
    if _share_an_answer(case, twin):
        yield case.defect(SAME_ANSWER, f"one answer is right both here and in {name}")


def _asking(query: SuiteQuery) -> dict[str, object]:
    *earlier, last = query.query.requests
    told = [(request.text, request.indicated) for request in earlier]
    return {
        "last request": last.text,
        "pointed object": last.indicated,
        "budget": query.query.budget,
        "earlier request": None if query.query.variant == ONLINE else told,
    }


def _share_an_answer(case: RecordedQuery, twin: RecordedQuery) -> bool:
    """Lists of destinations that overlap are one answer, since one choice meets both."""
    return _answer(case) == _answer(twin) and all(
        set(right) & set(twin.owed[name]) for name, right in case.owed.items()
    )


def _answer(case: RecordedQuery) -> tuple[object, ...]:
    """All but the destinations."""
    expect = case.query.expect
    return (
        expect.abstain,
        set(case.owed),
        [name for name in expect.order if name in case.owed],
        {item.name: whereabouts(item) for item, _ in case.searches},
        set(expect.open),
        set(expect.closed),
    )
