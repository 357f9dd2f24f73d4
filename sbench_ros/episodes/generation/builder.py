"""The builder that a generator writes one episode into.

A generator runs once for each twin, with random numbers that start alike. It draws several *slots*
(places, or histories) and as many *labels* (objects, groups or names), and `deal` pairs them. The
twins have the same slots in the same order, and differ in which label has which. So every answer
has rivals with as much evidence, and a guess that ignores what is asked for is the same in both.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from sbench_ros.core.catalogue import OBJECT_KINDS
from sbench_ros.episodes.family import Family
from sbench_ros.episodes.generation.distractors import Block, distractor_blocks, interleave
from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.episodes.generation.sentences import Said, order, sentence
from sbench_ros.episodes.resolved import SEEN_AT_STOP, SEEN_IN_PASSING
from sbench_ros.world.layout import Receptacle, SceneObject

Option = TypeVar("Option")
Slot = TypeVar("Slot")

RIVALS = 3  # Slots for each answer, itself included. A small scene may have only two.

# People would disagree about the group of these, so no rule is shown or asked about with them.
_UNCLEAR_KINDS = {"book", "cloth", "handkerchief", "knife", "spray bottle"}
_PLURAL_KINDS = {"pliers", "shorts"}  # Sentences say "it" and "this".
_DISTRACTING_OBJECTS = 2


class UnsuitableError(Exception):
    """The house, or this draw, lacks what a generator needs."""


class EpisodeBuilder:
    """One twin's objects, context and queries.

    `groups` rotates with each house, so that every group has every role equally often. Its last
    group is kept for the distractors.
    """

    def __init__(self, site: HouseSite, seed: str, name: str, side: int, groups: list[str]) -> None:
        self.site, self.groups = site, groups
        self.shared = random.Random(seed)  # Draws alike for all the generators of a family.
        self.rng = random.Random(f"{seed}:{name}")
        # Which twin gets which history is drawn too, so that an id says nothing.
        flip = self.shared.randrange(2)
        self.side = side ^ flip if side < 2 else side
        self.source = self.some(site.sources, 1, self.shared)[0]
        self.start = self.source.room
        self.objects: dict[str, dict[str, str]] = {}
        self.rules: dict[str, str] = {}
        self._blocks: list[Block] = []
        self._evidence: dict[str, list[Said]] = defaultdict(list)
        self._queries: list[dict[str, Any]] = []
        kinds = [kind for kind in site.free_kinds if kind not in _PLURAL_KINDS]
        self._kinds = self.shared.sample(kinds, len(kinds))
        self._used_groups: set[str] = set()

    def some(
        self, options: Sequence[Option], count: int, rng: random.Random | None = None
    ) -> list[Option]:
        """A random sample."""
        if len(options) < count:
            raise UnsuitableError
        return (rng or self.rng).sample(options, count)

    def rivals(self, options: Sequence[Option], rng: random.Random | None = None) -> list[Option]:
        """A sample of `RIVALS` options, or of two where there are no more."""
        return self.some(options, max(2, min(RIVALS, len(options))), rng)

    def rivals_by_room(self, pieces: Sequence[Receptacle]) -> list[Receptacle]:
        """Rivals in different rooms. A room with much furniture is drawn no more often."""
        rooms = self.rivals(sorted({piece.room for piece in pieces}))
        return [self.rng.choice([piece for piece in pieces if piece.room == r]) for r in rooms]

    def repeats(self, slots: Sequence[Slot], count: int = 0) -> list[Slot]:
        """More of these slots, so that the rivals do not give the answer by elimination.

        By default their number is drawn too, so that it does not tell whether one is missing.
        """
        return self.rng.choices(slots, k=count or self.rng.randint(2, 4))

    def deal(self, labels: Sequence[Option], slots: Sequence[Slot]) -> list[tuple[Option, Slot]]:
        """Pair label i with slot i, or in the other twin with slot i + 1, in a random order."""
        turned = [labels[index - self.side % 2] for index in range(len(labels))]
        return self.some(list(zip(turned, slots, strict=True)), len(slots))

    def pieces(self, *, doors: bool | None = False, seen: bool = False) -> list[Receptacle]:
        """The receptacles out of the start's view, which is therefore the same in both twins.

        With `seen`, only surfaces that their room's pose shows.
        """
        in_view = self.site.rooms_in_view(self.start)
        return [
            piece
            for piece in self.site.pieces
            if piece.room not in in_view
            and doors in (None, bool(piece.doors))
            and (not seen or self.site.is_in_view(piece))
        ]

    def kind(self, group: str | None = None) -> str:
        """A kind that the episode has not used: a clear member of the group, or else any."""
        groups = [group] if group else self.groups[:-1]
        fitting = (k for k in self._kinds if OBJECT_KINDS[k].group in groups)
        kind = next((k for k in fitting if not (group and k in _UNCLEAR_KINDS)), None)
        if kind is None:
            raise UnsuitableError
        self._kinds.remove(kind)
        self._used_groups.add(OBJECT_KINDS[kind].group)
        return kind

    def put(self, kind: str, at: Receptacle | None = None) -> str:
        """Add an object that is there from the start, by default on the source."""
        self.objects[kind] = {"at": (at or self.source).name}
        return kind

    def on_source(self, *kinds: str) -> dict[str, dict[str, str]]:
        """The value of a query's `add`."""
        return {kind: {"at": self.source.name} for kind in kinds}

    @contextmanager
    def block(self, *subjects: str) -> Iterator[None]:
        """Steps that no distractor comes between. They are the evidence on these subjects."""
        self._blocks.append([])
        yield
        for subject in subjects:
            self._evidence[subject] += self._blocks[-1]

    def step(self, **keys: Any) -> None:
        self._blocks[-1].append(keys)

    def words(self, templates: Sequence[str], means: Said | None = None, **values: str) -> Said:
        """A sentence from one of the templates, with its meaning."""
        return sentence(self.rng, templates, means, **values)

    def say(self, templates: Sequence[str], means: Said | None = None, **values: str) -> None:
        self.step(**self.words(templates, means, **values))

    def move(self, name: str, to: Receptacle, mishap: float = 0.0) -> None:
        """The robot moves an object. With the probability `mishap`, its first try fails."""
        if self.rng.random() < mishap:
            self.fail(name, to)
        self.step(move=name, to=to.name)

    def fail(self, name: str, to: Receptacle) -> None:
        self.step(move=name, to=to.name, outcome=self.rng.choice(("dropped", "grasp_failed")))

    def job(self, name: str, to: Receptacle, mishap: float = 0.0) -> None:
        """The user orders a move, and the robot makes it."""
        self.step(**order(self.rng, [(name, to)]))
        self.move(name, to, mishap)

    def tour(self, pieces: Sequence[Receptacle], *, stops: bool = False) -> None:
        """Drive so that these come into view: in passing, unless `stops` or a scene forbids it."""
        rooms = {piece.room for piece in pieces}
        if not stops and rooms & set(self.site.passed_rooms):
            rooms = rooms - set(self.site.passed_rooms) | {self.site.rooms[-1]}
        for room in (*(room for room in self.site.rooms if room in rooms), self.start):
            self.step(go=room)

    def channel_of(self, piece: Receptacle) -> str:
        """How `tour` shows a receptacle."""
        return SEEN_IN_PASSING if piece.room in self.site.passed_rooms else SEEN_AT_STOP

    def ask(
        self,
        name: str,
        say: Said | list[Said],
        expect: object,
        channel: str | list[str],
        about: Sequence[str],
        **keys: Any,
    ) -> None:
        """Add a query. Its evidence is that of the blocks on the subjects in `about`."""
        query = {"id": name, "mode": "direct", "variant": name.replace("-", " ")}
        query |= {"start_in": self.start} | keys
        requests = say if isinstance(say, list) else [say]
        evidence = {"channel": channel, "steps": about}
        self._queries.append(query | {"say": requests, "expect": expect, "evidence": evidence})

    def episode(
        self, family: Family, name: str, twin: str | None, distractors: int
    ) -> dict[str, Any]:
        """The episode's file as data, with the distractors woven in."""
        context = interleave(self._blocks, self._distractors(distractors), self.side, self.rng)
        # A scene's own objects go where they would contradict a rule, or lie on the source.
        clutter = [
            native.prop.name
            for native in self.site.layout.natives
            if native.support == self.source.name
            or (self.rules and _group_of(native) in self._used_groups)
            or native.prop.name in self.site.unknown_objects
        ]
        episode = {
            "format": 1,
            "id": name,
            "family": family.parent or family.name,
            "subfamily": family.parent and family.name,
            "twin": twin,
            "house": self.site.house,
            "remove": clutter,
            "objects": self.objects,
            "rules": self.rules,
            "context": context,
            "queries": [self._finished(query, context) for query in self._queries],
        }
        return {key: value for key, value in episode.items() if value}

    def _distractors(self, count: int) -> list[Block]:
        here = [p for p in self.site.pieces if p.room == self.start and not p.doors]
        homes = [piece for piece in here if piece != self.source] if count else []
        kinds = [self.kind(self.groups[-1]) for _ in range(_DISTRACTING_OBJECTS if homes else 0)]
        home_of = {self.put(kind, home := self.rng.choice(homes)): home for kind in kinds}
        return distractor_blocks(count, home_of, here, self.rng)

    def _finished(self, query: dict[str, Any], context: list[Said]) -> dict[str, Any]:
        """With its evidence as the numbers of steps, and `cleared` as the objects to clear."""
        marked = {
            id(step) for about in query["evidence"]["steps"] for step in self._evidence[about]
        }
        steps = [number for number, step in enumerate(context) if id(step) in marked]
        query = query | {"evidence": query["evidence"] | {"steps": steps}}
        if query.pop("cleared", False) and self.objects:
            query["clear"] = list(self.objects)
        return query


def _group_of(native: SceneObject) -> str:
    listed = OBJECT_KINDS.get(native.prop.kind)
    return native.group or (listed.group if listed else "")
