"""Turns TidyBot's scenarios into episodes. docs/episodes.md shows what becomes of each key."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, RootModel

from sbench_ros.core.catalogue import BASIC_KINDS, RECEPTACLE_KINDS, basic_kinds, object_kind
from sbench_ros.core.document import Problem, read_document
from sbench_ros.core.errors import InputError
from sbench_ros.core.file_models import MOST_NAME, MOST_TEXT, FileModel, OneOrMany, parse
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.episodes.compiler import compile_episode
from sbench_ros.episodes.schema import MOST_OBJECTS, Episode
from sbench_ros.world.box import Box
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.houses.packing import spot_in
from sbench_ros.world.layout import Layout, Region

_NEUTRAL = "unsorted pile"
_MOST_ROOMS = 12
_MOST_IN_A_ROOM = 6
_MOST_LABEL = 40  # Leaves space for a number, and in a reference for a kind.


def _words(name: str) -> str:
    """The folded name, without the punctuation that a kind cannot have."""
    return fold(re.sub("[,():]", " ", name))


def _named(value: str) -> str:
    """Validate a name, folding it and removing the invisible characters of pasted text."""
    name = fold("".join(c for c in fold(value) if c.isprintable()))
    if not _words(name):
        raise ValueError(f"{value!r} is not a name")
    return name


def _pair(value: Any) -> Any:
    if not isinstance(value, list) or len(value) != 2:
        raise ValueError("a placement is a list of two names: [object, receptacle]")
    return value


_Name = Annotated[str, Field(max_length=MOST_TEXT), AfterValidator(_named)]
_Placements = Annotated[
    list[Annotated[tuple[_Name, _Name], BeforeValidator(_pair)]], Field(min_length=1)
]


class _Scenario(FileModel):
    room: _Name = "room"
    receptacles: Annotated[list[_Name], Field(min_length=1), OneOrMany]
    seen_objects: Annotated[list[_Name], OneOrMany] | None = None
    seen_placements: _Placements
    unseen_objects: Annotated[list[_Name], OneOrMany] | None = None
    unseen_placements: _Placements
    # Never read: the notes state the rule, and the tags hint at it.
    annotator_notes: Any = None
    tags: Any = None


class _Scenarios(RootModel[Annotated[list[_Scenario], Field(min_length=1)]]):
    pass


class _Thing(NamedTuple):
    name: str
    kind: str
    home: str


def read_tidybot(path: Path) -> list[dict[str, Any]]:
    """Read a TidyBot file into one checked episode for each scenario. Raises `InputError`."""
    document = read_document(path)
    scenarios = parse(_Scenarios, document).root
    digits = max(2, len(str(len(scenarios))))
    episodes = []
    for index, scenario in enumerate(scenarios):
        try:
            _check(scenario)
            episodes.append(_episode(scenario, f"tidybot-{index + 1:0{digits}}", index + 1))
        except Problem as problem:
            raise InputError(document.describe((index, *problem.place), str(problem))) from None
    return episodes


def _check(scenario: _Scenario) -> None:
    if (total := len(scenario.seen_placements) + len(scenario.unseen_placements)) > MOST_OBJECTS:
        raise Problem((), f"{total} objects, seen and unseen; the limit is {MOST_OBJECTS}")
    for side, objects, placements in (
        ("seen", scenario.seen_objects, scenario.seen_placements),
        ("unseen", scenario.unseen_objects, scenario.unseen_placements),
    ):
        for index, (name, receptacle) in enumerate(placements):
            place = (f"{side}_placements", index)
            if objects is not None and name not in objects:
                raise Problem((*place, 0), unknown(f"{side} object", name, objects))
            if receptacle not in scenario.receptacles:
                raise Problem((*place, 1), unknown("receptacle", receptacle, scenario.receptacles))
        placed = {name for name, _ in placements}
        for index, name in enumerate(objects or ()):
            if name not in placed:
                raise Problem((f"{side}_objects", index), f"{name!r} is not in {side}_placements")


def _episode(scenario: _Scenario, episode_id: str, seed: int) -> dict[str, Any]:
    kinds: dict[str, str] = {}
    for name in dict.fromkeys(scenario.receptacles):
        kinds[name] = _unique(_kind(name), kinds.values())
    neutral = _unique(_NEUTRAL, kinds.values())
    things: dict[str, _Thing] = {}
    for name, receptacle in (*scenario.seen_placements, *scenario.unseen_placements):
        own = _unique(_kind(name), things)
        things[own] = _Thing(own, _kind(name), kinds[receptacle])
    split = len(scenario.seen_placements)
    seen, unseen = [*things.values()][:split], [*things.values()][split:]

    house = _ScenarioHouse(_kind(scenario.room, _MOST_LABEL), [neutral, *kinds.values()])
    starts = [house.set_down(thing.kind, neutral) for thing in seen]
    ends = [house.set_down(thing.kind, thing.home) for thing in seen]
    stand_ins = {kind for kind in (neutral, *kinds.values()) if kind not in RECEPTACLE_KINDS}
    stand_ins |= {thing.kind for thing in things.values() if thing.kind not in BASIC_KINDS}
    episode = {
        "format": 1,
        "id": episode_id,
        "family": "routine",
        "subfamily": "placement",
        "house": {"seed": _seed_for(things, seed), "rooms": house.rooms},
        "stand_ins": sorted(stand_ins),
        "objects": {t.name: _at(t, house.words(p)) for t, p in zip(seen, starts, strict=True)},
        "context": [
            {"move": t.name, "to": house.words(p)} for t, p in zip(seen, ends, strict=True)
        ],
        "queries": [
            _query(number, thing, seen, neutral, 1 / len(kinds))
            for number, thing in enumerate(unseen, 1)
        ],
    }
    try:
        compile_episode(Episode.model_validate(episode), Path(), "builtin")
    except Problem as problem:
        raise Problem((), f"cannot be set in a house: {problem}") from None
    return episode


def _query(
    number: int, thing: _Thing, seen: Sequence[_Thing], neutral: str, chance: float
) -> dict[str, Any]:
    return {
        "id": "-".join([str(number), *re.findall("[a-z0-9]+", thing.kind[:_MOST_LABEL])]),
        "mode": "direct",
        "variant": "tidybot",
        # Or the seen placements could be read off the furniture, with no memory.
        "clear": [other.name for other in seen],
        "add": {thing.name: _at(thing, neutral)},
        "present": thing.name,
        "say": "Put this away.",
        "chance": chance,
        "expect": {"placed": {thing.name: thing.home}},
    }


def _at(thing: _Thing, receptacle: str) -> dict[str, str]:
    return {"at": receptacle} | ({} if thing.kind == thing.name else {"kind": thing.kind})


def _kind(name: str, limit: int = MOST_NAME) -> str:
    """A name as a kind, cut to `limit`, after a whole word if possible."""
    words = _words(name)
    return words if len(words) <= limit else words[: limit + 1].rsplit(" ", 1)[0][:limit]


def _unique(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name[: MOST_NAME - 5].rstrip()} #{number}" for number in count(2))
    return next(variant for variant in chain([name], numbered) if variant not in taken)


def _seed_for(names: Collection[str], first: int) -> int:
    """The first seed from `first` under which no two objects get the same opaque id."""
    layouts = (Layout(seed, (), ()) for seed in count(first))
    return next(h.seed for h in layouts if len({*map(h.object_id, names)}) == len(names))


class _ScenarioReceptacle(NamedTuple):
    kind: str
    room: str
    taken: list[Box]


class _ScenarioHouse:
    """A house for a scenario: one room if possible, with a full receptacle repeated next door."""

    def __init__(self, label: str, kinds: Sequence[str]) -> None:
        self.rooms: dict[str, list[str]] = {}
        self._labels = [label, *(f"{label} {n}" for n in range(2, _MOST_ROOMS + 1))]
        self._pieces: list[_ScenarioReceptacle] = []
        self._references = set(kinds)
        for kind in kinds:
            self._furnish(kind)

    def set_down(self, kind: str, on: str) -> _ScenarioReceptacle:
        for piece in self._pieces:
            if piece.kind == on and self._takes(piece, kind):
                return piece
        piece = self._furnish(on)
        self._takes(piece, kind)
        return piece

    def words(self, piece: _ScenarioReceptacle) -> str:
        is_alone = sum(other.kind == piece.kind for other in self._pieces) == 1
        return piece.kind if is_alone else f"{piece.kind} in {piece.room}"

    def _takes(self, piece: _ScenarioReceptacle, kind: str) -> bool:
        half_size = object_kind(kind, basic_kinds()).half_size
        found = spot_in(_regions(piece.kind), half_size, [piece.taken])
        piece.taken.extend(found[1:] if found else ())
        return bool(found)

    def _furnish(self, kind: str) -> _ScenarioReceptacle:
        for room in self._labels:
            # In one room, `box 1 in kitchen` would mean both a `box` and a `box 1`.
            references = {f"{kind} in {room}", f"{kind} 1 in {room}"}
            has_space = len(self.rooms.get(room, ())) < _MOST_IN_A_ROOM
            if has_space and not references & self._references:
                self._references |= references
                self.rooms.setdefault(room, []).append(kind)
                self._pieces.append(_ScenarioReceptacle(kind, room, []))
                return self._pieces[-1]
        limit = f"{_MOST_ROOMS} rooms of {_MOST_IN_A_ROOM} receptacles"
        raise Problem(("receptacles",), f"no space for another {kind!r} in a house of {limit}")


@cache
def _regions(kind: str) -> tuple[Region, ...]:
    return plan_house(0, {"room": [kind]}).receptacles[0].regions
