"""Keeps an episode that was written with naming 1 meaning the same bodies of its scene.

Both namings are in files of format 1, so where `house.naming` is left out, the names decide.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from sbench_ros.core.document import Problem
from sbench_ros.core.name_matching import mentioned
from sbench_ros.episodes.houses import find_house, natives_by_reference
from sbench_ros.episodes.schema import Episode
from sbench_ros.world.layout import FORMER_NAMING, NAMING, UNKNOWN_KIND, Layout, SceneObject

_RECEPTACLE_KEYS = ("at", "to", "source", "open", "close", "closed", "placed", "avoid", "rules")
_ROOM_KEYS = ("go", "start_in")
_DETERMINERS = "the|an?|my|your|his|her|our|their|this|that"

Word = tuple[str, str]  # The sort of thing that is named, such as "room", and the name.


def naming_of(episode: Episode, folder: Path) -> int:
    """Naming 1 if it has every name that the episode uses, and naming 2 would change one."""
    if episode.house.naming or not episode.house.molmospaces:
        return episode.house.naming or NAMING
    try:
        former = _bodies_by_word(find_house(episode.house, folder, FORMER_NAMING))
    except Problem:
        return NAMING
    try:
        current = _bodies_by_word(find_house(episode.house, folder, NAMING))
    except Problem as problem:
        if problem.place != ("house", "labels"):
            raise
        return FORMER_NAMING
    used = set(_references(episode))
    if used & (current.keys() - former.keys()):
        return NAMING
    # A sentence may speak of what has another name now, and an added mug may have a new rival.
    lost = {name for _, name in former} - {name for _, name in current} - {UNKNOWN_KIND}
    is_spoken = mentioned(lost, _sentences(episode))
    added = [*episode.objects.items(), *(e for q in episode.queries for e in q.add.items())]
    used |= {("noun", _noun(item.kind or name)) for name, item in added if not item.scene}
    is_changed = any(former.get(word) != current.get(word) for word in used)
    return FORMER_NAMING if is_changed or is_spoken else NAMING


def with_kinds_of_unknowns(episode: Episode, layout: Layout, folder: Path) -> Layout:
    """If a query asks about an object of unknown kind, give all such the kinds that can be told.

    That is an object's name if a sentence calls it so, or else the kind that naming 2 finds.
    """
    unknowns = [native for native in layout.natives if native.prop.kind == UNKNOWN_KIND]
    expects = (query.expect for query in episode.queries)
    asked = {name for expect in expects for name in (*expect.placed, expect.held)}
    asked |= {query.present for query in episode.queries}
    if episode.house.naming == NAMING or not any(each.prop.name in asked for each in unknowns):
        return layout
    sentences, house = _sentences(episode), episode.house.model_copy(update={"labels": {}})
    found = {native.body: native.prop.kind for native in find_house(house, folder).natives}

    def with_kind(native: SceneObject) -> SceneObject:
        name = native.prop.name
        if native not in unknowns:
            return native
        if re.search(rf"\b({_DETERMINERS}) (\w+ )?{re.escape(name)}\b", sentences, re.IGNORECASE):
            return replace(native, prop=replace(native.prop, kind=name))
        kind = found.get(native.body, UNKNOWN_KIND)
        return replace(native, prop=replace(native.prop, kind=kind))

    return replace(layout, natives=tuple(map(with_kind, layout.natives)))


def _bodies_by_word(layout: Layout) -> dict[Word, list[str]]:
    bodies = {("room", room.name): [room.body] for room in layout.rooms}
    for words, pieces in layout.receptacles_by_reference.items():
        bodies["receptacle", words] = [" ".join([piece.body, *piece.doors]) for piece in pieces]
    for words, native in natives_by_reference(layout).items():
        bodies["object", words] = [native.body]
    for native in layout.natives:
        for word in (("kind", native.prop.kind), ("noun", _noun(native.prop.kind))):
            bodies.setdefault(word, []).append(native.body)
    return bodies


def _noun(kind: str) -> str:
    return kind.split()[-1]


def _references(episode: Episode) -> Iterator[Word]:
    """Each name in the episode that may be one of its scene's."""
    yield from (("room", label) for label in episode.house.labels.values())
    for keys, text in _texts(episode.model_dump(exclude={"house"}, exclude_defaults=True)):
        if keys[-1:] == ("scene",) or text.startswith("scene "):
            yield "object", text.removeprefix("scene ")
        elif set(keys) & set(_ROOM_KEYS):
            yield "room", text
        elif set(keys) & set(_RECEPTACLE_KEYS):
            yield "receptacle", text


def _sentences(episode: Episode) -> str:
    requests = (request.say for query in episode.queries for request in query.say)
    return "\n".join([*(step.say for step in episode.context if step.say), *requests])


def _texts(data: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Every text value with the keys that lead to it, and every key with none."""
    if isinstance(data, str):
        yield keys, data
    elif isinstance(data, list):
        for item in data:
            yield from _texts(item, keys)
    elif isinstance(data, dict):
        for key, value in data.items():
            yield (), key
            yield from _texts(value, (*keys, key))
