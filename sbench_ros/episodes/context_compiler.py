"""Resolves an episode's names, and turns its steps into skills, checking each as it goes."""

import copy
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from sbench_ros.core.catalogue import OBJECT_KINDS, ObjectKind, basic_kinds, object_kind
from sbench_ros.core.dialogue import Skill
from sbench_ros.core.document import Place, Problem
from sbench_ros.core.name_matching import unknown
from sbench_ros.episodes.calendar import DayAndTime
from sbench_ros.episodes.resolved import OUTSIDE, ContextStep, NamedPlace, SentenceMeaning
from sbench_ros.episodes.schema import Means, Object, Step
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.world.houses.packing import spot_in
from sbench_ros.world.layout import Asset, Layout, ObjectSpec, Receptacle
from sbench_ros.world.state import Edit


class ContextCompiler:
    """Applies an episode's steps to a `SymbolicWorld`. Its methods raise `Problem`."""

    def __init__(
        self,
        layout: Layout,
        stand_ins: Collection[str],
        find_asset: Callable[[str, Object, Place], Asset],
    ) -> None:
        self.layout = layout
        self.world = SymbolicWorld(layout)
        # These two are shared with every fork, and end up with all that the episode adds.
        self.modelled: set[ObjectSpec] = set()
        self.assets: dict[ObjectSpec, Asset] = {}
        self._sizes = {native.prop.name: native.shape.half_size for native in layout.natives}
        self._spots = {n.prop.name: (n.region, n.spot) for n in layout.natives if n.spot}
        self._declared: dict[str, Object] = {}  # The objects that someone may bring in.
        self.now = DayAndTime()
        self._find_asset = find_asset
        self._stand_ins = stand_ins
        self._references = layout.receptacles_by_reference

    def fork(self) -> "ContextCompiler":
        other = copy.copy(self)
        other.world, other._sizes = self.world.fork(), dict(self._sizes)
        other._spots = dict(self._spots)
        return other

    def find_room(self, name: str, place: Place) -> str:
        if name not in self.layout.room_named:
            raise Problem(place, unknown("room", name, self.layout.room_named))
        return name

    def find_object(self, name: str, place: Place) -> str:
        if name not in self.world.objects:
            is_outside = name in self._declared
            cause = unknown("object", name, [*self.world.objects, *self._declared])
            raise Problem(place, f"{name!r} is outside the house then" if is_outside else cause)
        return name

    def find_all(self, reference: str, place: Place) -> list[Receptacle]:
        """Every receptacle that the words fit."""
        if reference not in self._references:
            singled_out = " in " in reference
            valid = self.layout.receptacle_named if singled_out else self.layout.receptacle_kinds
            raise Problem(place, unknown("receptacle", reference, valid))
        return self._references[reference]

    def find_one(self, reference: str, place: Place) -> Receptacle:
        """The receptacle that the words fit: one in the robot's room, or else the first."""
        return min(self.find_all(reference, place), key=lambda piece: piece.room != self.world.room)

    def find_door(self, reference: str, place: Place) -> Receptacle:
        piece = self.find_one(reference, place)
        if not piece.doors:
            kinds = sorted({other.kind for other in self.layout.receptacles if other.doors})
            others = f"; these have: {', '.join(kinds)}" if kinds else ""
            raise Problem(place, f"a {piece.kind} has no door or drawer{others}")
        return piece

    def declare(self, name: str, item: Object, place: Place) -> list[Edit]:
        """The edits that put one of the episode's objects where it starts."""
        if item.scene:
            found = self.find_object(name, place)
            return [self.relocate(found, item.at, (*place, "at"))] if item.at else []
        self._declared[name] = item
        if self._is_outside(item.at):
            if not item.asset:
                _modelled_kind(name, item, self._stand_ins, place)
            return []
        return [self.add(name, item, place)]

    def add(self, name: str, item: Object, place: Place) -> Edit:
        if item.scene or not item.at:
            raise Problem((*place, "scene"), "name the scene's objects under the episode's objects")
        if name in self.world.objects:
            raise Problem(place, f"{name!r} is in the house already; rename it, or clear it")
        if item.asset:
            asset = self._find_asset(name, item, place)
            spec, self._sizes[name] = asset.prop, asset.shape.half_size
            is_other = self.assets.setdefault(spec, asset) != asset
        else:
            kind = _modelled_kind(name, item, self._stand_ins, place)
            spec = ObjectSpec(name, kind.name, item.color or kind.color)
            self._sizes[name] = kind.half_size
            self.modelled.add(spec)
            is_other = False
        is_native = any(native.prop == spec for native in self.layout.natives)
        if is_other or is_native or (spec in self.modelled and spec in self.assets):
            raise Problem(place, f"{name!r} is another model elsewhere in the episode; rename it")
        piece = self.find_one(item.at, (*place, "at"))
        self.require_room(name, piece, (*place, "at"))
        return self._edit(Edit("add", name, piece.name, spec.kind, spec.color))

    def relocate(self, name: str, to: str, place: Place) -> Edit:
        piece = self.find_one(to, place)
        self.require_room(name, piece, place)
        return self._edit(Edit("put", name, piece.name))

    def shut_doors(self) -> list[Edit]:
        doors = [piece.name for piece in self.layout.receptacles if piece.doors]
        return [self._edit(Edit("close", receptacle=name)) for name in doors]

    def remove(self, name: str) -> Edit:
        return self._edit(Edit("remove", name))

    def drive_to(self, room: str) -> Edit:
        return self._edit(Edit("drive", pose=self.layout.room_named[room].pose))

    def require_room(self, name: str, piece: Receptacle, place: Place) -> None:
        """Reserve a spot for an object that is about to be put on or in a receptacle."""
        there = (o.name for o in self.world.objects.values() if o.support == piece.name)
        others = [self._spots[other] for other in there if other != name]
        taken = [[box for region, box in others if region == i] for i in range(len(piece.regions))]
        spot = spot_in(piece.regions, self._sizes[name], taken)
        if spot is None:
            full = f"is full with {len(others)} objects" if others else "is too small"
            raise Problem(place, f"the {piece.name} {full}, and {name!r} does not fit")
        self._spots[name] = spot

    def meaning(self, means: Means | None, place: Place) -> SentenceMeaning | None:
        def named(reference: str, key: str) -> NamedPlace:
            piece = self.find_all(reference, (*place, key))[0]
            return NamedPlace(piece.kind, piece.room if reference != piece.kind else "")

        if means is None:
            return None
        return SentenceMeaning(
            act=means.act,
            what=tuple(means.what),
            to=tuple(named(reference, "to") for reference in means.to),
            source=named(means.source, "source") if means.source else None,
            name=means.name or "",
            only=means.only or "",
            owner=means.owner or "",
            other=means.other or "",
            day=means.day or 0,
        )

    def play(self, step: Step, place: Place) -> list[ContextStep]:
        """The resolved steps for one step of the file."""
        self.now = now = self.now.then(step.day, step.time, place)
        return [replace(each, day=now.day, time=str(now)) for each in self._steps(step, place)]

    def _steps(self, step: Step, place: Place) -> Iterator[ContextStep]:
        if step.say:
            means = self.meaning(step.means, (*place, "means"))
            speaker = step.by if step.by and step.by != "user" else ""
            yield ContextStep(text=step.say, means=means, speaker=speaker)
        elif step.go:
            yield self._run(Skill("navigate", self.find_room(step.go, (*place, "go"))))
        elif reference := step.open or step.close:
            action = "open" if step.open else "close"
            yield from self._work_door(action, self.find_door(reference, (*place, action)))
        elif step.move and step.to:
            name = self.find_object(step.move, (*place, "move"))
            yield from self._move(name, step.to, step.outcome, (*place, "to"))
        elif step.someone_moves and step.to:
            yield self._moved_by_someone(step.someone_moves, step.to, place)

    def _moved_by_someone(self, name: str, to: str, place: Place) -> ContextStep:
        if name in self._declared and name not in self.world.objects and not self._is_outside(to):
            self.find_one(to, (*place, "to"))
            edit = self.add(name, self._declared[name].model_copy(update={"at": to}), place)
            return ContextStep(edit=edit, seen=self.world.in_view(name))
        was_seen = self.world.in_view(self.find_object(name, (*place, "someone_moves")))
        if self._is_outside(to):
            return ContextStep(edit=self.remove(name), seen=was_seen)
        edit = self.relocate(name, to, (*place, "to"))
        return ContextStep(edit=edit, seen=was_seen or self.world.in_view(name))

    def _is_outside(self, reference: str | None) -> bool:
        return reference == OUTSIDE and OUTSIDE not in self._references

    def _move(self, name: str, to: str, mishap: str, place: Place) -> Iterator[ContextStep]:
        """The skills of a move. The robot does not notice a mishap, so it runs them all."""
        item = self.world.objects[name]
        yield from self._reach(item.room, item.support)
        yield self._run(Skill("pick", item.id), mishap)
        piece = self.find_one(to, place)
        yield from self._reach(piece.room, piece.name)
        if not mishap:
            self.require_room(name, piece, place)
        yield self._run(Skill("place", self.layout.receptacle_id(piece.name)), mishap)

    def _reach(self, room: str, receptacle: str = "") -> Iterator[ContextStep]:
        if room != self.world.room:
            yield self._run(Skill("navigate", room))
        if receptacle in self.world.closed:
            yield from self._work_door("open", self.layout.receptacle_named[receptacle])

    def _work_door(self, action: str, piece: Receptacle) -> Iterator[ContextStep]:
        yield from self._reach(piece.room)
        yield self._run(Skill(action, self.layout.receptacle_id(piece.name)))

    def _run(self, skill: Skill, mishap: str = "") -> ContextStep:
        self.world.run(skill, mishap)
        return ContextStep(skill=skill, mishap=mishap)

    def _edit(self, edit: Edit) -> Edit:
        self.world.apply([edit])
        return edit


def _modelled_kind(name: str, item: Object, stand_ins: Collection[str], place: Place) -> ObjectKind:
    kind = item.kind or name
    if kind not in OBJECT_KINDS and kind not in stand_ins:
        hint = "" if item.kind else " With no 'kind', the object's name is its kind."
        cause = unknown("object kind", kind, OBJECT_KINDS) + hint
        raise Problem((*place, "kind") if item.kind else place, cause)
    return object_kind(kind, basic_kinds() if kind in stand_ins else OBJECT_KINDS)
