"""Follows an episode without physics, so that every name and move is checked before a run."""

import copy
from collections import defaultdict
from collections.abc import Iterator

from sbench_ros.contract._catalogue import OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.contract._dialogue import Skill
from sbench_ros.contract._names import unknown
from sbench_ros.episodes._document import Place, Problem
from sbench_ros.episodes._episode import Object, Step
from sbench_ros.episodes._script import Cue
from sbench_ros.skills._instant import DROPPED
from sbench_ros.world._layout import Box, Layout, Prop, Receptacle
from sbench_ros.world._packing import free_spot
from sbench_ros.world._state import Edit


class Rehearsal:
    """Where the robot and each object are, and which doors are shut."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.room = layout.rooms[0].name
        self.props: dict[str, Prop] = {}
        self.room_of: dict[str, str] = {}
        self.support_of: dict[str, str | None] = {}  # None on the floor.
        self.closed = {r.name for r in layout.receptacles if RECEPTACLE_KINDS[r.kind].door}
        self._spots: dict[str, Box] = {}
        self._references = _references(layout)

    def fork(self) -> "Rehearsal":
        other = copy.copy(self)
        for name in ("props", "room_of", "support_of", "closed", "_spots"):
            setattr(other, name, getattr(self, name).copy())
        return other

    def find_room(self, name: str, place: Place) -> str:
        if name not in self.layout.room_named:
            raise Problem(place, unknown("room", name, self.layout.room_named))
        return name

    def find_object(self, name: str, place: Place) -> str:
        if name not in self.props:
            raise Problem(place, unknown("object", name, self.props))
        return name

    def find_all(self, reference: str, place: Place) -> list[Receptacle]:
        """Every receptacle that the words fit."""
        if reference not in self._references:
            singled_out = " in " in reference
            valid = self.layout.receptacle_named if singled_out else self.layout.receptacle_kinds
            raise Problem(place, unknown("receptacle", reference, valid))
        return self._references[reference]

    def find_one(self, reference: str, place: Place) -> Receptacle:
        """Of several, the one in the robot's room, or else the first listed."""
        return min(self.find_all(reference, place), key=lambda piece: piece.room != self.room)

    def find_door(self, reference: str, place: Place) -> Receptacle:
        piece = self.find_one(reference, place)
        if not RECEPTACLE_KINDS[piece.kind].door:
            kinds = ", ".join(kind.name for kind in RECEPTACLE_KINDS.values() if kind.door)
            raise Problem(place, f"a {piece.kind} has no door or drawer; these have: {kinds}")
        return piece

    def add(self, name: str, item: Object, place: Place) -> Edit:
        kind = item.kind or name
        if kind not in OBJECT_KINDS:
            hint = "" if item.kind else " With no 'kind', the object's name is its kind."
            cause = unknown("object kind", kind, OBJECT_KINDS) + hint
            raise Problem((*place, "kind") if item.kind else place, cause)
        if name in self.props:
            raise Problem(place, f"{name!r} is in the house already; rename it, or clear it")
        prop = self.props[name] = Prop(name, kind, item.color or OBJECT_KINDS[kind].color)
        piece = self.find_one(item.at, (*place, "at"))
        self.put(name, piece, (*place, "at"))
        return Edit("add", name, piece.name, prop.kind, prop.color)

    def remove(self, name: str) -> Edit:
        del self.props[name], self.room_of[name], self.support_of[name]
        return Edit("remove", name)

    def put(self, name: str, piece: Receptacle, place: Place) -> None:
        others = [o for o, on in self.support_of.items() if on == piece.name and o != name]
        x_min, x_max, y_min, y_max = RECEPTACLE_KINDS[piece.kind].region
        region = Box.around(0.0, 0.0, (x_max - x_min) / 2, (y_max - y_min) / 2)
        half_size = OBJECT_KINDS[self.props[name].kind].half_size[:2]
        spot = free_spot(region, half_size, [self._spots[other] for other in others])
        if spot is None:
            cause = f"the {piece.name} is full with {len(others)} objects, and {name!r} is one more"
            raise Problem(place, f"{cause}; spread them over more furniture")
        self._spots[name], self.support_of[name], self.room_of[name] = spot, piece.name, piece.room

    def play(self, step: Step, place: Place) -> Iterator[Cue]:
        """The cues of one step of the context."""
        if step.say:
            yield Cue(text=step.say)
        elif step.go:
            self.room = self.find_room(step.go, (*place, "go"))
            yield Cue(skill=Skill("navigate", self.room))
        elif reference := step.open or step.close:
            action = "open" if step.open else "close"
            yield from self._work_door(action, self.find_door(reference, (*place, action)))
        elif step.move and step.to:
            name = self.find_object(step.move, (*place, "move"))
            yield from self._move(name, step.to, step.outcome, (*place, "to"))
        elif step.someone_moves and step.to:
            name = self.find_object(step.someone_moves, (*place, "someone_moves"))
            piece = self.find_one(step.to, (*place, "to"))
            was_seen = self.in_view(name)
            self.put(name, piece, (*place, "to"))
            yield Cue(edit=Edit("put", name, piece.name), seen=was_seen or self.in_view(name))

    def in_view(self, name: str) -> bool:
        return self.room_of[name] == self.room and self.support_of[name] not in self.closed

    def _move(self, name: str, to: str, mishap: str, place: Place) -> Iterator[Cue]:
        """The robot does not know of a mishap, so it goes through with every skill."""
        yield from self._reach(self.room_of[name], self.support_of[name])
        yield Cue(skill=Skill("pick", self.layout.object_id(name)), mishap=mishap)
        piece = self.find_one(to, place)
        yield from self._reach(piece.room, piece.name)
        yield Cue(skill=Skill("place", self.layout.receptacle_id(piece.name)), mishap=mishap)
        if mishap == DROPPED:
            self.support_of[name] = None
        elif not mishap:
            self.put(name, piece, place)

    def _reach(self, room: str, receptacle: str | None = None) -> Iterator[Cue]:
        if room != self.room:
            self.room = room
            yield Cue(skill=Skill("navigate", room))
        if receptacle in self.closed:
            yield from self._work_door("open", self.layout.receptacle_named[receptacle])

    def _work_door(self, action: str, piece: Receptacle) -> Iterator[Cue]:
        yield from self._reach(piece.room)
        (self.closed.discard if action == "open" else self.closed.add)(piece.name)
        yield Cue(skill=Skill(action, self.layout.receptacle_id(piece.name)))


def _references(layout: Layout) -> dict[str, list[Receptacle]]:
    """`desk`, `desk in study` and `desk 2 in study`, each with what it fits."""
    fits: dict[str, list[Receptacle]] = defaultdict(list)
    for piece in layout.receptacles:
        in_room = f"{piece.kind} in {piece.room}"
        numbered = f"{piece.kind} 1 in {piece.room}" if piece.name == in_room else piece.name
        for reference in (piece.kind, in_room, numbered):
            fits[reference].append(piece)
    return dict(fits)
