"""Writes one episode, step by step.

A design is run once for each twin, with dice that start alike. It draws everything for both twins
each time and then chooses by `side`, so the twins differ only where it says.
"""

import random
from collections.abc import Sequence
from typing import Any, TypeVar

from sbench_ros.core.catalogue import OBJECT_KINDS
from sbench_ros.episodes.family import Family
from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.world.layout import Receptacle

Option = TypeVar("Option")

_ORDERS = ("Put {what}.", "Please put {what}.", "Could you put {what}?", "I would like {what}.")
_SMALL_TALK = (
    "It looks like rain.",
    "I will be home late tonight.",
    "The neighbours are away this week.",
    "Thank you, that was quick.",
    "We have guests on Sunday.",
)
_DISTRACTING_OBJECTS = 2
_SHARE_OF_TALK = 0.25


class UnsuitableError(Exception):
    """The house, or this draw, lacks what a design needs."""


class EpisodeBuilder:
    """`groups` turns with each house, so that every group has every role equally often."""

    def __init__(
        self,
        site: HouseSite,
        seed: str,
        design: str,
        side: int,
        groups: list[str],
        distractors: int,
    ) -> None:
        self.site, self.groups, self._distractors = site, groups, distractors
        # What the designs of one family share in a house, and what is this design's own.
        self.shared = random.Random(seed)
        self.rng = random.Random(f"{seed}:{design}")
        # Which twin gets which history is drawn too, so that an id says nothing.
        flip = self.shared.randrange(2)
        self.side = side ^ flip if side < 2 else side
        self.source = self.some(site.sources, 1, self.shared)[0]
        self.start = self.source.room
        self.objects: dict[str, dict[str, str]] = {}
        self.rules: dict[str, str] = {}
        self.context: list[dict[str, str]] = []
        self.queries: list[dict[str, Any]] = []
        self._kinds = self.shared.sample(site.free_kinds, len(site.free_kinds))
        self._used_groups: set[str] = set()

    def some(
        self, options: Sequence[Option], count: int, rng: random.Random | None = None
    ) -> list[Option]:
        if len(options) < count:
            raise UnsuitableError
        return (rng or self.rng).sample(options, count)

    def for_twin(self, options: Sequence[Option]) -> Option:
        """This twin's, of two."""
        return options[self.side % 2]

    def pieces(
        self, *, away: bool = False, doors: bool | None = False, seen: bool = False
    ) -> list[Receptacle]:
        """Receptacles but the source: perhaps only outside the start room, or open to view."""
        return [
            piece
            for piece in self.site.pieces
            if piece != self.source
            and not (away and piece.room == self.start)
            and doors in (None, bool(piece.doors))
            and (not seen or self.site.is_in_view(piece))
        ]

    def in_two_rooms(self, pieces: Sequence[Receptacle]) -> list[Receptacle]:
        """Rooms are drawn first, so that a room with much furniture is no better a guess."""
        rooms = self.some(sorted({piece.room for piece in pieces}), 2)
        return [self.rng.choice([piece for piece in pieces if piece.room == r]) for r in rooms]

    def kind(self, group: str | None = None) -> str:
        """One that the episode has not used. With no group, of one that no rule can be about."""
        groups = [group] if group else self.groups[-2:]
        kind = next((kind for kind in self._kinds if OBJECT_KINDS[kind].group in groups), None)
        if kind is None:
            raise UnsuitableError
        self._kinds.remove(kind)
        self._used_groups.add(OBJECT_KINDS[kind].group)
        return kind

    def thing(self, at: Receptacle, group: str | None = None) -> str:
        """An object that is there from the start. It is named by its kind."""
        self.objects[name := self.kind(group)] = {"at": at.name}
        return name

    def any_thing(self, at: Receptacle) -> str:
        return self.thing(at, self.rng.choice(self.groups[:-2]))

    def words(self, templates: Sequence[str], **values: str) -> str:
        text = self.rng.choice(templates).format(**values)
        return text[0].upper() + text[1:]

    def say(self, templates: Sequence[str], **values: str) -> None:
        self.context.append({"say": self.words(templates, **values)})

    def order(self, *moves: tuple[str, Receptacle]) -> str:
        clauses = [f"the {name} {at(piece)}" for name, piece in moves]
        listed = " and ".join(filter(None, (", ".join(clauses[:-1]), clauses[-1])))
        return self.words(_ORDERS, what=listed)

    def go(self, room: str) -> None:
        self.context.append({"go": room})

    def move(self, name: str, to: Receptacle, mishap: float = 0.0) -> None:
        """With this probability it goes wrong once, and is tried again."""
        if self.rng.random() < mishap:
            self.fail(name, to)
        self.context.append({"move": name, "to": to.name})

    def fail(self, name: str, to: Receptacle) -> None:
        outcome = self.rng.choice(("dropped", "grasp_failed"))
        self.context.append({"move": name, "to": to.name, "outcome": outcome})

    def job(self, name: str, to: Receptacle, mishap: float = 0.0) -> None:
        self.context.append({"say": self.order((name, to))})
        self.move(name, to, mishap)

    def someone_moves(self, name: str, to: Receptacle) -> None:
        self.context.append({"someone_moves": name, "to": to.name})

    def tour(self, pieces: Sequence[Receptacle]) -> None:
        """Drive so that these come into view: in passing where a generated house allows it."""
        layout, rooms = self.site.layout, self.site.rooms
        stops = [] if layout.scene else [rooms[0], rooms[-1]]
        passed = [room.name for room in layout.rooms_between(*stops)] if stops else []
        for room in stops + sorted({piece.room for piece in pieces} - {*stops, *passed}):
            self.go(room)

    def distract(self, avoid: Sequence[Receptacle] = ()) -> None:
        """Unrelated subgoals, the same in both twins. Their objects end where they began.

        They keep to the start room, since a drive would show the evidence again.
        """
        homes = [
            piece for piece in self.pieces() if piece.room == self.start and piece not in avoid
        ]
        count = _DISTRACTING_OBJECTS if self._distractors and homes else 0
        home_of = {self.kind(): self.rng.choice(homes) for _ in range(count)}
        # First in the list, so that where they lie does not depend on the twin.
        self.objects = {name: {"at": home.name} for name, home in home_of.items()} | self.objects
        where = dict(home_of)
        if self._distractors:
            self.go(self.start)
        for _ in range(self._distractors):
            if not where or self.rng.random() < _SHARE_OF_TALK:
                self.say(_SMALL_TALK)
                continue
            name = self.rng.choice(list(where))
            where[name] = self.rng.choice([p for p in (*homes, self.source) if p != where[name]])
            self.job(name, where[name], mishap=0.05)
        for name in (name for name in where if where[name] != home_of[name]):
            self.job(name, home_of[name])

    def ask(self, name: str, say: Any, expect: object, **keys: Any) -> None:
        query = {"id": name, "mode": "direct", "variant": name.replace("-", " ")}
        self.queries.append(
            query | {"start_in": self.start} | keys | {"say": say, "expect": expect}
        )

    def episode(self, family: Family, name: str, twin: str | None) -> dict[str, Any]:
        """A scene's own objects go where they would contradict a rule, or lie on the source."""
        clutter = [
            native.prop.name
            for native in self.site.layout.natives
            if native.support == self.source.name
            or (self.rules and native.group in self._used_groups)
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
            "context": self.context,
            "queries": self.queries,
        }
        return {key: value for key, value in episode.items() if value}


def at(piece: Receptacle) -> str:
    return f"{piece.relation} the {piece.kind}"
