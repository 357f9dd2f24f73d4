"""The ideal solver's reasoning: from a request's meaning and what it knows, to a goal.

It reads no English, and nothing of an episode's expectations, rules or names.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, takewhile

from sbench_ros.episodes.resolved import (
    FAILED,
    FIRST_STEP,
    LEFT_BY_ROBOT,
    MOVED_BY_ROBOT,
    NamedPlace,
    SentenceMeaning,
)
from sbench_ros.validation.solver import inference
from sbench_ros.validation.solver.inference import GroupOf
from sbench_ros.validation.solver.knowledge import KnownObject, KnownPlace, KnownWorld

Spot = NamedPlace | str  # As words name it, or a receptacle's id.

_SHORTEST_ROUTINE = 2


@dataclass(frozen=True)
class PlannedMove:
    """An object to take, by its id or else its kind, from where it is thought to be.

    It is fetched if it has no `goal`.
    """

    kind: str
    id: str = ""
    source: KnownPlace | NamedPlace | None = None
    goal: Spot | None = None


@dataclass(frozen=True)
class Goal:
    """All that a request calls for. With nothing in it, the solver gives up."""

    moves: tuple[PlannedMove, ...] = ()
    doors: tuple[tuple[Spot, str], ...] = ()  # Each with the skill that works it.


class GoalFinder:
    """Finds the goal of one request. `pointed` is the id of what the user points at."""

    def __init__(
        self, known: KnownWorld, group_of: GroupOf, means: SentenceMeaning, pointed: str
    ) -> None:
        self._known, self._group_of, self._means, self._pointed = known, group_of, means, pointed

    def goal(self) -> Goal:
        means = self._means
        if means.act in ("open", "close"):
            return Goal(doors=tuple((place, means.act) for place in means.to))
        finders: dict[str, Callable[[], Iterator[PlannedMove]]] = {
            "put": lambda: self._ordered(means),
            "choose": self._chosen,
            "fetch": self._fetched,
            "tidy": self._tidied,
            "restore": self._restored,
            "resume": self._resumed,
            "routine": self._routine,
        }
        moves = tuple(finders[means.act]()) if means.act in finders else ()
        is_everything = means.act == "restore" and not (means.what or self._pointed)
        changed = (r for r in self._known.receptacles.values() if r.door != r.first_door)
        doors = ((r.id, "open" if r.first_door == "open" else "close") for r in changed)
        return Goal(moves, tuple(doors) if is_everything else ())

    def subjects(self) -> list[KnownObject]:
        """The known objects that the request is about. With no names, those on its source."""
        known, means = self._known, self._means
        if self._pointed:
            return [known.objects[self._pointed]]
        named = [o for word in means.what for o in self._called(word, means.source)]
        if means.what:
            return named
        here = [known.objects[i.id] for i in known.views[known.room] if i.id in known.objects]
        if means.source:
            return [
                o
                for o in known.objects.values()
                if self._lies_at(o, means.source) and self._is_there(o)
            ]
        # "The rest" is what lies where the robot last took something from.
        taken = [
            o.places[-2].at for o, place in known.moves if place == o.place and len(o.places) > 1
        ]
        return [o for o in here if taken and o.place.at == taken[-1]] or here

    def _called(self, word: str, source: NamedPlace | None = None) -> list[KnownObject]:
        """The objects of a kind or a group. Of one kind, those in view hide the others."""
        found = [
            o
            for o in self._known.objects.values()
            if word in (o.kind, f"{o.color} {o.kind}", self._group_of(o.kind))
            and (source is None or self._lies_at(o, source))
            and self._is_there(o)
        ]
        return sorted(found, key=lambda o: o.place.room != self._known.room)

    def _is_there(self, item: KnownObject) -> bool:
        """False if it was missing from its place when the robot last looked."""
        under = self._known.receptacles.get(item.place.at)
        if item.place.room != self._known.room or (under and under.door == "closed"):
            return True
        return item.id == self._known.held or any(
            i.id == item.id for i in self._known.views[item.place.room]
        )

    def _lies_at(self, item: KnownObject, place: Spot) -> bool:
        under = self._known.receptacles.get(item.place.at)
        return bool(under and (under.id == place if isinstance(place, str) else under.fits(place)))

    def _move(self, item: KnownObject, goal: Spot | None = None) -> PlannedMove:
        return PlannedMove(item.kind, item.id, replace(item.place, time=0, by_robot=False), goal)

    def _ordered(self, means: SentenceMeaning) -> Iterator[PlannedMove]:
        """The moves of an order that are yet to be made."""
        if not means.what:
            yield from (self._move(item, means.to[0]) for item in self.subjects())
        for index, word in enumerate(means.what):
            goal, items = means.to[index % len(means.to)], self._called(word, means.source)
            yield from (self._move(item, goal) for item in items if not self._lies_at(item, goal))
            if not items:
                yield PlannedMove(word, goal=goal)

    def _chosen(self) -> Iterator[PlannedMove]:
        tried = (self._known.receptacles[place.at] for _, place in self._known.moves)
        banned = set(self._undone_at())
        if not any(piece.fits(place) for piece in tried for place in self._means.to):
            return  # Nothing that it knows supports a choice.
        allowed = [
            p for p in self._means.to if not any(self._known.receptacles[r].fits(p) for r in banned)
        ]
        yield from (self._move(item, (allowed or self._means.to)[0]) for item in self.subjects())

    def _undone_at(self) -> Iterator[str]:
        """Each receptacle from which someone took what the robot had put there, not to use it."""
        for item in self._known.objects.values():
            for put, after in pairwise(item.places):
                said = (m for time, m in self._known.heard if put.time <= time <= after.time)
                is_used = any(m.act == "use" and item.kind in m.what for m in said)
                if put.by_robot and not after.by_robot and after.at and not is_used:
                    yield put.at

    def _fetched(self) -> Iterator[PlannedMove]:
        known, means = self._known, self._means
        name = means.what[0] if means.what else None
        if inference.is_description(means):
            name = inference.described(known, means)
            items = self._called(name) if name else []
        else:
            items = self.subjects()
        if means.only == MOVED_BY_ROBOT:
            items = [item for item in items if any(place.by_robot for place in item.places)]
        if name and (told := inference.told_place(known, name, items[0] if items else None)):
            yield PlannedMove(name, source=told)
        else:
            yield from map(self._move, items[:1])

    def _tidied(self) -> Iterator[PlannedMove]:
        for item in self.subjects():
            if (home := self._home(item)) and not self._lies_at(item, home):
                yield self._move(item, home)

    def _home(self, item: KnownObject) -> Spot | None:
        """By what it was told of the group, else what it did with one, else where most lie."""
        known, group = self._known, self._group_of(item.kind) or item.kind
        ruled = inference.ruled_home(known, self._group_of, group, self._means.owner)
        if ruled or self._means.owner:
            return ruled
        told = [
            (word == group, means.to[index % len(means.to)])
            for _, means in known.heard
            if means.act in ("put", "rule") and not means.owner
            for index, word in enumerate(means.what)
            if group in (word, self._group_of(word))
        ]
        if told:
            return max(reversed(told), key=lambda pair: pair[0])[1]
        others = [
            o for o in known.objects.values() if o is not item and self._group_of(o.kind) == group
        ]
        done = [place.at for other, place in known.moves if other in others]
        lying = Counter(o.place.at for o in others if o.place.at not in ("", item.place.at))
        at = done[-1] if done else max(lying, key=lambda at: lying[at], default=None)
        return NamedPlace(known.receptacles[at].kind, known.receptacles[at].room) if at else None

    def _restored(self) -> Iterator[PlannedMove]:
        is_named = self._means.what or self._pointed
        for item in self.subjects() if is_named else list(self._known.objects.values()):
            left = [place for place in item.places if place.by_robot]
            earlier = left[-1:] if self._means.only == LEFT_BY_ROBOT else list(item.places[:1])
            if self._means.name:
                earlier = inference.place_before(self._known, item, self._means.name)
            yield from (self._move(item, p.at) for p in earlier if p.at not in ("", item.place.at))

    def _resumed(self) -> Iterator[PlannedMove]:
        """The latest order that is unfinished. A later order overrides an earlier one."""
        known, name = self._known, self._means.name
        if plan := inference.planned(known, name):
            yield from self._ordered(plan) if plan.what else ()
            return
        if self._means.only == FAILED:
            steps = inference.failed_steps(known, name)
            yield from (self._move(o, goal) for word, goal in steps for o in self._called(word))
            return
        settled: set[str] = set()
        for time, means in reversed(self._known.heard):
            if means.act == "put" and means.what and self._means.name in ("", means.name):
                left = [
                    move
                    for move in self._ordered(means)
                    if move.id and move.kind not in settled and not self._was_made(move, time)
                ]
                if left:
                    yield from left
                    return
                settled.update(means.what)

    def _was_made(self, move: PlannedMove, since: int) -> bool:
        item = self._known.objects[move.id]
        own = (place for place in item.places if place.by_robot and place.time > since)
        goal = move.goal or ""
        return any(self._lies_at(replace(item, places=(place,)), goal) for place in own)

    def _routine(self) -> Iterator[PlannedMove]:
        """The moves that followed the routine's name, or else the longest run that came twice."""
        known, name = self._known, self._means.name
        moves, ends = known.moves, [time for time, _ in known.heard[1:]] + [known.time + 1]
        runs = [
            (means, [(self._group_of(o.kind), p.at) for o, p in moves if start < p.time < end])
            for (start, means), end in zip(known.heard, ends, strict=False)
        ]
        showings = [run for means, run in runs if run and name in ("", means.name)]
        repeated = (
            [
                step
                for step, _ in takewhile(lambda both: both[0] == both[1], zip(*pair, strict=False))
            ]
            for pair in combinations(showings, 2)
        )
        steps = showings[-1] if name and showings else max(repeated, key=len, default=[])
        fresh = [o for o in self.subjects() if not any(place.by_robot for place in o.places)]
        if len(steps) >= _SHORTEST_ROUTINE:
            for group, at in steps[: 1 if self._means.only == FIRST_STEP else None]:
                yield from (self._move(o, at) for o in fresh if self._group_of(o.kind) == group)
