"""Divides fixtures into receptacles: open surfaces, each drawer, and what is behind doors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from sbench_ros.core.catalogue import RECEPTACLE_KINDS
from sbench_ros.world.box import Box
from sbench_ros.world.geometry import matrix_of, point_of, travel_of
from sbench_ros.world.houses.scene_reader._colors import color_of
from sbench_ros.world.houses.scene_reader._compartments import find_compartments
from sbench_ros.world.houses.scene_reader._floors import Floors
from sbench_ros.world.houses.scene_reader._rays import Rays
from sbench_ros.world.houses.scene_reader._stands import stand_at_door, stands_at
from sbench_ros.world.houses.scene_reader._surfaces import Surface
from sbench_ros.world.houses.scene_reader.bodies import SceneBodies, SceneBody
from sbench_ros.world.layout import Receptacle, Region
from sbench_ros.world.state import OPEN_SHARE

_COUNTERTOP, _CABINET = "countertop", "cabinet"
_LOWEST_WORKTOP, _HIGHEST_WORKTOP = 0.65, 1.2  # m


@dataclass(frozen=True)
class Part:
    """A receptacle that has no name yet. The `body` of a built-in cabinet is its door."""

    body: SceneBody
    kind: str
    relation: str
    surfaces: list[Surface]
    doors: tuple[str, ...] = ()
    interior: Region | None = None

    def finish(
        self, name: str, room: str, scene: SceneBodies, floors: Floors, rays: Rays
    ) -> Receptacle:
        model, body, main = scene.model, self.body, self.surfaces[0]
        index = floors.room_of(*body.footprint.centre)
        if self.doors:
            stand, stands = stand_at_door(main, self.doors, index, floors, rays), []
        else:
            stands = stands_at(self.surfaces, index, floors)
            stand = stands[0].pose
        joints = map(model.joint, self.doors)
        travels = [(joint.qpos0[0], *travel_of(model, joint.id)) for joint in joints]
        shares = ((now - shut) / (wide - shut) for now, shut, wide in travels)
        footprint, top = _extent(self.interior) if self.interior else (body.footprint, body.top)
        return Receptacle(
            name=name,
            kind=self.kind,
            color=color_of(model, scene.data, body.id),
            room=room,
            body=body.name,
            relation=self.relation,
            position=point_of(main.origin),
            footprint=footprint,
            top=top,
            stand=stand,
            regions=tuple(surface.region for surface in self.surfaces),
            doors=self.doors,
            starts_open=any(share >= OPEN_SHARE for share in shares),
            stands=tuple(stands) if len(stands) > 1 else (),
            sections=floors.sections_of(body),
            interior=self.interior,
        )


def find_parts(scene: SceneBodies, surfaces: Mapping[int, list[Surface]], rays: Rays) -> list[Part]:
    """Every receptacle, with the built-in cabinets last. `surfaces` are keyed by bodies' ids."""
    compartments = [] if scene.has_former_names else find_compartments(scene.bodies, surfaces, rays)
    built_in = {surface.site for each in compartments for surface in each.surfaces}
    parts = []
    for body in (body for body in scene.bodies if body.is_furniture):
        own = [surface for surface in surfaces[body.id] if surface.site not in built_in]
        is_carcass = len(own) < len(surfaces[body.id])
        parts += _parts_of(body, _carcass_kind(body, own) if is_carcass else body.kind, own, rays)
    for each in compartments:
        kind = each.door.kind if each.door.category.relation == "in" else _CABINET
        parts.append(Part(each.door, kind, "in", each.surfaces, each.joints, each.interior))
    return parts


def _carcass_kind(body: SceneBody, surfaces: Sequence[Surface]) -> str:
    """A top over built-in cabinets is a countertop, whatever a modeller has called it."""
    heights = [surface.origin[2] for surface in surfaces if not surface.is_enclosed]
    has_worktop = any(_LOWEST_WORKTOP < height < _HIGHEST_WORKTOP for height in heights)
    return _COUNTERTOP if has_worktop and not body.is_listed else body.kind


def _parts_of(body: SceneBody, kind: str, found: list[Surface], rays: Rays) -> list[Part]:
    """A fixture's own receptacles. A closed space with no door that can be worked is not one."""
    ours = RECEPTACLE_KINDS.get(kind)
    relation = body.category.relation or (ours.relation if ours else "on")
    drawers = sorted({surface.drawer for surface in found} - {""})
    joints = (rays.model.joint(joint).name for joint in rays.doors_of(body))
    doors = tuple(name for name in joints if name not in drawers)
    behind_doors, in_the_open = [], []
    for surface in (surface for surface in found if not surface.drawer):
        is_bay = kind == _COUNTERTOP and surface.is_roofed and surface.origin[2] < _LOWEST_WORKTOP
        if doors and (surface.is_enclosed or (relation == "in" and surface.is_roofed)):
            behind_doors.append(surface)
        elif not (surface.is_sealed or is_bay):
            in_the_open.append(surface)

    if relation == "in" and (behind_doors or len(drawers) == 1):
        # A fridge's own drawers open with it, and its top is not a place in it.
        inside = behind_doors + [surface for surface in found if surface.drawer]
        return [Part(body, kind, "in", inside, (*(doors if behind_doors else ()), *drawers))]
    parts = [
        Part(body, kind, "on" if drawers else relation, in_the_open),
        Part(body, _CABINET, "in", behind_doors, doors),
    ]
    in_drawers = [[surface for surface in found if surface.drawer == joint] for joint in drawers]
    in_drawers.sort(key=lambda each: (-np.round(each[0].origin[::-1], 2)).tolist())
    parts += [Part(body, "drawer", "in", each, (each[0].drawer,)) for each in in_drawers]
    return [part for part in parts if part.surfaces]


def _extent(interior: Region) -> tuple[Box, float]:
    """The footprint of a built-in cabinet, and the height of its top."""
    area = interior.area
    corners = np.array([*product((area.x_min, area.x_max), (area.y_min, area.y_max), (0.0,))])
    points = interior.origin + corners @ matrix_of(interior.rotation).T
    return Box.enclosing(points).rounded(), round(interior.origin[2] + interior.clearance, 4)
