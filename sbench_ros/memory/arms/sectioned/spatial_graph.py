"""The spatial graph: rooms, the passages between them, and where each thing has been seen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from sbench_ros.core.files import read_record
from sbench_ros.core.perception import HELD, UNLABELLED, Item, Observation, Pose

GRAPH_FILE = "graph.json"

_SAME_SPOT_M = 0.3


@dataclass(frozen=True)
class Sighting:
    """One thing at one place: in a room, and on or in its item's support."""

    item: Item
    room: str  # Empty without room labels.
    near: str  # The nearest receptacle, where no detector gives a support.
    viewpoint: Pose
    stamp: int
    # `missing`: looked for there and not seen. `moved`: seen elsewhere since.
    status: Literal["current", "missing", "moved"] = "current"


class _SavedGraph(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int = 1
    rooms: dict[str, Pose]
    passages: list[tuple[str, str]]
    sightings: list[Sighting]


class SpatialGraph:
    """Rooms, passages and sightings. Things go by id, so two of a kind are never merged."""

    def __init__(self) -> None:
        self.rooms: dict[str, Pose] = {}
        self.passages: set[tuple[str, str]] = set()
        self._history: dict[str, list[Sighting]] = {}
        # Not saved: a robot that takes up a memory may stand anywhere.
        self._last_room = ""

    @classmethod
    def parse(cls, text: str, name: str = GRAPH_FILE) -> Self:
        saved, graph = read_record(_SavedGraph, text, name), cls()
        graph.rooms, graph.passages = saved.rooms, set(saved.passages)
        for sighting in saved.sightings:
            graph._history.setdefault(sighting.item.id, []).append(sighting)
        return graph

    def json(self) -> str:
        passages = sorted(self.passages)
        saved = _SavedGraph(rooms=self.rooms, passages=passages, sightings=self.sightings)
        return saved.model_dump_json() + "\n"

    @property
    def sightings(self) -> list[Sighting]:
        """All sightings, thing by thing, with each one's oldest place first."""
        return [sighting for history in self._history.values() for sighting in history]

    @property
    def receptacles(self) -> list[Sighting]:
        return [history[-1] for history in self._history.values() if history[-1].item.is_receptacle]

    def latest(self, thing: str) -> Sighting | None:
        return self._history[thing][-1] if thing in self._history else None

    def follow(self, observations: Iterable[Observation], stamp: int) -> None:
        """Record observations in order, with a passage between consecutive rooms."""
        for observation in observations:
            room = room_of(observation)
            if room and self._last_room not in ("", room):
                self.passages.add((min(room, self._last_room), max(room, self._last_room)))
            self._last_room = room
            self.see(observation, stamp)

    def see(self, observation: Observation, stamp: int) -> None:
        """Record one observation. Seeing the same again changes nothing."""
        room = room_of(observation)
        if room:
            self.rooms.setdefault(room, observation.pose)
        # In passing only a part of the room is in view.
        around = [i for i in observation.inventory if i.is_receptacle and not observation.passing]
        for item in observation.inventory:
            self._record(Sighting(item, room, _nearest(item, around), observation.pose, stamp))
        if not observation.passing:
            self._miss(room, {item.id: item for item in observation.inventory})

    def route(self, start: str, goal: str) -> list[str]:
        """The fewest rooms from one to the other by known passages, both included; or none."""
        routes = {start: [start]}
        queue = [start]
        for room in queue:
            for passage in sorted(self.passages):
                for other in passage if room in passage else ():
                    if other not in routes:
                        routes[other] = [*routes[room], other]
                        queue.append(other)
        return routes.get(goal, [])

    def _record(self, new: Sighting) -> None:
        earlier = [] if new.item.is_receptacle else self._history.get(new.item.id, [])
        elsewhere = [old for old in earlier if old.item.relation != HELD and _differ(old, new)]
        self._history[new.item.id] = [*(replace(old, status="moved") for old in elsewhere), new]

    def _miss(self, room: str, in_view: dict[str, Item]) -> None:
        for thing, history in self._history.items():
            last = history[-1]
            if thing in in_view or last.item.is_receptacle:
                continue
            beside = in_view.get(last.item.support or last.near)
            is_shut_away = beside and last.item.support and beside.door == "closed"
            is_due = beside or last.item.relation == HELD or (room and last.room == room)
            if is_due and not is_shut_away:
                history[-1] = replace(last, status="missing")


def room_of(observation: Observation) -> str:
    return "" if observation.room == UNLABELLED else observation.room


def _nearest(item: Item, receptacles: list[Item]) -> str:
    if item.is_receptacle or item.relation or not receptacles:
        return ""
    return min(receptacles, key=lambda piece: math.dist(piece.position, item.position)).id


def _differ(old: Sighting, new: Sighting) -> bool:
    if old.item.support or new.item.support or new.item.relation == HELD:
        return old.item.support != new.item.support or new.item.relation == HELD
    return math.dist(old.item.position, new.item.position) > _SAME_SPOT_M
