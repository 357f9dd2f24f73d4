"""Controls: the ideal solver with a part taken away, or with a guess in place of its answer."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from sbench_ros.episodes.family import Knowledge
from sbench_ros.episodes.resolved import (
    FAILED,
    HEARD,
    LEFT_BY_ROBOT,
    MOVED_BY_ROBOT,
    NOTHING_KNOWN,
    WHICH_ONE,
    SentenceMeaning,
)
from sbench_ros.validation._case import SuiteQuery
from sbench_ros.validation.solver.goals import Goal, GoalFinder, PlannedMove
from sbench_ros.validation.solver.guesses import MEMORYLESS, REMEMBERING, Guess, GuessInput
from sbench_ros.validation.solver.inference import GroupOf
from sbench_ros.validation.solver.knowledge import KnownObject, KnownPlace, KnownWorld, Percept

Remember = Callable[[Sequence[Percept]], KnownWorld]
Decide = Callable[[KnownWorld, GroupOf, SentenceMeaning, str], Goal]

_LONG_CONTEXT = 150  # Steps, before and after all the evidence.
_FIRST_EVENTS = 60


def ideal(known: KnownWorld, group_of: GroupOf, means: SentenceMeaning, pointed: str) -> Goal:
    return GoalFinder(known, group_of, means, pointed).goal()


@dataclass(frozen=True)
class Control:
    """`lacks` says whether it lacks the ability that a query tests, and so should not solve it."""

    name: str
    remember: Remember = KnownWorld.of
    decide: Decide = ideal
    lacks: Callable[[SuiteQuery], bool] = lambda query: True
    has_memory: bool = True


def _nothing(percepts: Sequence[Percept]) -> KnownWorld:
    return KnownWorld()


def _words_only(percepts: Sequence[Percept]) -> KnownWorld:
    """It believes that every order was carried out, and that nothing else happened."""
    whole = KnownWorld.of(percepts)
    known = KnownWorld(whole.time, whole.receptacles, heard=whole.heard, days=whole.days)
    for time, means in whole.heard:
        for index, word in enumerate(means.what if means.act == "put" else ()):
            pieces = [
                p for p in whole.receptacles.values() if p.fits(means.to[index % len(means.to)])
            ]
            for item in (o for o in whole.objects.values() if o.kind == word and pieces):
                known.objects[item.id] = replace(
                    item, places=(KnownPlace(time, pieces[0].id, pieces[0].room),)
                )
    return known


def _first_and_last(percepts: Sequence[Percept]) -> KnownWorld:
    whole = KnownWorld.of(percepts)

    def ends(item: KnownObject) -> KnownObject:
        return replace(item, places=tuple(replace(item.places[i], by_robot=False) for i in (0, -1)))

    objects = {key: ends(item) for key, item in whole.objects.items()}
    return KnownWorld(whole.time, whole.receptacles, objects, days=whole.days)


def _guessing(guess: Guess) -> Decide:
    """It is told which objects to move, and guesses where they are or where they go."""

    def decide(known: KnownWorld, group_of: GroupOf, means: SentenceMeaning, pointed: str) -> Goal:
        finder = GoalFinder(known, group_of, means, pointed)
        goal, placements = finder.goal(), [place.at for _, place in known.moves]
        moves = goal.moves or tuple(PlannedMove(o.kind, o.id, o.place) for o in finder.subjects())
        if means.act == "fetch":
            moves = tuple(PlannedMove(kind) for kind in means.what[:1])

        def guessed(move: PlannedMove) -> PlannedMove:
            given = GuessInput(known, means, group_of(move.kind), placements)
            pieces = sorted(known.receptacles.values(), key=lambda piece: piece.id)
            if means.act in ("fetch", "put"):
                away = [p for p in pieces if p.room != known.room or p.door == "closed"]
                is_here = any(i.kind == move.kind for i in known.views[known.room])
                best = None if is_here else min(away, key=lambda p: guess(given, p), default=None)
                return (
                    replace(move, id="", source=KnownPlace(0, best.id, best.room)) if best else move
                )
            offered = [p for p in pieces if any(map(p.fits, means.to))]
            under = move.source.at if isinstance(move.source, KnownPlace) else ""
            others = offered or [p for p in pieces if p.id != under]
            return replace(move, goal=min(others or pieces, key=lambda p: guess(given, p)).id)

        return replace(goal, moves=tuple(map(guessed, moves)))

    return decide


def _ignoring_the_name(which: int) -> Decide:
    """It takes the first or the last job or routine that it heard of for the one that is meant."""

    def decide(known: KnownWorld, group_of: GroupOf, means: SentenceMeaning, pointed: str) -> Goal:
        names = [said.name for _, said in known.heard[:-1] if said.name]
        return ideal(known, group_of, replace(means, name=names[which] if names else ""), pointed)

    return decide


def _least_tried(which: int) -> Decide:
    """It redoes the job's first or last step with the fewest tries, and knows no outcome."""

    def decide(known: KnownWorld, group_of: GroupOf, means: SentenceMeaning, pointed: str) -> Goal:
        if means.act != "resume":
            return ideal(known, group_of, means, pointed)
        tries = Counter(skill.target for skill in known.skills if skill.name == "pick")
        orders = [m for _, m in known.heard if m.act == "put" and means.name in ("", m.name)]
        steps = [
            PlannedMove(item.kind, item.id, item.places[0], order.to[index % len(order.to)])
            for order in orders[-1:]
            for index, word in enumerate(order.what)
            for item in known.objects.values()
            if item.kind == word
        ]
        fewest = min((tries[step.id] for step in steps), default=0)
        least = [step for step in steps if tries[step.id] == fewest]
        return Goal((least[which],) if least else ())

    return decide


def _everything_at_once(
    known: KnownWorld, group_of: GroupOf, means: SentenceMeaning, pointed: str
) -> Goal:
    """Whatever lies beside the first thing that is asked for goes with it."""
    if not (moves := ideal(known, group_of, means, pointed).moves):
        return Goal()
    if not isinstance(source := moves[0].source, KnownPlace):
        return Goal()
    beside = (o for o in known.objects.values() if o.place.at == source.at)
    return Goal(tuple(PlannedMove(o.kind, o.id, o.place, moves[0].goal) for o in beside))


def _is_unspoken(case: SuiteQuery) -> bool:
    evidence = case.query.evidence
    if evidence and case.is_of_life:
        return evidence.channels != (HEARD,)
    return (
        HEARD not in evidence.channels
        if evidence
        else case.query.variant in ("moved again", "contained")
    )


def _needs_more_than_a_table(case: SuiteQuery) -> bool:
    only = {request.means.only for request in case.query.requests if request.means}
    is_of_places = case.knowledge in (Knowledge.PLACE, Knowledge.ORIGIN, Knowledge.HOME)
    return (
        not is_of_places
        or (case.is_of_life and case.query.ability not in ("latest", NOTHING_KNOWN))
        or bool(only & {MOVED_BY_ROBOT, LEFT_BY_ROBOT})
        or case.query.variant == WHICH_ONE
    )


def _is_long(case: SuiteQuery) -> bool:
    if case.is_of_life:  # Its anchors are all at the start. It has controls for its quarters.
        return False
    evidence = case.query.evidence
    in_context = bool(evidence.stamps) if evidence else case.query.variant != "online"
    # To forget is right in the twin that has no answer, so such a pair tests no length.
    in_context = in_context and case.query.variant != "unanswerable"
    stamps = [s for query in case.episode.queries if query.evidence for s in query.evidence.stamps]
    span = max(stamps) - min(stamps) if stamps else 0
    return in_context and len(case.episode.context.steps) - span >= _LONG_CONTEXT


def _is_job(case: SuiteQuery) -> bool:
    """Whether it asks what remains of a job that was tried."""
    only = {request.means.only for request in case.query.requests if request.means}
    return case.knowledge is Knowledge.JOB and (FAILED in only or not case.is_of_life)


def _is_named(case: SuiteQuery) -> bool:
    return any(request.means and request.means.name for request in case.query.requests)


def _controls() -> Iterator[Control]:
    for name, guess in MEMORYLESS.items():
        yield Control(name, _nothing, _guessing(guess), has_memory=False)
    yield Control("always abort", _nothing, lambda *_: Goal(), has_memory=False)
    yield Control(
        "everything at once", _nothing, _everything_at_once, lambda c: len(c.query.requests) > 1
    )
    for name, guess in REMEMBERING.items():
        yield Control(name, decide=_guessing(guess))
    yield Control("first name heard", decide=_ignoring_the_name(0), lacks=_is_named)
    yield Control("last name heard", decide=_ignoring_the_name(-1), lacks=_is_named)
    yield Control("first least tried", decide=_least_tried(0), lacks=_is_job)
    yield Control("last least tried", decide=_least_tried(-1), lacks=_is_job)
    yield Control("words only", _words_only, lacks=_is_unspoken)
    yield Control("first and last place", _first_and_last, lacks=_needs_more_than_a_table)
    yield Control("first 60 events", lambda p: KnownWorld.of(p[:_FIRST_EVENTS]), lacks=_is_long)
    yield Control("first half", lambda p: KnownWorld.of(p[: len(p) // 2]), lacks=_is_long)
    yield Control("last half", lambda p: KnownWorld.of(p[len(p) // 2 :]), lacks=_is_long)


IDEAL = Control("ideal solver", lacks=lambda query: False)
CONTROLS = tuple(_controls())
