"""Answers questions on the spatial graph, in words."""

import re
from collections.abc import Sequence

from sbench_ros.core.name_matching import fold, plurals
from sbench_ros.core.perception import HELD, Observation
from sbench_ros.memory.arms.sectioned.entry import timestamp_of
from sbench_ros.memory.arms.sectioned.spatial_graph import Sighting, SpatialGraph, room_of

_STATUS = {"current": "", "missing": "; not seen there since", "moved": "; it has moved since"}
_MOST_PLACES = 5


def recall(graph: SpatialGraph, query: str) -> list[Sighting]:
    """The sightings that fit a query: current, then missing, then moved.

    Within each status, the best match comes first, and then the latest.
    """
    asked = _words(query)
    fitting = [seen for seen in graph.sightings if any(_fit(asked, seen))]
    fitting.sort(key=lambda s: (_fit(asked, s), _share(asked, s.room), s.stamp), reverse=True)
    return sorted(fitting, key=lambda seen: list(_STATUS).index(seen.status))


def recall_object(graph: SpatialGraph, query: str, limit: int) -> str:
    lines = [describe(graph, seen) for seen in recall(graph, query)[:limit]]
    return "\n".join(lines) or "You have seen nothing of that name."


def resolve_place(
    graph: SpatialGraph, reference: str, rooms: Sequence[str], now: Observation
) -> str:
    """Describe a room by exact name; else receptacles, objects, or rooms that share a word."""
    asked, known = _words(reference), list(dict.fromkeys((*rooms, *graph.rooms)))
    exact = [room for room in known if _words(room) == asked - {"the"}]
    things = [seen for seen in recall(graph, reference) if seen.status != "moved"]
    if things and not exact:
        things.sort(key=lambda seen: not seen.item.is_receptacle)
        lines = [describe(graph, seen) + _way(graph, now, seen.room) for seen in things]
    else:
        best = max((_share(asked, room) for room in known), default=0)
        alike = exact or [room for room in known if best and _share(asked, room) == best]
        lines = [_room(graph, room) + _way(graph, now, room) for room in alike]
    return "\n".join(lines[:_MOST_PLACES]) or "You know no place of that name."


def describe(graph: SpatialGraph, seen: Sighting) -> str:
    item = seen.item
    where = [f"{item.color} {item.kind} ({item.id})"]
    if item.door:
        where.append(item.door)
    if item.relation == HELD:
        where.append("in the gripper")
    elif beside := graph.latest(item.support or seen.near):
        door = f"{beside.item.door} " if beside.item.door else ""
        where.append(f"{item.relation or 'near'} the {door}{beside.item.kind} ({beside.item.id})")
    elif item.support_kind:
        support = f" ({item.support})" if item.support else ""
        where.append(f"{item.relation} the {item.support_kind}{support}")
    if seen.room:
        where.append(f"in the {seen.room}")
    where.append(f"at {_point(*item.position)}")
    viewpoint = _point(seen.viewpoint.x, seen.viewpoint.y)
    when = f"seen from {viewpoint} at ts:{timestamp_of(seen.stamp)}"
    return f"{', '.join(where)}; {when}{_STATUS[seen.status]}."


def _room(graph: SpatialGraph, room: str) -> str:
    if room not in graph.rooms:
        return f"{room}: a room of which you have no record."
    pose = graph.rooms[room]
    pieces = [f"{s.item.kind} ({s.item.id})" for s in graph.receptacles if s.room == room]
    holding = f", with: {', '.join(pieces)}" if pieces else ""
    return f"{room}: a room at {_point(pose.x, pose.y)}{holding}."


def _way(graph: SpatialGraph, now: Observation, room: str) -> str:
    if room and room == room_of(now):
        return " You are in that room."
    route = graph.route(room_of(now), room) if room else []
    return f" The way: {' > '.join(route)}." if route else ""


def _point(*metres: float) -> str:
    return f"({', '.join(f'{round(value, 1) + 0.0:.1f}' for value in metres)})"


def _fit(asked: set[str], seen: Sighting) -> tuple[bool, float, bool]:
    """The match by id, kind and colour. A colour counts only with the kind, or asked alone."""
    item = seen.item
    kind, color = _share(asked, item.kind), _words(item.color)
    has_color = bool(color) and (color <= asked if kind else color == asked)
    return fold(item.id) in asked, kind, has_color


def _share(asked: set[str], name: str) -> float:
    """How much of the name was asked for, by whole words: "cup" is not in "cupboard"."""
    words = _words(name)
    forms = asked.union(*map(plurals, asked))
    found = sum(word in forms or not asked.isdisjoint(plurals(word)) for word in words)
    return found / len(words) if words else 0


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))
