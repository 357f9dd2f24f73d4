"""Controls for lives: parts of the history alone, and solvers that ignore one kind of fact."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from sbench_ros.episodes.resolved import WHICH_ONE, SentenceMeaning
from sbench_ros.validation._case import SuiteQuery
from sbench_ros.validation.solver.controls import Control, Decide, Remember, ideal
from sbench_ros.validation.solver.goals import Goal
from sbench_ros.validation.solver.inference import GroupOf, is_description
from sbench_ros.validation.solver.knowledge import KnownWorld, Percept

_QUARTERS = 4


def _quarter(index: int) -> Remember:
    def remember(percepts: Sequence[Percept]) -> KnownWorld:
        start, end = (len(percepts) * n // _QUARTERS for n in (index, index + 1))
        return KnownWorld.of(percepts[start:end])

    return remember


def _deaf_to(is_ignored: Callable[[SentenceMeaning], bool]) -> Remember:
    def remember(percepts: Sequence[Percept]) -> KnownWorld:
        return KnownWorld.of(p for p in percepts if not (p.means and is_ignored(p.means)))

    return remember


def _most_examples(percepts: Sequence[Percept]) -> KnownWorld:
    """For each group, it keeps the rule that was stated most often. Of equal ones, the first."""
    known = _deaf_to(lambda said: said.act == "correct")(percepts)
    rules = Counter(said for _, said in known.heard if said.act == "rule")
    best = {rule.what: rule for rule, _ in reversed(rules.most_common())}
    known.heard = [(t, s) for t, s in known.heard if s.act != "rule" or best[s.what] == s]
    return known


def _first_container(percepts: Sequence[Percept]) -> KnownWorld:
    """It keeps the first container that it was told of for each thing, and sees nothing."""
    whole = KnownWorld.of(percepts)
    shut = [piece for piece in whole.receptacles.values() if piece.door]
    told = (said for _, said in reversed(whole.heard) if said.act == "left")
    first = {said.what: said for said in told if any(piece.fits(said.to[0]) for piece in shut)}
    return KnownWorld(heard=[(0, said) for said in first.values()])


def _one_choice(which: int) -> Decide:
    """It takes one of the right person's choices for their favourite, without counting."""

    def decide(known: KnownWorld, group_of: GroupOf, means: SentenceMeaning, pointed: str) -> Goal:
        own = (said for _, said in known.heard if (said.act, said.owner) == ("use", means.owner))
        names = [said.what[0] for said in own if (said.what[0].partition(" ")[2],) == means.what]
        chosen = names[which:][:1]
        return (
            ideal(known, group_of, SentenceMeaning("fetch", (*chosen,)), pointed)
            if chosen
            else Goal()
        )

    return decide


def _look_alike(choose: Callable[[list[str]], str]) -> Decide:
    """It ignores the description, and goes by which look-alikes were named or moved."""

    def decide(known: KnownWorld, group_of: GroupOf, means: SentenceMeaning, pointed: str) -> Goal:
        events = [(time, name) for time, said in known.heard for name in said.what]
        events += [(place.time, f"{item.color} {item.kind}") for item, place in known.moves]
        names = [name for _, name in sorted(events) if (name.partition(" ")[2],) == means.what]
        if names and is_description(means):
            means = SentenceMeaning("fetch", (choose(names),))
        return ideal(known, group_of, means, pointed) if names else Goal()

    return decide


def _one_step(which: int) -> Decide:
    """It knows a job's order, and takes its first or its last step for the one that failed."""

    def decide(known: KnownWorld, group_of: GroupOf, means: SentenceMeaning, pointed: str) -> Goal:
        jobs = [said for _, said in known.heard if (said.act, said.name) == ("put", means.name)]
        if not jobs:
            return Goal()
        step = replace(jobs[-1], what=(jobs[-1].what[which],), to=(jobs[-1].to[which],))
        return ideal(known, group_of, step, pointed)

    return decide


def _tests(*abilities: str) -> Callable[[SuiteQuery], bool]:
    return lambda case: case.is_of_life and (not abilities or case.query.ability in abilities)


def _is_described(case: SuiteQuery) -> bool:
    return case.is_of_life and (case.query.variant == WHICH_ONE or _tests("two facts")(case))


def _controls() -> Iterator[Control]:
    yield Control("first quarter", _quarter(0), lacks=_tests())
    yield Control("last quarter", _quarter(_QUARTERS - 1), lacks=_tests())
    yield Control("first container", _first_container, lacks=_tests("latest"))
    for name, which in (("first choice", 0), ("last choice but one", -2), ("last choice", -1)):
        yield Control(name, decide=_one_choice(which), lacks=_tests("how often"))
    yield Control("most examples", _most_examples, lacks=_tests("changed rule"))
    yield Control("no amendments", _deaf_to(lambda s: s.act == "cancel"), lacks=_tests("open job"))
    yield Control("no exceptions", _deaf_to(lambda s: bool(s.owner)), lacks=_tests("exception"))
    yield Control("first step failed", decide=_one_step(0), lacks=_tests("only tried"))
    yield Control("last step failed", decide=_one_step(-1), lacks=_tests("only tried"))
    for name, choose in (
        ("first look-alike", lambda names: names[0]),
        ("last look-alike", lambda names: names[-1]),
        ("commonest look-alike", lambda names: Counter(names).most_common(1)[0][0]),
    ):
        yield Control(name, decide=_look_alike(choose), lacks=_is_described)


LIFE_CONTROLS = tuple(_controls())
