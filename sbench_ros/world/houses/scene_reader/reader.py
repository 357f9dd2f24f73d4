"""Puts a scene's rooms, receptacles and objects together as a layout."""

from collections.abc import Mapping
from dataclasses import astuple
from functools import lru_cache
from pathlib import Path

import numpy as np

from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.world.arrays import Vector
from sbench_ros.world.houses.scene_reader._doubts import find_doubts
from sbench_ros.world.houses.scene_reader._floors import Floors
from sbench_ros.world.houses.scene_reader._furniture import Part, find_parts
from sbench_ros.world.houses.scene_reader._rays import Rays
from sbench_ros.world.houses.scene_reader._surfaces import surfaces_of
from sbench_ros.world.houses.scene_reader.bodies import SceneBodies
from sbench_ros.world.houses.scene_reader.categories import Categories, categories_from
from sbench_ros.world.houses.scene_reader.natives import find_natives
from sbench_ros.world.layout import NAMING, Layout, Receptacle, Room, numbered

_CORNERS_A_STRETCH = 4  # So that it weighs as much as a piece of furniture.


class LabelError(InputError):
    """A label that an episode gives does not fit the scene."""


def read_scene(
    scene: Path, labels: Mapping[str, str], categories: Path | None = None, naming: int = NAMING
) -> Layout:
    """Read a scene file. `labels` replace inferred ones, keyed by a room's body or that label."""
    # Not resolved: MolmoSpaces installs links, and a scene's meshes are relative to the link.
    return _read_layout(scene.absolute(), categories, tuple(labels.items()), naming)


@lru_cache(maxsize=64)
def _read_layout(
    path: Path, overrides: Path | None, labels: tuple[tuple[str, str], ...], naming: int
) -> Layout:
    categories = categories_from(overrides)
    scene = SceneBodies(path, categories, naming)
    floors = Floors(scene)
    if empty := [room for index, room in enumerate(scene.rooms) if not floors.floor_of(index)]:
        raise InputError(f"{path}: {empty[0]} has no floor of its own")
    rays = Rays(scene, floors)
    surfaces = {body.id: surfaces_of(body, rays) for body in scene.bodies if not body.is_object}
    found = find_parts(scene, surfaces, rays)
    names = _labels(scene, found, floors, categories, dict(labels))
    if not found:
        raise InputError(f"{path}: no receptacle: no furniture has a site above a surface")

    parts: dict[str, Part] = {}
    receptacles: list[Receptacle] = []
    rooms = []
    for index, name in enumerate(names):
        here = [part for part in found if floors.room_of(*part.body.footprint.centre) == index]
        named = dict(zip(numbered([part.kind for part in here], name), here, strict=True))
        parts |= named
        pieces = [part.finish(piece, name, scene, floors, rays) for piece, part in named.items()]
        receptacles += pieces
        pose = floors.viewpoint(index, _landmarks(pieces))
        body = scene.rooms[index] if scene.rooms else "world"
        rooms.append(Room(name, body, floors.floor_of(index), pose, floors.keep_clear(index)))
    natives, sealed = find_natives(scene, floors, rays, names, parts)
    return Layout(
        seed=0,
        rooms=tuple(rooms),
        receptacles=tuple(receptacles),
        passages=tuple((names[one], names[other]) for one, other in floors.passages()),
        natives=natives,
        obstacles=floors.obstacles,
        scene=str(path),
        scene_hash=scene.hash,
        sealed=sealed,
        room_doors=floors.doors,
        deleted=scene.deleted,
        doubts=find_doubts(scene, surfaces, found, sealed, rays),
        naming=naming,
    )


def _landmarks(pieces: list[Receptacle]) -> list[Vector]:
    """The points that a room's pose should show: corners, or a bent counter's stretches."""
    bent = {piece.body: piece.stands for piece in pieces if piece.sections and piece.stands}
    footprints = {astuple(piece.footprint) for piece in pieces if piece.body not in bent}
    corners = [(x, y) for box in sorted(footprints) for x in box[:2] for y in box[2:]]
    stretches = [stand.target[:2] for stands in bent.values() for stand in stands]
    return [np.array(point) for point in (*corners, *stretches * _CORNERS_A_STRETCH)]


def _labels(
    scene: SceneBodies,
    parts: list[Part],
    floors: Floors,
    categories: Categories,
    given: Mapping[str, str],
) -> list[str]:
    """Each room's label, from the furniture that stands in it, not from where that was spawned."""
    bodies = scene.rooms or ["world"]
    fixtures = [(body, body.kind) for body in scene.bodies if not body.is_object]
    fixtures += [(part.body, part.kind) for part in parts if not part.doors]
    kinds = [(floors.room_of(*body.footprint.centre), kind) for body, kind in fixtures]
    stored = scene.labels
    plain = [
        fold(stored.get(body, "")) or categories.label_for({k for r, k in kinds if r == index})
        for index, body in enumerate(bodies)
    ]
    counts = [plain[: index + 1].count(label) for index, label in enumerate(plain)]
    inferred = [f"{label} {n}" if n > 1 else label for label, n in zip(plain, counts, strict=True)]
    keys = [*inferred, *map(fold, bodies)]
    if wrong := [key for key in given if key not in keys]:
        raise LabelError(unknown("room", wrong[0], [*inferred, *scene.rooms]))
    labels = [
        given.get(fold(body)) or given.get(label) or label
        for body, label in zip(bodies, inferred, strict=True)
    ]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise LabelError(f"two rooms would be called {twice[0]!r}")
    return labels
